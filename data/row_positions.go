package data

import (
	"slices"

	"github.com/covlab/covlab/data/table"
)

// faithful is the largest relative error in a distance on the map that goes unmentioned.
const faithful = 0.05

// projectInputs maps the latitude and longitude of a plain regression to a plane, centred on the training rows.
func (s *Set) projectInputs() {
	t := s.Table
	places := make([]table.Station, s.All.Len())
	for i := range places {
		places[i] = table.Station{X: t.InputValues[t.LonInput][i], Y: t.InputValues[t.LatInput][i]}
	}
	known := Pick(nil, places, s.Train.Site)
	s.projection = newProjection(known, true, s.Preparation.Coordinates).recentred(known)
	if worst := s.projection.worstDistance(places); worst.relativeError() > faithful {
		s.warn("The map distorts distances by up to %.0f%%: it gives %.4g km for %.4g km.", 100*worst.relativeError(), worst.onMap, worst.onEarth)
	}
	unit, axes := s.projection.unit(), slices.Clone(s.All.Axes)
	axes[min(t.LonInput, t.LatInput)], axes[max(t.LonInput, t.LatInput)] = Axis{"east", unit}, Axis{"north", unit}
	s.All.Sites, s.All.Axes = s.projected(t.InputValues), axes
}

// projected returns inputs with east and north, in that order, in the places of any latitude and longitude.
func (s *Set) projected(inputs [][]float64) [][]float64 {
	t := s.Table
	if !t.Geographic || t.Timed() {
		return inputs
	}
	lon, lat := inputs[t.LonInput], inputs[t.LatInput]
	east, north := make([]float64, len(lon)), make([]float64, len(lon))
	for i := range lon {
		east[i], north[i] = s.projection.apply(lon[i], lat[i])
	}
	inputs = slices.Clone(inputs)
	inputs[min(t.LonInput, t.LatInput)], inputs[max(t.LonInput, t.LatInput)] = east, north
	return inputs
}

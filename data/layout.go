package data

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data/table"
)

// layRows makes each row of a plain regression a site.
func (s *Set) layRows() error {
	if len(s.Preparation.Exclude) > 0 {
		return errors.New("a plain regression has no stations for data.exclude to leave out")
	}
	s.All = &Observations{Sites: s.Table.InputValues, To: 1, Site: s.original.Sites, Step: s.original.Steps, Value: s.original.Values}
	for a, name := range s.Table.Inputs {
		s.All.Axes = append(s.All.Axes, Axis{name, s.Table.InputUnit(a)})
	}
	return nil
}

// layStations keeps the stations and days that are wanted, and numbers them from 0.
func (s *Set) layStations() error {
	if err := s.exclude(); err != nil {
		return err
	}
	if err := s.dropLeapDays(); err != nil {
		return err
	}
	if len(s.original.Values) == 0 {
		return errors.New("data.exclude and data.calendar leave no values")
	}
	s.renumber()
	var unplaced []string
	for _, st := range s.stations {
		s.Names = append(s.Names, st.Name)
		if math.IsNaN(st.X) {
			unplaced = append(unplaced, fmt.Sprintf("%q", st.Name))
		}
	}
	if unplaced != nil {
		return fmt.Errorf("%s: no position is given for %s; add it to the table in data.stations, or name the station in data.exclude",
			s.Table.Name, table.Listed(unplaced))
	}
	r, unprojected := s.original, slices.Repeat([]float64{math.NaN()}, len(s.stations))
	s.All = &Observations{Timed: true, To: int(r.Steps[len(r.Steps)-1]) + 1, Site: r.Sites, Step: r.Steps, Value: r.Values}
	s.All.Sites = [][]float64{unprojected, unprojected}
	return nil
}

// keep drops the other records, and their covariates.
func (s *Set) keep(wanted func(i int) bool) {
	for k, values := range s.covariates {
		s.covariates[k] = nil
		for i, value := range values {
			if wanted(i) {
				s.covariates[k] = append(s.covariates[k], value)
			}
		}
	}
	s.original = s.original.Filter(wanted)
}

func (s *Set) exclude() error {
	if len(s.Preparation.Exclude) == 0 {
		return nil
	}
	index := table.IndexStations(s.Table.Stations)
	out := make([]bool, len(s.Table.Stations))
	for _, name := range s.Preparation.Exclude {
		site, ok := index.Find(name)
		if !ok && (slices.Contains(s.Table.Unplaced, name) || slices.ContainsFunc(s.Table.Unobserved, func(st table.Station) bool { return st.Name == name })) {
			continue
		}
		if !ok {
			return fmt.Errorf("data.exclude: there is no station %q%s", name, index.Suggest(name))
		}
		out[site] = true
	}
	s.keep(func(i int) bool { return !out[s.Table.Sites[i]] })
	s.Dropped = append(s.Dropped, "excluded: "+table.Listed(s.Preparation.Exclude))
	return nil
}

func (s *Set) dropLeapDays() error {
	old, before := s.clock, s.original
	switch {
	case s.Preparation.Calendar != "noleap" || old.Scale == table.Months:
		return nil
	case old.Scale == table.Numbers || math.Mod(table.Day, old.Size) != 0:
		return fmt.Errorf(`data.calendar = "noleap" needs dates with a step that divides a day, and the step is %s`, old.StepText())
	}
	s.clock = table.Clock{Scale: table.NoLeapSeconds, Origin: table.NoLeapSeconds.Count(old.Origin), Size: old.Size}
	s.keep(func(i int) bool { return !table.IsLeapDay(old.Time(float64(before.Steps[i]))) })
	for i, step := range s.original.Steps {
		s.original.Steps[i] = int32(math.Round(s.clock.Step(old.Time(float64(step)))))
	}
	s.Dropped = append(s.Dropped, table.Counted(len(before.Values)-len(s.original.Values), "value")+" on 29 February")
	return nil
}

// renumber closes up the stations that have values, and starts the clock at the first value.
func (s *Set) renumber() {
	r := &s.original
	number := slices.Repeat([]int32{NewSite}, len(s.Table.Stations))
	for _, site := range r.Sites {
		number[site] = 0
	}
	for site, st := range s.Table.Stations {
		if number[site] != NewSite {
			number[site], s.stations = int32(len(s.stations)), append(s.stations, st)
		}
	}
	first := r.Steps[0]
	if len(s.stations) == len(number) && first == 0 {
		return
	}
	s.clock.Origin = math.FMA(float64(first), s.clock.Size, s.clock.Origin)
	r.Sites, r.Steps = slices.Clone(r.Sites), slices.Clone(r.Steps)
	for i := range r.Sites {
		r.Sites[i], r.Steps[i] = number[r.Sites[i]], r.Steps[i]-first
	}
}

// project maps the stations to a plane. Those that start after the training period have no say in its centre.
func (s *Set) project() {
	var known []table.Station
	for _, site := range s.Train.ObservedSites() {
		known = append(known, s.stations[site])
	}
	s.projection = newProjection(known, s.Table.Geographic, s.Preparation.Coordinates)
	if !s.Table.Source.AsVersion1 {
		s.projection = s.projection.recentred(known)
	}
	east, north := make([]float64, len(s.stations)), make([]float64, len(s.stations))
	for site, st := range s.stations {
		east[site], north[site] = s.projection.apply(st.X, st.Y)
	}
	if worst := s.projection.worstDistance(s.stations); worst.relativeError() > faithful {
		advice := "The network is too wide for a flat map."
		if s.projection.kind == "equirectangular" {
			advice = `data.coordinates = "km" is more faithful.`
		}
		s.warn("The map distorts distances by up to %.0f%%: it puts %s and %s %.4g km apart, for %.4g km. %s",
			100*worst.relativeError(), worst.from, worst.to, worst.onMap, worst.onEarth, advice)
	}
	unit := s.projection.unit()
	s.All.Sites = [][]float64{east, north}
	s.All.Axes, s.All.Degrees = []Axis{{"east", unit}, {"north", unit}, {"time", s.clock.Unit()}}, unit == "degrees"
}

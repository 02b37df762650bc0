package models

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/vec"
)

// warp is the mixture's Transform. After a point's own axes it appends a network's outputs: a displacement
// east and north, in radii of the region, and a log amplitude for each component.
type warp struct {
	layer             tanhLayer
	parameters        []Parameter
	centre            []float64
	radius, stiffness float64

	trained  []bool // by site
	stations data.Points
	tree     *nearest.Tree // of stations
	anchors  warpInputs    // the stations at which the penalty is taken
}

// These were chosen on held-out years and stations of the Irish wind data up to 1970.
const (
	// The penalties are in units of log density by point, for a mean square output of 1.
	displacementPenalty, amplitudePenalty = 2, 0.06

	// taperRadii is the distance from a training station over which the outputs fade, in radii of the region.
	taperRadii = 0.16
)

func regionRadius(c Context) float64 { return c.Scales.Extent[eastAxis] / 2 }

func newWarp(c Context, m *Mixture, stiffness float64) *warp {
	w := &warp{
		layer: tanhLayer{spaceAxes, m.Hidden, spaceAxes + m.Components}, stiffness: stiffness,
		centre: c.Scales.Centre, radius: regionRadius(c),
		trained: make([]bool, c.Train.SiteCount()), stations: data.Points{Axes: make([][]float64, spaceAxes)},
	}
	for _, site := range c.Train.Site {
		if !w.trained[site] {
			w.trained[site], w.stations.Site = true, append(w.stations.Site, site)
			for a, axis := range c.Train.Sites {
				w.stations.Axes[a] = append(w.stations.Axes[a], axis[site])
			}
		}
	}
	w.tree = nearest.New(w.stations.Axes, []float64{1, 1})
	const maxAnchors = 256
	all := w.inputs(w.stations, new(Scratch))
	for k, n := 0, min(len(all.east), maxAnchors); k < n; k++ {
		i := k * len(all.east) / n
		w.anchors.add(all.east[i], all.north[i], 1)
	}

	// The hidden units start at random, and the outputs at zero.
	const unitSD, outputSize = 1.5, 0.2
	for range w.layer.hidden {
		for range w.layer.inputs + 1 {
			w.parameters = append(w.parameters, Parameter{Start: unitSD * c.Random.Normal()})
		}
		for range w.layer.outputs {
			w.parameters = append(w.parameters, Parameter{Size: outputSize})
		}
	}
	return w
}

func (w *warp) Parameters() []Parameter { return w.parameters }

// warpInputs are positions in radii from the centre, and the taper on the network's outputs at each.
type warpInputs struct{ east, north, taper []float64 }

func (p *warpInputs) add(east, north, taper float64) {
	p.east, p.north, p.taper = append(p.east, east), append(p.north, north), append(p.taper, taper)
}

func (w *warp) inputs(points data.Points, s *Scratch) warpInputs {
	n := points.Len()
	at := warpInputs{s.Floats(n)[:0], s.Floats(n)[:0], s.Floats(n)[:0]}
	var search *nearest.Search
	for i, east := range points.Axes[eastAxis] {
		north, taper := points.Axes[northAxis][i], 1.0
		if site := siteOf(points, i); site == data.NewSite || !w.trained[site] {
			if search == nil {
				search = w.tree.Search()
			}
			taper = w.taper(search, east, north)
		}
		at.add((east-w.centre[eastAxis])/w.radius, (north-w.centre[northAxis])/w.radius, taper)
	}
	return at
}

// taper falls from 1 at a training station to 0 far from them all, where no data constrain the network.
func (w *warp) taper(search *nearest.Search, east, north float64) float64 {
	station := search.Nearest([]float64{east, north}, 1)[0]
	east, north = east-w.stations.Axes[eastAxis][station], north-w.stations.Axes[northAxis][station]
	length := taperRadii * w.radius
	return vec.Exp(-math.FMA(east, east, north*north) / (length * length))
}

// outputs returns the network's tapered outputs, and their pullback.
func (w *warp) outputs(theta []float64, at warpInputs, s *Scratch) ([][]float64, func(grad []float64, byOutputs [][]float64)) {
	outputs, pullback := w.layer.apply(theta, [][]float64{at.east, at.north}, s)
	for _, output := range outputs {
		vec.MulTo(output, output, at.taper)
	}
	return outputs, func(grad []float64, byOutputs [][]float64) {
		for _, byOutput := range byOutputs {
			vec.MulTo(byOutput, byOutput, at.taper)
		}
		pullback(grad, nil, byOutputs)
	}
}

// Apply leaves the displacements for the components to add, since they first subtract an origin from the positions.
func (w *warp) Apply(theta []float64, points data.Points, s *Scratch) (data.Points, TransformPullback) {
	outputs, pullback := w.outputs(theta, w.inputs(points, s), s)
	return data.Points{Axes: slices.Concat(points.Axes, outputs)}, func(grad []float64, _, byMapped [][]float64) {
		pullback(grad, byMapped[stationAxes:])
	}
}

// Penalty is the mean square of the outputs at the stations. It keeps them small, and centres them
// on zero, so that the unwarped kernel, which a new site falls back to, is that of a typical station.
func (w *warp) Penalty(grad, theta []float64) (penalty float64) {
	var s Scratch
	outputs, pullback := w.outputs(theta, w.anchors, &s)
	for o, output := range outputs {
		strength := amplitudePenalty
		if o < spaceAxes {
			strength = displacementPenalty
		}
		strength = float64(strength * (w.stiffness / float64(len(output))))
		penalty += float64(strength * vec.Dot(output, output))
		vec.ScaleTo(output, 2*strength, output)
	}
	pullback(grad, outputs)
	return penalty
}

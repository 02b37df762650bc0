package models

import (
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/vec"
)

// warp is the mixture's network. At a position it gives departures from the plain kernel: a move
// east and north, in radii of the region, and a log amplitude for each component.
// Its weights are, for each unit, those of east, north and 1, and then one for each departure.
type warp struct {
	hidden, outputs   int
	centre            []float64
	radius, stiffness float64

	trained  []bool // by site
	stations data.Points
	tree     *nearest.Tree // of stations
	anchors  warpPlaces    // the stations at which the penalty is taken
}

const (
	warpInputs = 3
	moves      = 2 // the departures that come before the amplitudes

	// These were chosen on held-out years and stations of the Irish wind data up to 1970.
	// The penalties are in units of log density by point, for a mean square departure of 1.
	movePenalty, amplitudePenalty = 2, 0.06
	trustedRadii                  = 0.16
)

func newWarp(c Context, m *Mixture, stiffness float64) *warp {
	w := &warp{
		hidden: m.Hidden, outputs: moves + m.Components, stiffness: stiffness,
		centre: c.Scales.Centre, radius: c.Scales.Extent[eastAxis] / 2,
		trained: make([]bool, c.Train.SiteCount()), stations: data.Points{Axes: make([][]float64, timeAxis)},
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
	const mostAnchors = 256
	all := w.locate(new(Scratch), w.stations)
	for k, n := 0, min(len(all.east), mostAnchors); k < n; k++ {
		i := k * len(all.east) / n
		w.anchors.add(all.east[i], all.north[i], 1)
	}
	return w
}

// start draws the units, and leaves the departures at zero.
func (w *warp) start(random *Stream) []Parameter {
	const unitSD, outputSize = 1.5, 0.2
	var weights []Parameter
	for range w.hidden {
		for range warpInputs {
			weights = append(weights, Parameter{Start: unitSD * random.Normal()})
		}
		for range w.outputs {
			weights = append(weights, Parameter{Size: outputSize})
		}
	}
	return weights
}

func (w *warp) unit(h int, x []float64) (inputs, outputs []float64) {
	x = x[h*(warpInputs+w.outputs):]
	return x[:warpInputs], x[warpInputs:][:w.outputs]
}

// warpPlaces are positions in radii from the centre, and how far the network is trusted at each.
type warpPlaces struct{ east, north, trust []float64 }

func (p *warpPlaces) add(east, north, trust float64) {
	p.east, p.north, p.trust = append(p.east, east), append(p.north, north), append(p.trust, trust)
}

// locate lists sets of points one after another.
func (w *warp) locate(s *Scratch, sets ...data.Points) warpPlaces {
	n := 0
	for _, points := range sets {
		n += points.Len()
	}
	at := warpPlaces{s.Floats(n)[:0], s.Floats(n)[:0], s.Floats(n)[:0]}
	var search *nearest.Search
	for _, points := range sets {
		for i, east := range points.Axes[eastAxis] {
			north, trust := points.Axes[northAxis][i], 1.0
			if site := siteOf(points, i); site == data.NewSite || !w.trained[site] {
				if search == nil {
					search = w.tree.Search()
				}
				trust = w.trust(search, east, north)
			}
			at.add((east-w.centre[eastAxis])/w.radius, (north-w.centre[northAxis])/w.radius, trust)
		}
	}
	return at
}

// trust falls from 1 at a training station to 0 away from them all, where nothing tells the network what to do.
func (w *warp) trust(search *nearest.Search, east, north float64) float64 {
	station := search.Nearest([]float64{east, north}, 1)[0]
	east, north = east-w.stations.Axes[eastAxis][station], north-w.stations.Axes[northAxis][station]
	reach := trustedRadii * w.radius
	return vec.Exp(-math.FMA(east, east, north*north) / (reach * reach))
}

// apply returns each departure at each place, and their pullback.
func (w *warp) apply(theta []float64, at warpPlaces, s *Scratch) ([][]float64, func(grad []float64, by [][]float64)) {
	n := len(at.east)
	units, departures := zeroLists(w.hidden, n, s), zeroLists(w.outputs, n, s)
	for h, unit := range units {
		inputs, outputs := w.unit(h, theta)
		vec.AffineTo(unit, inputs[eastAxis], at.east, inputs[warpInputs-1])
		vec.Axpy(unit, inputs[northAxis], at.north)
		vec.TanhTo(unit, unit)
		for o, weight := range outputs {
			vec.Axpy(departures[o], weight, unit)
		}
	}
	for _, departure := range departures {
		vec.MulTo(departure, departure, at.trust)
	}
	return departures, func(grad []float64, by [][]float64) {
		for _, list := range by {
			vec.MulTo(list, list, at.trust)
		}
		byUnit := s.Floats(n)
		for h, unit := range units {
			_, outputs := w.unit(h, theta)
			byInputs, byOutputs := w.unit(h, grad)
			clear(byUnit)
			for o, weight := range outputs {
				byOutputs[o] += vec.Dot(by[o], unit)
				vec.Axpy(byUnit, weight, by[o])
			}
			vec.MulTo(unit, unit, unit)
			vec.AffineTo(unit, -1, unit, 1)
			vec.MulTo(byUnit, byUnit, unit)
			byInputs[eastAxis] += vec.Dot(byUnit, at.east)
			byInputs[northAxis] += vec.Dot(byUnit, at.north)
			byInputs[warpInputs-1] += vec.Sum(byUnit)
		}
	}
}

// penalty is the mean square of the departures at the stations. It keeps them small, and centres them
// on zero, so that the plain kernel, which a new site falls back to, is that of a typical station.
func (w *warp) penalty(grad, theta []float64) (penalty float64) {
	var s Scratch
	departures, pullback := w.apply(theta, w.anchors, &s)
	for o, departure := range departures {
		strength := amplitudePenalty
		if o < moves {
			strength = movePenalty
		}
		strength = float64(strength * (w.stiffness / float64(len(departure))))
		penalty += float64(strength * vec.Dot(departure, departure))
		vec.ScaleTo(departure, 2*strength, departure)
	}
	pullback(grad, departures)
	return penalty
}

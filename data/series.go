package data

import "github.com/covlab/covlab/internal/vec"

// Series is one station's values by step, laid out so that sums over pairs of steps are dot products.
type Series struct {
	value, square, seen []float64 // in a gap all are 0, and elsewhere seen is 1

	// Without gaps, the squares at a lag up to edge are one of these sums and a few more.
	complete               bool
	edge                   int
	beforeEdge, behindEdge float64
}

// Moments are sums over the pairs (x, y) of values that two series both have.
type Moments struct{ Pairs, XX, XY, YY float64 }

// Against returns the moments of x from this series and y from the other, so many steps later.
func (a Series) Against(b Series, lag int) Moments {
	n := len(a.value) - lag
	if n <= 0 {
		return Moments{}
	}
	xy := vec.Dot(a.value[:n], b.value[lag:])
	if a.complete && b.complete && lag <= a.edge {
		return Moments{float64(n), a.beforeEdge + vec.Sum(a.square[n+lag-a.edge:n]), xy, b.behindEdge + vec.Sum(b.square[lag:a.edge])}
	}
	return Moments{vec.Dot(a.seen[:n], b.seen[lag:]), vec.Dot(a.square[:n], b.seen[lag:]), xy, vec.Dot(a.seen[:n], b.square[lag:])}
}

// Recent returns the end of the period, up to the last observation, in which so many sites have at most so many cells.
func (o *Observations) Recent(sites, cells int) *Observations {
	to := int(o.Step[o.Len()-1]) + 1
	return o.Period(max(o.From, to-cells/sites), to)
}

// Series returns those of the sites, each less the centre that is given for its own mean.
func (o *Observations) Series(sites []int32, centre func(mean float64) float64) []Series {
	const usualLags = 40
	all, place, steps := make([]Series, len(sites)), o.SiteIndex(sites), o.To-o.From
	values, squares, seen := make([]float64, len(sites)*steps), make([]float64, len(sites)*steps), make([]float64, len(sites)*steps)
	for i, site := range o.Site {
		if k := int(place[site]); k >= 0 {
			at := k*steps + int(o.Step[i]) - o.From
			values[at], seen[at] = o.Value[i], 1
		}
	}
	for k := range all {
		s := Series{value: values[k*steps:][:steps], square: squares[k*steps:][:steps], seen: seen[k*steps:][:steps], edge: min(usualLags, steps)}
		count := vec.Sum(s.seen)
		vec.Axpy(s.value, -centre(vec.Sum(s.value)/max(count, 1)), s.seen)
		vec.MulTo(s.square, s.value, s.value)
		s.complete, s.beforeEdge, s.behindEdge = int(count) == steps, vec.Sum(s.square[:steps-s.edge]), vec.Sum(s.square[s.edge:])
		all[k] = s
	}
	return all
}

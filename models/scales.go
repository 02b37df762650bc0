package models

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
)

// NewContext describes training observations to a kernel.
func NewContext(train *data.Observations, random *Stream) Context {
	return Context{Train: train, Axes: train.NamedAxes(), Degrees: train.Degrees, Scales: ScalesOf(train), Random: random}
}

// ScalesOf measures the typical sizes of observations.
func ScalesOf(o *data.Observations) Scales {
	squares := 0.0
	for _, value := range o.Value {
		squares = math.FMA(value, value, squares)
	}
	s, sites := Scales{Variance: positive(squares / float64(o.Len()))}, o.ObservedSites()
	for _, axis := range o.Sites {
		places := make([]float64, len(sites))
		for k, site := range sites {
			places[k] = axis[site]
		}
		slices.Sort(places)
		low, high := places[0], places[len(sites)-1]
		extent := high - low
		if !o.Timed {
			extent = min(extent, occupiedLength(places))
		}
		s.Centre, s.Extent = append(s.Centre, (low+high)/2), append(s.Extent, extent)
	}
	widest, across := slices.Max(s.Extent), sitesAcross(len(sites), len(o.Sites))
	for a := range s.Extent {
		if o.Timed {
			s.Extent[a] = widest
		}
		s.Extent[a] = positive(s.Extent[a])
		s.Spacing = append(s.Spacing, s.Extent[a]/across)
	}
	if o.Timed {
		s.Centre = append(s.Centre, float64(o.From+o.To-1)/2)
		s.Extent = append(s.Extent, positive(float64(o.To-o.From-1)))
		s.Spacing = append(s.Spacing, 1)
	}
	return s
}

// replication returns the spacing of a plain regression's distinct inputs over that of its rows, which is what Scales holds.
// Where the distinct inputs are very many, it returns 1 without counting them all.
func replication(o *data.Observations) float64 {
	const mostCounted = 5000
	if o.Timed {
		return 1
	}
	sites, distinct := o.ObservedSites(), map[string]bool{}
	var key []byte
	for _, site := range sites {
		key = key[:0]
		for _, axis := range o.Sites {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(axis[site]))
		}
		distinct[string(key)] = true
		if len(distinct) > mostCounted {
			return 1
		}
	}
	return sitesAcross(len(sites), len(o.Sites)) / sitesAcross(len(distinct), len(o.Sites))
}

// occupiedLength is the length that sorted places would span at their usual gap, which leaves out the wide gaps
// between clusters and before outliers. It is doubled, so that uniform places keep their whole range.
func occupiedLength(places []float64) float64 {
	return 2 * usualGap(places) * float64(len(slices.Compact(slices.Clone(places)))-1)
}

// usualGap returns the median gap between distinct sorted places, or 0 if there is none.
func usualGap(places []float64) float64 {
	var gaps []float64
	for i, x := range places[1:] {
		if x > places[i] {
			gaps = append(gaps, x-places[i])
		}
	}
	if gaps == nil {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// sitesAcross returns the side of the smallest grid in dims axes that holds n sites.
func sitesAcross(n, dims int) float64 {
	for side := 1; ; side++ {
		held := 1
		for a := 0; a < dims && held < n; a++ {
			held *= side
		}
		if held >= n {
			return float64(side)
		}
	}
}

func positive(x float64) float64 {
	if x > 0 {
		return x
	}
	return 1
}

package data

import "github.com/covlab/covlab/internal/vec"

// Series is one station's values by step, laid out so that sums over pairs of steps are dot products.
// Value and Square are 0 in a gap, and Seen is 0 there and 1 elsewhere.
type Series struct{ Value, Square, Seen []float64 }

// Recent returns the end of the period, up to the last observation, in which so many sites have at most so many cells.
func (o *Observations) Recent(sites, cells int) *Observations {
	to := int(o.Step[o.Len()-1]) + 1
	return o.Period(max(o.From, to-cells/sites), to)
}

// Series returns those of the sites, each less the centre that is given for it. centre sees its Value and Seen.
func (o *Observations) Series(sites []int32, centre func(Series) float64) []Series {
	all, place, steps := make([]Series, len(sites)), o.SiteIndex(sites), o.To-o.From
	for k := range all {
		all[k] = Series{make([]float64, steps), make([]float64, steps), make([]float64, steps)}
	}
	for i, site := range o.Site {
		if k, step := place[site], int(o.Step[i])-o.From; k >= 0 {
			all[k].Value[step], all[k].Seen[step] = o.Value[i], 1
		}
	}
	for _, s := range all {
		vec.Axpy(s.Value, -centre(s), s.Seen)
		vec.MulTo(s.Square, s.Value, s.Value)
	}
	return all
}

package data

import "slices"

// PointsAt returns the points at site sites[k] and step steps[k]. Plain regression ignores the steps.
func (o *Observations) PointsAt(sites, steps []int32) Points {
	p := Points{Site: sites, Timed: o.Timed}
	for _, axis := range o.Sites {
		p.Axes = append(p.Axes, Pick(nil, axis, sites))
	}
	if o.Timed {
		times := make([]float64, len(steps))
		for k, step := range steps {
			times[k] = float64(step)
		}
		p.Axes = append(p.Axes, times)
	}
	return p
}

// Grid returns the points at each of the sites on each step of [from, to), step by step.
func (o *Observations) Grid(sites []int32, from, to int) Points {
	var steps []int32
	for step := from; step < to; step++ {
		steps = append(steps, slices.Repeat([]int32{int32(step)}, len(sites))...)
	}
	return o.PointsAt(slices.Repeat(sites, to-from), steps)
}

// AllSites lists every site, observed in this period or not.
func (o *Observations) AllSites() []int32 {
	sites := make([]int32, o.SiteCount())
	for site := range sites {
		sites[site] = int32(site)
	}
	return sites
}

// SiteIndex returns the index in a list of each of the data's sites, or -1 for one that is not in it.
func (o *Observations) SiteIndex(list []int32) []int32 {
	index := slices.Repeat([]int32{-1}, o.SiteCount())
	for k, site := range list {
		index[site] = int32(k)
	}
	return index
}

// Gather sets dst to the listed points, reusing its memory.
func (p Points) Gather(dst *Points, index []int) {
	if len(dst.Axes) != len(p.Axes) {
		dst.Axes = make([][]float64, len(p.Axes))
	}
	for a, axis := range p.Axes {
		dst.Axes[a] = Pick(dst.Axes[a], axis, index)
	}
	dst.Timed = p.Timed
	dst.Covariates = mapCovariates(p.Covariates, func(values []float64) []float64 { return Pick(nil, values, index) })
	if p.Site == nil {
		dst.Site = nil
	} else {
		dst.Site = Pick(dst.Site, p.Site, index)
	}
}

// Coordinates returns those of point i, reusing dst.
func (p Points) Coordinates(dst []float64, i int) []float64 {
	dst = dst[:0]
	for _, axis := range p.Axes {
		dst = append(dst, axis[i])
	}
	return dst
}

// SiteOf returns the site of point i, or NewSite.
func (p Points) SiteOf(i int) int32 {
	if p.Site == nil {
		return NewSite
	}
	return p.Site[i]
}

// Times returns the points' time steps, or nil in plain regression.
func (p Points) Times() []float64 {
	if !p.Timed {
		return nil
	}
	return p.Axes[len(p.Axes)-1]
}

// Pick returns the listed entries of all, reusing dst.
func Pick[T any, I int | int32](dst, all []T, index []I) []T {
	dst = slices.Grow(dst[:0], len(index))[:len(index)]
	for k, i := range index {
		dst[k] = all[i]
	}
	return dst
}

// Window is the time steps that a prediction may see, from First to Last, counted from its target's own.
type Window struct{ First, Last int }

// Steps returns the number of steps that a window and its target span together.
func (w Window) Steps() int { return max(w.Last, 0) - min(w.First, 0) + 1 }

// IndexOf returns the number among the observations of each of a part of them, whatever the part's values.
func (o *Observations) IndexOf(part *Observations) []int {
	index := make([]int, part.Len())
	i, _ := o.Span(part.From, part.To)
	for k := range index {
		for o.Step[i] != part.Step[k] || o.Site[i] != part.Site[k] {
			i++
		}
		index[k] = i
	}
	return index
}

// Matching returns the observations at the sites and steps of a part of them.
func (o *Observations) Matching(part *Observations) *Observations {
	period := o.Period(part.From, part.To)
	if period.Len() == part.Len() {
		return period
	}
	return period.Select(period.IndexOf(part))
}

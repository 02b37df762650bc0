package data

import (
	"iter"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// Observations holds measured values in order of time step and then site. A gap has no entry.
// In plain regression each row is a site, and there is a single step.
type Observations struct {
	Sites    [][]float64 // Sites[a][s] is coordinate a of site s; time is not among the axes
	Timed    bool
	From, To int // the period is steps [From, To)
	Site     []int32
	Step     []int32
	Value    []float64

	Covariates []Covariate // a category is a column of ones and zeros for each but its first value

	Axes     []Axis    // of a point, time included
	Degrees  bool      // positions are degrees, used as plane coordinates
	Pipeline *Pipeline // that prepared the values; nil if they are in the data's own units
}

// Len returns the number of observations.
func (o *Observations) Len() int { return len(o.Value) }

// SiteCount returns the number of sites, observed in this period or not.
func (o *Observations) SiteCount() int { return len(o.Sites[0]) }

// CountBySite returns the number of observations at each site.
func (o *Observations) CountBySite() []int {
	counts := make([]int, o.SiteCount())
	for _, site := range o.Site {
		counts[site]++
	}
	return counts
}

// ObservedSites lists, in order, the sites that have an observation.
func (o *Observations) ObservedSites() []int32 {
	if o.Len() == 0 {
		return nil
	}
	seen, count := make([]bool, o.SiteCount()), 0
	for _, site := range o.Site {
		if !seen[site] {
			seen[site], count = true, count+1
			if count == len(seen) {
				break
			}
		}
	}
	sites := make([]int32, 0, count)
	for site, observed := range seen {
		if observed {
			sites = append(sites, int32(site))
		}
	}
	return sites
}

// Dims returns the number of axes of a point, time included.
func (o *Observations) Dims() int {
	if o.Timed {
		return len(o.Sites) + 1
	}
	return len(o.Sites)
}

// Span returns the range of the observations that lie in steps [from, to).
func (o *Observations) Span(from, to int) (low, high int) {
	low, _ = slices.BinarySearch(o.Step, int32(from))
	high, _ = slices.BinarySearch(o.Step, int32(to))
	return low, high
}

// Period returns a view of steps [from, to).
func (o *Observations) Period(from, to int) *Observations {
	low, high := o.Span(from, to)
	view := *o
	view.From, view.To = from, to
	view.Site, view.Step, view.Value = o.Site[low:high], o.Step[low:high], o.Value[low:high]
	view.Covariates = mapCovariates(o.Covariates, func(values []float64) []float64 { return values[low:high] })
	return &view
}

// Filter returns a copy with only the observations that keep accepts. Sites keep their numbers.
func (o *Observations) Filter(keep func(i int) bool) *Observations {
	var index []int
	for i := range o.Value {
		if keep(i) {
			index = append(index, i)
		}
	}
	return o.Select(index)
}

// Select returns a copy with only the listed observations, in rising order.
func (o *Observations) Select(index []int) *Observations {
	kept := *o
	kept.Site, kept.Step, kept.Value = Pick(nil, o.Site, index), Pick(nil, o.Step, index), Pick(nil, o.Value, index)
	kept.Covariates = mapCovariates(o.Covariates, func(values []float64) []float64 { return Pick(nil, values, index) })
	return &kept
}

// WithValues returns a view with other values.
func (o *Observations) WithValues(values []float64) *Observations {
	view := *o
	view.Value = values
	return &view
}

// Gather sets dst to the places of the listed observations, reusing its memory. It leaves out their covariates, which no kernel reads.
func (o *Observations) Gather(dst *Points, index []int) {
	n := len(index)
	dst.Timed = o.Timed
	dst.Site = slices.Grow(dst.Site[:0], n)[:n]
	if len(dst.Axes) != o.Dims() {
		dst.Axes = make([][]float64, o.Dims())
	}
	for a, axis := range dst.Axes {
		dst.Axes[a] = slices.Grow(axis[:0], n)[:n]
	}
	sites, allSites := dst.Site, o.Site
	if o.Timed {
		// One loop waits for both lists at once, where they are not in the cache.
		times, steps := dst.Axes[len(o.Sites)], o.Step
		for k, i := range index {
			sites[k], times[k] = allSites[i], float64(steps[i])
		}
	} else {
		for k, i := range index {
			sites[k] = allSites[i]
		}
	}
	for a, coordinates := range o.Sites {
		vec.Gather(dst.Axes[a], coordinates, 0, sites)
	}
}

// Points returns the places of all the observations, with their covariates.
func (o *Observations) Points() Points {
	points := o.PointsAt(o.Site, o.Step)
	points.Covariates = o.Covariates
	return points
}

// Values sets dst to the values of the listed observations, and returns it.
func (o *Observations) Values(dst []float64, index []int) []float64 {
	for k, i := range index {
		dst[k] = o.Value[i]
	}
	return dst
}

// byStep yields each step that has observations, with a view of its values.
func (o *Observations) byStep() iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		for low, high := 0, 0; low < o.Len(); low = high {
			for high < o.Len() && o.Step[high] == o.Step[low] {
				high++
			}
			if !yield(int(o.Step[low]), o.Value[low:high]) {
				return
			}
		}
	}
}

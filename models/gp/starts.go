package gp

import (
	"math"
	"slices"

	"github.com/covlab/covlab/models"
)

// factor is a set of parameters whose starts are chosen together, by one level from 0 to 1: the lengths of a
// kernel or part, or any other single parameter.
type factor struct {
	indexes []int     // in the model's Values
	spans   []span    // for each
	periods []float64 // in place of spans, the choices of one period
}

// span holds a parameter's values at levels 0 and 1.
type span [2]float64

func (s span) at(level float64) float64 { return s[0] * math.Pow(s[1]/s[0], level) }

// farPast is the multiple of its span's top from which a length has all but switched its axis off.
const farPast = 10

// set gives the factor's parameters their values at a level.
func (f factor) set(values []float64, level float64) {
	if f.periods != nil {
		values[f.indexes[0]] = f.periods[f.choice(level)]
	}
	for k, s := range f.spans {
		values[f.indexes[k]] = s.at(level)
	}
}

// choice returns the index of a period. The likelier ones come first, and take more of the levels.
func (f factor) choice(level float64) int { return int(level * level * float64(len(f.periods))) }

// factorsOf returns the factors of the parameters whose starts are open. variance is that of the data,
// and inert, unless it is nil, marks the parameters that make no difference.
func factorsOf(m *models.Model, variance float64, inert []bool) (factors []factor) {
	const (
		leastNoise, leastShare = 1e-4, 1e-3
		reach                  = 30  // either side of the start of a parameter whose meaning is unknown
		nearby                 = 0.1 // the share by which a peak may differ from a given period
	)
	variances := 0.0
	for _, p := range m.Parameters {
		if p.Variance {
			variances++
		}
	}
	amongLengths := false
	for i, p := range m.Parameters {
		f, isLength := factor{indexes: []int{i}}, false
		switch {
		case p.Held, inert != nil && inert[i]:
		case p.Peaks != nil && p.Given:
			// A typed period is seldom right to within a fraction of a cycle over the whole extent.
			f.periods = slices.DeleteFunc(append([]float64{p.Start}, p.Peaks()...), func(period float64) bool { return math.Abs(period/p.Start-1) > nearby })
		case p.Peaks != nil:
			f.periods = p.Peaks()
		case p.Given, p.Range != models.Positive:
		case i == len(m.Theta()):
			f.spans = []span{{leastNoise * variance, variance}}
		case p.Variance && variances == 1 && scalable(m): // screening finds its best value
		case p.Variance:
			f.spans = []span{{leastShare * variances * p.Start, variances * p.Start}}
		case p.Span[1] > 0:
			f.spans, isLength = []span{p.Span}, true
		default:
			f.spans = []span{{max(p.Start/reach, 2*p.Least), p.Start * reach}}
		}
		switch {
		case isLength && amongLengths:
			last := &factors[len(factors)-1]
			last.indexes, last.spans = append(last.indexes, i), append(last.spans, f.spans...)
		case f.spans != nil || len(f.periods) > 1:
			factors = append(factors, f)
		}
		amongLengths = isLength || amongLengths && p.Span[1] > 0
	}
	return factors
}

// scalable reports whether a start may multiply the kernel and the nugget by any number.
func scalable(m *models.Model) bool {
	return models.Scalable(m.Parameters) && (!m.Parameters[len(m.Theta())].Given || m.Nugget() == 0)
}

// design returns the levels of the starts to screen. They cover the unit cube evenly, as
// the Kronecker sequence of the generalised golden ratio.
func design(factors []factor) [][]float64 {
	const most = 100
	dims := len(factors)
	count := 4 * dims
	if dims > fewFactors {
		count = 2 * dims * dims
	}
	for _, f := range factors {
		count += len(f.periods)
	}
	ratio := 2.0
	for range 30 {
		ratio = math.Pow(1+ratio, 1/float64(dims+1))
	}
	points := make([][]float64, min(count, most))
	for i := range points {
		for d := range dims {
			points[i] = append(points[i], math.Mod(0.5+float64(i)*math.Pow(ratio, -float64(d+1)), 1))
		}
	}
	return points
}

// adjacent reports whether two points of the design have the same periods, and other levels that are close.
func adjacent(factors []factor, a, b []float64) bool {
	const radius = 0.45
	for k, f := range factors {
		if f.choice(a[k]) != f.choice(b[k]) || f.periods == nil && math.Abs(a[k]-b[k]) > radius {
			return false
		}
	}
	return true
}

// jumps lists values far from an optimum's that are worth trying for the factor's parameter k, described by p.
// covered says that the design has already covered the factor's span well.
func (f factor) jumps(k int, p models.Parameter, value float64, covered bool) []float64 {
	if f.periods != nil {
		periods := slices.Clone(f.periods)
		if !p.Given {
			periods = append(periods, 2*value, 3*value, value/2)
		}
		return slices.DeleteFunc(periods, func(period float64) bool {
			return period <= p.Least || period >= p.Most || alike(p, period, value)
		})
	}
	s := f.spans[k]
	values := []float64{s.at(0.15), s.at(0.5), s.at(0.85)}
	switch {
	case len(f.spans) > 1: // the design moves lengths only together, so it neither drops an axis nor takes one back
		values = []float64{s.at(0.3), s[1], farPast * s[1]}
	case covered && value > s[0]:
		return nil
	}
	const leastRatio = 3.3
	return slices.DeleteFunc(values, func(other float64) bool { return max(other/value, value/other) < leastRatio })
}

// alike reports whether two values of a positive parameter are too close to belong to different optima.
func alike(p models.Parameter, a, b float64) bool {
	const tolerance = 0.3 // in cycles over the extent, or in the logarithm
	switch {
	case p.Range == models.Period:
		return math.Abs(p.Most/a-p.Most/b) < tolerance
	case p.Span[1] > 0:
		a, b = min(a, farPast*p.Span[1]), min(b, farPast*p.Span[1])
	}
	return math.Abs(math.Log(a/b)) < tolerance
}

package result

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
)

// WithoutOutliers returns the sample without the runs that lie far above the others, for a positive sign, or far below.
// It is Grubbs's test, extended to several outliers by Bonferroni's correction, and at most 1 normal sample in 200 loses any.
func (s Sample) WithoutOutliers(sign float64) Sample {
	const level, mostOutliers = 0.005, 5 // with more, Student's t is large enough anyway
	n := len(s)
	most := min((n-1)/2, mostOutliers)
	if most < 1 {
		return s
	}
	values := make([]float64, n)
	for i, r := range s {
		values[i] = math.Copysign(1, sign) * r.Value
	}
	slices.Sort(values)
	for kept := n - most; kept < n; kept++ {
		mean, sd := stat.MeanStdDev(values[:kept], nil)
		chance := level / float64(most) / combin.GeneralizedBinomial(float64(n), float64(kept))
		fence := max(values[kept-1], mean-studentT(kept-1, chance)*sd*math.Sqrt(1+1/float64(kept)))
		if values[kept] > fence {
			return slices.DeleteFunc(slices.Clone(s), func(r Reading) bool { return math.Copysign(1, sign)*r.Value > fence })
		}
	}
	return s
}

// withOutlierBounds completes an estimate: it repeats it without the outliers on either side, and sets the interval.
func withOutlierBounds(terms []Term, estimate func([]Term) Estimate) Estimate {
	without := func(sign float64) *Estimate {
		trimmed, changed := slices.Clone(terms), false
		for i, t := range terms {
			trimmed[i].Sample = t.Sample.WithoutOutliers(sign * t.Weight)
			changed = changed || len(trimmed[i].Sample) < len(t.Sample)
		}
		if !changed {
			return nil
		}
		if rest := estimate(trimmed); !rest.TooShort {
			return &rest
		}
		return nil
	}
	e := estimate(terms)
	e.notRaised, e.notLowered = without(1), without(-1)
	e.Low, e.High = e.bounds(0.05)
	return e
}

package starter

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
)

// skewed is the skewness from which values are clearly not normal, if they are many.
const skewed = 0.5

// chooseTransform takes training values in their own units. Those that are never negative and are skewed to the right
// get square roots, or logarithms if roots leave them skewed and logarithms do better. It also returns their skewness.
func chooseTransform(train *data.Observations) (transform string, skew float64) {
	skew = skewness(train, func(y float64) float64 { return y })
	least, standardError := slices.Min(train.Value), math.Sqrt(6/float64(train.Len()))
	if least < 0 || !(skew > max(skewed, 3*standardError)) {
		return "none", skew
	}
	roots := skewness(train, math.Sqrt)
	switch {
	case least > 0 && roots > skewed && math.Abs(skewness(train, math.Log)) < roots:
		return "log", skew
	case math.Abs(roots) < 0.9*skew: // values far from zero keep their shape
		return "sqrt", skew
	}
	return "none", skew
}

// skewness is that of the transformed values, each standardised at its own station.
func skewness(train *data.Observations, transform func(float64) float64) float64 {
	var standardised []float64
	for _, r := range longestRecords(train) {
		for i, y := range r.values {
			r.values[i] = transform(y)
		}
		mean, sd := stat.MeanStdDev(r.values, nil)
		for _, x := range r.values {
			if sd > 0 {
				standardised = append(standardised, (x-mean)/sd)
			}
		}
	}
	return stat.Skew(standardised, nil)
}

package models

import (
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// standardiser holds each axis's mean and sd (divisor n) over the training points. A constant axis has an sd of 1.
type standardiser struct{ means, sds []float64 }

func newStandardiser(train *data.Observations) standardiser {
	var z standardiser
	for _, axis := range train.Points().Axes {
		// Measured from its first point, a constant axis has a spread of exactly 0.
		first, n := axis[0], float64(len(axis))
		vec.AddConstTo(axis, -first, axis)
		mean := vec.Sum(axis) / n
		vec.AddConstTo(axis, -mean, axis)
		z.means, z.sds = append(z.means, first+mean), append(z.sds, positive(math.Sqrt(vec.Dot(axis, axis)/n)))
	}
	return z
}

// apply returns (x - mean)/sd for as many of the axes as it is given.
func (z standardiser) apply(axes [][]float64, s *Scratch) [][]float64 {
	scaled := make([][]float64, len(axes))
	for a, axis := range axes {
		scaled[a] = s.Floats(len(axis))
		vec.AddConstTo(scaled[a], -z.means[a], axis)
		vec.ScaleTo(scaled[a], 1/z.sds[a], scaled[a])
	}
	return scaled
}

package models

import (
	"fmt"

	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{Name: "spherical", Formula: "variance (1 - 1.5 r + 0.5 r^3) below r = 1, else 0", New: func() Builder { return new(Spherical) }})
}

// Spherical is the settings of the spherical kernel, whose length scale is its range.
type Spherical struct{ Radial }

// Build makes the kernel.
func (k *Spherical) Build(c Context) (Kernel, error) {
	const maxAxes = 3
	if len(c.Axes) > maxAxes {
		return nil, fmt.Errorf("the spherical kernel is a covariance on at most %d axes, not %d; choose some with axes", maxAxes, len(c.Axes))
	}
	return k.Kernel(c, sphericalProfile)
}

// sphericalProfile is (1 - r)^2 (1 + r/2), with r at most 1. Its slope is -0.75 (1 - r^2)/r.
func sphericalProfile(f, r2, _ []float64, s *Scratch) Slope {
	for i, x := range r2 {
		r2[i] = min(x, 1)
	}
	r, gap := s.Floats(len(f)), s.Floats(len(f))
	vec.SqrtTo(r, r2)
	vec.AffineTo(gap, -1, r, 1)
	vec.AffineTo(f, 0.5, r, 1)
	vec.MulTo(f, f, gap)
	vec.MulTo(f, f, gap)
	return func(weights, _ []float64) {
		vec.AffineTo(r2, 0.75, r2, -0.75)
		vec.AddConstTo(r, leastDistance, r)
		vec.MulTo(weights, weights, r2)
		vec.DivTo(weights, weights, r)
	}
}

package models

import (
	"fmt"

	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name:    "matern",
		Formula: "variance p(z) exp(-z), z = sqrt(2 smoothness) r, p = 1, 1 + z or 1 + z + z^2/3",
		New:     func() Builder { return &Matern{Smoothness: 1.5} },
	})
}

// Matern is the settings of the Matérn kernels that have a closed form.
type Matern struct {
	Radial
	Smoothness float64 `toml:"smoothness" help:"0.5, 1.5 or 2.5"`
}

// Build makes the kernel.
func (m *Matern) Build(c Context) (Kernel, error) {
	switch m.Smoothness {
	case 0.5:
		return m.Kernel(c, exponentialProfile)
	case 1.5:
		return m.Kernel(c, maternProfile(3, 0, 0, -1.5))
	case 2.5:
		return m.Kernel(c, maternProfile(5, 1.0/3, -5.0/6, -5.0/6))
	}
	return nil, fmt.Errorf("smoothness must be 0.5, 1.5 or 2.5, not %v", m.Smoothness)
}

// maternProfile is (1 + z + square z^2) exp(-z) at z^2 = twoNu r^2. Its slope is (a z + b) exp(-z).
func maternProfile(twoNu, square, a, b float64) Profile {
	return func(f, r2, _ []float64, s *Scratch) Slope {
		z, decay := r2, s.Floats(len(f))
		vec.ScaleTo(z, twoNu, r2)
		vec.SqrtTo(z, z)
		vec.ScaleTo(decay, -1, z)
		vec.ExpTo(decay, decay)
		vec.AffineTo(f, square, z, 1)
		vec.MulTo(f, f, z)
		vec.AddConstTo(f, 1, f)
		vec.MulTo(f, f, decay)
		return func(weights, _ []float64) {
			vec.AffineTo(z, a, z, b)
			vec.MulTo(weights, weights, z)
			vec.MulTo(weights, weights, decay)
		}
	}
}

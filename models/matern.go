package models

import (
	"sync/atomic"

	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name:    "matern",
		Formula: "variance 2^(1 - nu) z^nu K_nu(z) / Gamma(nu), z = sqrt(2 nu) r, nu = smoothness",
		New:     func() Builder { return &Matern{Smoothness: Fixed(1.5)} },
	})
}

// Matern is the settings of the Matérn kernel.
type Matern struct {
	Radial
	Smoothness Value `toml:"smoothness" help:"any positive number, or \"fit\"; 0.5, 1.5 and 2.5 are the quickest"`
}

// Build makes the kernel. Only a fitted smoothness is a parameter.
func (m *Matern) Build(c Context) (Kernel, error) {
	profile, shape, err := resolveSmoothness(m.Smoothness)
	if err != nil {
		return nil, err
	}
	return m.Kernel(c, profile, shape...)
}

// resolveSmoothness returns the Matérn profile for a setting, and the smoothness as its shape if that is fitted.
func resolveSmoothness(setting Value) (Profile, []Parameter, error) {
	shape, err := setting.Resolve("smoothness", Parameter{Name: "smoothness", Range: Positive, Start: 1, Least: 0.01})
	if err != nil {
		return nil, nil, err
	}
	if !shape[0].Held {
		return tabulatedMatern(shape[0].Start), shape, nil
	}
	switch shape[0].Start {
	case 0.5:
		return exponentialProfile, nil, nil
	case 1.5:
		return maternProfile(3, 0, 0, -1.5), nil, nil
	case 2.5:
		return maternProfile(5, 1.0/3, -5.0/6, -5.0/6), nil, nil
	}
	return tabulatedMatern(shape[0].Start), nil, nil
}

// tabulatedMatern is the profile of any smoothness: that in the shape or, with no shape, the held one.
// It caches the table of the latest smoothness, since a matrix is evaluated in many blocks.
func tabulatedMatern(held float64) Profile {
	var latest atomic.Pointer[maternTable]
	return func(f, r2, shape []float64, s *Scratch) Slope {
		nu, table := held, latest.Load()
		if len(shape) > 0 {
			nu = shape[0]
		}
		if table == nil || table.nu != nu {
			table = newMaternTable(nu)
			latest.Store(table)
		}
		u := s.Floats(len(f))
		vec.LogTo(u, r2)
		table.lookUp(f, u, logCorrelation)
		vec.ExpTo(f, f)
		return func(weights, shapeGrad []float64) {
			derivatives := s.Floats(len(f))
			vec.MulTo(weights, weights, f)
			if len(shape) > 0 {
				table.lookUp(derivatives, u, bySmoothness)
				shapeGrad[0] += vec.Dot(weights, derivatives)
			}
			table.lookUp(derivatives, u, byLogDistance)
			vec.MulTo(weights, weights, derivatives)
			vec.AddConstTo(r2, leastDistance*leastDistance, r2)
			vec.DivTo(weights, weights, r2)
		}
	}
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

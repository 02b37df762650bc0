package models

import "github.com/covlab/covlab/internal/vec"

func init() {
	Register(Definition{Name: "squared-exponential", Formula: "variance exp(-r^2)", New: func() Builder { return new(SquaredExponential) }})
}

// SquaredExponential is the settings of the kernel exp(-r^2).
type SquaredExponential struct{ Radial }

// Build makes the kernel.
func (e *SquaredExponential) Build(c Context) (Kernel, error) {
	return e.Kernel(c, squaredExponentialProfile)
}

func squaredExponentialProfile(f, r2, _ []float64, _ *Scratch) Slope {
	vec.ScaleTo(f, -1, r2)
	vec.ExpTo(f, f)
	return func(weights, _ []float64) {
		vec.MulTo(weights, weights, f)
		vec.ScaleTo(weights, -1, weights)
	}
}

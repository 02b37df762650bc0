package models

import "github.com/covlab/covlab/internal/vec"

func init() {
	Register(Definition{Name: "exponential", Formula: "variance exp(-r)", New: func() Builder { return new(Exponential) }})
}

// Exponential is the settings of the kernel exp(-r).
type Exponential struct{ Radial }

// Build makes the kernel.
func (e *Exponential) Build(c Context) (Kernel, error) { return e.Kernel(c, exponentialProfile) }

// leastDistance keeps the slope -f/(2r) finite at r = 0, where it only ever multiplies a lag of zero.
const leastDistance = 1e-150

func exponentialProfile(f, r2, _ []float64, _ *Scratch) Slope {
	r := r2
	vec.SqrtTo(r, r2)
	vec.ScaleTo(f, -1, r)
	vec.ExpTo(f, f)
	return func(weights, _ []float64) {
		vec.AffineTo(r, -2, r, -leastDistance)
		vec.MulTo(weights, weights, f)
		vec.DivTo(weights, weights, r)
	}
}

package models

import "github.com/covlab/covlab/internal/vec"

func init() {
	Register(Definition{Name: "rational-quadratic", Formula: "variance (1 + r^2)^-alpha", New: func() Builder { return new(RationalQuadratic) }})
}

// RationalQuadratic is the settings of the kernel (1 + r^2)^-alpha.
type RationalQuadratic struct {
	Radial
	Alpha Value `toml:"alpha" help:"how fast the tail falls"`
}

// Build makes the kernel.
func (q *RationalQuadratic) Build(c Context) (Kernel, error) {
	alpha, err := q.Alpha.Resolve("alpha", Parameter{Name: "alpha", Range: Positive, Start: 1})
	if err != nil {
		return nil, err
	}
	return q.Kernel(c, rationalQuadraticProfile, alpha...)
}

func rationalQuadraticProfile(f, r2, shape []float64, s *Scratch) Slope {
	alpha, base, logBase := shape[0], s.Floats(len(f)), s.Floats(len(f))
	vec.AddConstTo(base, 1, r2)
	vec.LogTo(logBase, base)
	// Towards the squared exponential, alpha would magnify the rounding of 1 + r^2, and a fit would chase that noise.
	if alpha > 100 {
		vec.AddConstTo(f, -1, base)
		vec.SubTo(f, r2, f)
		vec.DivTo(f, f, base)
		vec.AddTo(logBase, logBase, f)
	}
	vec.ScaleTo(f, -alpha, logBase)
	vec.ExpTo(f, f)
	return func(weights, shapeGrad []float64) {
		vec.MulTo(weights, weights, f)
		shapeGrad[0] -= vec.Dot(weights, logBase)
		vec.DivTo(weights, weights, base)
		vec.ScaleTo(weights, -alpha, weights)
	}
}

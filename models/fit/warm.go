package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
)

// WarmLBFGS is LBFGS for a costly f, from the minimum x of a cheap approximation to it.
// It works in coordinates that make the approximation's Hessian the identity, if that is definite.
func WarmLBFGS(ctx context.Context, x []float64, f, cheap Objective, iterations int, tolerance float64) (Minimum, error) {
	const ridge, longestStep = 1e-5, 2 // both keep the first step modest along directions in which f is flat
	var root linalg.Cholesky
	hessian, err := Hessian(x, cheap)
	if err == nil {
		linalg.AddDiagonal(hessian, ridge)
		root, err = linalg.NewCholesky(hessian, new(linalg.Scratch))
	}
	if err != nil {
		return LBFGS(ctx, x, f, iterations, tolerance)
	}
	s, err := NewSearch(x, f, tolerance)
	if err != nil {
		return Minimum{}, err
	}

	// L-BFGS first tries a step of length 1, which this scale makes Newton's.
	newton := slices.Clone(s.grad)
	root.Forward(newton)
	scale := floats.Norm(newton, 2)
	if scale == 0 {
		return Minimum{Loss: s.Loss, Converged: true}, nil
	}
	root.Backward(newton)
	scale *= min(1, longestStep/floats.Norm(newton, 2))

	// The search moves z, where the point is x + scale U^-1 z.
	point := func(z []float64) []float64 {
		step := slices.Clone(z)
		root.Backward(step)
		return floats.AddScaledTo(step, x, scale, step)
	}
	byZ := func(grad []float64) {
		root.Forward(grad)
		floats.Scale(scale, grad)
	}
	s.f = func(grad, z []float64, batch int) (float64, error) {
		defer byZ(grad)
		return f(grad, point(z), batch)
	}
	clear(s.X)
	byZ(s.grad)
	// A Newton step gains half the squared length of the gradient by z, less its scale.
	s.flat = scale * math.Sqrt(2*tolerance)
	err = s.Advance(ctx, iterations)
	copy(x, point(s.X))
	return s.Minimum, err
}

// Hessian returns that of batch 0 of f at x, by differences of the gradient.
func Hessian(x []float64, f Objective) (*mat.Dense, error) {
	var failure error
	hessian := mat.NewDense(len(x), len(x), nil)
	fd.Jacobian(hessian, func(grad, at []float64) {
		_, err := f(grad, at, 0)
		failure = errors.Join(failure, err)
	}, x, &fd.JacobianSettings{Formula: fd.Forward, Step: 1e-4})
	linalg.Symmetrise(hessian)
	return hessian, failure
}

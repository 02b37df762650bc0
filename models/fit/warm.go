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

// WarmLBFGS is LBFGS for a costly f, given a cheap approximation to it. It starts from the approximation's minimum,
// in coordinates that make its Hessian the identity. If that fails, it starts from x.
func WarmLBFGS(ctx context.Context, x []float64, f, cheap Objective, iterations int, tolerance float64) (Minimum, error) {
	const ridge, longestStep = 1e-5, 2 // both keep the first step modest along directions in which f is flat
	warm := slices.Clone(x)
	_, err := LBFGS(ctx, warm, cheap, iterations, tolerance)
	var e *evaluator
	if err == nil {
		e, err = newEvaluator(warm, f)
	}
	if err != nil {
		return LBFGS(ctx, x, f, iterations, tolerance)
	}
	defer copy(x, warm)

	c := coordinates{origin: slices.Clone(warm)}
	hessian, err := Hessian(warm, cheap)
	if err == nil {
		linalg.AddDiagonal(hessian, ridge)
		c.root, err = linalg.NewCholesky(hessian, new(linalg.Scratch))
	}
	if err != nil {
		return e.minimise(ctx, c.origin, coordinates{}, iterations, tolerance, math.Sqrt(tolerance)/10)
	}
	// L-BFGS first tries a step of length 1, which this scale makes Newton's.
	newton := slices.Clone(e.grad)
	c.root.Forward(newton)
	c.scale = floats.Norm(newton, 2)
	c.root.Backward(newton)
	c.scale *= min(1, longestStep/floats.Norm(newton, 2))
	// A Newton step gains half the squared length of the gradient in these coordinates, less their scale.
	return e.minimise(ctx, make([]float64, len(x)), c, iterations, tolerance, c.scale*math.Sqrt(2*tolerance))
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

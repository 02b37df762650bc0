package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// Guided is LBFGS for a costly f, with the help of a cheap likeness of it. From the guide's minimum it takes
// BFGS steps on f that start with the guide's curvature, and so needs few. If a step fails, LBFGS takes over.
func Guided(ctx context.Context, x []float64, f, guide Objective, iterations int, tolerance float64) (Minimum, error) {
	start := slices.Clone(x)
	if _, err := LBFGS(ctx, x, guide, iterations, tolerance); err != nil {
		return LBFGS(ctx, x, f, iterations, tolerance)
	}
	p := &probe{f: f, grad: make([]float64, len(x)), best: math.Inf(1), bestX: x}
	inverse, err := inverseCurvature(x, guide)
	if math.IsInf(p.value(x), 1) {
		copy(x, start)
	} else if err == nil && p.settle(ctx, inverse, iterations, tolerance) {
		return Minimum{Loss: p.best, Converged: true}, nil
	}
	return LBFGS(ctx, x, f, iterations, tolerance)
}

// settle takes BFGS steps from the point last evaluated, for as long as they lower the loss.
// It reports whether it came to where the next would gain less than tolerance.
func (p *probe) settle(ctx context.Context, inverse *mat.Dense, iterations int, tolerance float64) bool {
	const longest, rounding = 2, 100 // a step; and the rise, in tolerances, that a failed short step owes to rounding
	n := len(p.grad)
	step, change, image := make([]float64, n), make([]float64, n), make([]float64, n)
	for ; iterations > 0 && ctx.Err() == nil; iterations-- {
		linalg.MulVec(step, inverse, linalg.Plain, p.grad)
		if vec.Dot(step, p.grad) < 2*tolerance {
			return true
		}
		copy(change, p.grad)
		vec.ScaleTo(step, -min(1, longest/math.Sqrt(vec.Dot(step, step))), step)
		if before := p.loss; !p.descend(step) {
			return p.loss-before < rounding*tolerance
		}
		vec.SubTo(change, p.grad, change)
		// With s the step and y the change: H += (1 + y'Hy/s'y) ss'/s'y - (Hy s' + s y'H)/s'y.
		if bend := vec.Dot(step, change); bend > 0 {
			linalg.MulVec(image, inverse, linalg.Plain, change)
			stretch := 1 + vec.Dot(change, image)/bend
			for i := range n {
				vec.Axpy(inverse.RawRowView(i), math.FMA(stretch, step[i], -image[i])/bend, step)
				vec.Axpy(inverse.RawRowView(i), -step[i]/bend, image)
			}
		}
	}
	return false
}

// descend evaluates the step, and then shortens it up to twice, until it lowers the loss.
func (p *probe) descend(step []float64) bool {
	from, next, before := slices.Clone(p.at), make([]float64, len(step)), p.loss
	for range 3 {
		if vec.AddTo(next, from, step); p.value(next) < before {
			return true
		}
		vec.ScaleTo(step, 0.25, step)
	}
	return false
}

// inverseCurvature inverts the Hessian of f at a minimum, found by differences of the gradient.
// A ridge keeps steps modest along directions in which f is flat.
func inverseCurvature(x []float64, f Objective) (*mat.Dense, error) {
	const step, ridge = 1e-4, 1e-5
	base, hessian := make([]float64, len(x)), mat.NewDense(len(x), len(x), nil)
	if _, err := f(base, x, 0); err != nil {
		return nil, err
	}
	for i := range x {
		moved, row := slices.Clone(x), hessian.RawRowView(i)
		moved[i] += step
		if _, err := f(row, moved, 0); err != nil {
			return nil, err
		}
		vec.SubTo(row, row, base)
		vec.ScaleTo(row, 1/step, row)
	}
	linalg.Symmetrise(hessian)
	linalg.AddDiagonal(hessian, ridge)
	var s linalg.Scratch
	root, err := linalg.NewCholesky(hessian, &s)
	if err == nil {
		root.Inverse(hessian, &s)
	}
	return hessian, err
}

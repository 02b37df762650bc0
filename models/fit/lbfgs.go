package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/covlab/covlab/internal/linalg"
)

// Minimum is where L-BFGS stopped.
type Minimum struct {
	Loss      float64
	Converged bool // false when it ran out of iterations
}

// LBFGS moves x to a local minimum of batch 0 of f, in at most the given iterations.
// It stops once the loss falls by less than tolerance, relatively, twice in a row.
func LBFGS(ctx context.Context, x []float64, f Objective, iterations int, tolerance float64) (Minimum, error) {
	e, err := newEvaluator(x, f)
	if err != nil {
		return Minimum{}, err
	}
	return e.minimise(ctx, slices.Clone(x), coordinates{}, iterations, tolerance, math.Sqrt(tolerance)/10)
}

// coordinates are a linear change of variables, z = scale^-1 U (x - origin). The zero value changes nothing.
type coordinates struct {
	origin []float64
	root   linalg.Cholesky
	scale  float64
}

func (c coordinates) point(z []float64) []float64 {
	if c.origin == nil {
		return z
	}
	x := slices.Clone(z)
	c.root.Backward(x)
	return floats.AddScaledTo(x, c.origin, c.scale, x)
}

// gradient replaces one by x with that by z.
func (c coordinates) gradient(grad []float64) {
	if c.origin != nil {
		c.root.Forward(grad)
		floats.Scale(c.scale, grad)
	}
}

// minimise runs gonum's L-BFGS from z. It also stops once no entry of the gradient by z is above flat.
func (e *evaluator) minimise(ctx context.Context, z []float64, c coordinates, iterations int, tolerance, flat float64) (Minimum, error) {
	if len(z) == 0 {
		return Minimum{Loss: e.best, Converged: true}, nil
	}
	problem := optimize.Problem{
		Func: func(z []float64) float64 { return e.value(c.point(z)) },
		Grad: func(grad, z []float64) {
			e.value(c.point(z))
			copy(grad, e.grad)
			c.gradient(grad)
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, errors.Join(ctx.Err(), e.panicked) },
	}
	limits := optimize.Settings{
		MajorIterations:   iterations + 1, // the start counts as one
		FuncEvaluations:   20 * (iterations + 1),
		GradientThreshold: flat,
		Converger:         &optimize.FunctionConverge{Absolute: tolerance, Relative: tolerance, Iterations: 2},
	}
	// Minimize's other errors are line searches that found nothing lower: the best point stands.
	found, _ := optimize.Minimize(problem, z, &limits, &optimize.LBFGS{})
	if err := errors.Join(ctx.Err(), e.panicked); err != nil {
		return Minimum{}, err
	}
	limited := found.Status == optimize.IterationLimit || found.Status == optimize.FunctionEvaluationLimit
	return Minimum{Loss: e.best, Converged: !limited}, nil
}

// evaluator evaluates an objective once at each point, and keeps the best point seen.
type evaluator struct {
	f             Objective
	at, grad      []float64
	loss, best    float64
	bestX         []float64
	err, panicked error
}

// newEvaluator evaluates the start, and will leave the best point in x.
func newEvaluator(x []float64, f Objective) (*evaluator, error) {
	e := &evaluator{f: f, grad: make([]float64, len(x)), best: math.Inf(1), bestX: x}
	if math.IsInf(e.value(slices.Clone(x)), 1) {
		return nil, fmt.Errorf("no loss at the starting values: %w", e.err)
	}
	return e, nil
}

// value is +Inf wherever there is no finite loss and gradient: a NaN could pass for convergence.
func (e *evaluator) value(x []float64) (loss float64) {
	if e.at != nil && slices.Equal(x, e.at) {
		return e.loss
	}
	// The optimiser calls from its own goroutine, where a panic would end the process.
	defer func() {
		if cause := recover(); cause != nil {
			e.panicked = fmt.Errorf("panic: %v", cause)
			e.err, e.loss, loss = e.panicked, math.Inf(1), math.Inf(1)
		}
	}()
	e.at = append(e.at[:0], x...)
	e.loss, e.err = e.f(e.grad, x, 0)
	if size := e.loss + floats.Norm(e.grad, 1); e.err == nil && (math.IsNaN(size) || math.IsInf(size, 0)) {
		e.err = errors.New("the loss is not finite")
	}
	if e.err != nil {
		e.loss = math.Inf(1)
	}
	if e.loss < e.best {
		e.best = e.loss
		copy(e.bestX, x)
	}
	return e.loss
}

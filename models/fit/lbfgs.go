package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// Minimum is where L-BFGS stopped.
type Minimum struct {
	Loss      float64
	Converged bool // false when it ran out of iterations
}

// LBFGS moves x to a local minimum of batch 0 of f, in at most the given iterations.
// It stops once the loss falls by less than tolerance, relatively, twice in a row.
func LBFGS(ctx context.Context, x []float64, f Objective, iterations int, tolerance float64) (Minimum, error) {
	p := &probe{f: f, grad: make([]float64, len(x)), best: math.Inf(1), bestX: x}
	start := slices.Clone(x)
	if math.IsInf(p.value(start), 1) {
		return Minimum{}, fmt.Errorf("no loss at the starting values: %w", p.err)
	}
	if len(x) == 0 {
		return Minimum{Loss: p.best, Converged: true}, nil
	}
	problem := optimize.Problem{
		Func: p.value,
		Grad: func(grad, at []float64) {
			p.value(at)
			copy(grad, p.grad)
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, errors.Join(ctx.Err(), p.panicked) },
	}
	limits := optimize.Settings{
		MajorIterations:   iterations + 1, // the start counts as one
		FuncEvaluations:   20 * (iterations + 1),
		GradientThreshold: math.Sqrt(tolerance) / 10,
		Converger:         &optimize.FunctionConverge{Absolute: tolerance, Relative: tolerance, Iterations: 2},
	}
	// Minimize's other errors are line searches that found nothing lower: the best point stands.
	found, _ := optimize.Minimize(problem, start, &limits, &optimize.LBFGS{})
	if err := errors.Join(ctx.Err(), p.panicked); err != nil {
		return Minimum{}, err
	}
	limited := found.Status == optimize.IterationLimit || found.Status == optimize.FunctionEvaluationLimit
	return Minimum{Loss: p.best, Converged: !limited}, nil
}

// probe evaluates an objective once at each point, and keeps the best point seen.
type probe struct {
	f             Objective
	at, grad      []float64
	loss, best    float64
	bestX         []float64
	err, panicked error
}

// value is +Inf wherever there is no finite loss and gradient: a NaN could pass for convergence.
func (p *probe) value(x []float64) (loss float64) {
	if p.at != nil && slices.Equal(x, p.at) {
		return p.loss
	}
	// The optimiser calls from its own goroutine, where a panic would end the process.
	defer func() {
		if cause := recover(); cause != nil {
			p.panicked = fmt.Errorf("panic: %v", cause)
			p.err, p.loss, loss = p.panicked, math.Inf(1), math.Inf(1)
		}
	}()
	p.at = append(p.at[:0], x...)
	p.loss, p.err = p.f(p.grad, x, 0)
	if size := p.loss + floats.Norm(p.grad, 1); p.err == nil && (math.IsNaN(size) || math.IsInf(size, 0)) {
		p.err = errors.New("the loss is not finite")
	}
	if p.err != nil {
		p.loss = math.Inf(1)
	}
	if p.loss < p.best {
		p.best = p.loss
		copy(p.bestX, x)
	}
	return p.loss
}

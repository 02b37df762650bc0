// Package fit minimises functions by SGD, Adam and L-BFGS. It knows nothing of Gaussian processes.
// SGD and Adam give the same bits on every CPU.
package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// Objective returns the loss of one batch at x, and sets grad to its gradient.
// An error means that the batch has no loss there.
type Objective func(grad, x []float64, batch int) (float64, error)

// ErrDiverged marks a descent that ran away.
var ErrDiverged = errors.New("diverged")

// Schedule says how far a descent goes.
type Schedule struct {
	Steps       int
	Rate        float64
	Decay       float64 // share of Rate that is lost, linearly, by the last step
	Limit       float64 // on a step; 0 for none
	LimitByNorm bool    // shrink the whole step, instead of clipping each element
}

// Trace is what a descent saw.
type Trace struct {
	Curve   []float64 // mean loss in each of min(100, Steps) equal stretches
	Skipped int       // batches that had no loss
}

const (
	stretches = 100
	// runaway is where exp(x) nears overflow; unbounded parameters start near 1.
	runaway = 500
	// patience is the number of batches in a row that may have no loss, or no gradient.
	patience = 50
)

// SGD moves x against the gradient of batch 0, 1, 2 and so on.
func SGD(ctx context.Context, x []float64, f Objective, s Schedule) (Trace, error) {
	return descend(ctx, x, f, s, func([]float64) {})
}

// Adam is SGD along m/(sqrt(v) + 1e-8), where m and v are the bias-corrected running means
// of the gradient and its square, with decay rates 0.9 and 0.999.
func Adam(ctx context.Context, x []float64, f Objective, s Schedule) (Trace, error) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	mean, square := make([]float64, len(x)), make([]float64, len(x))
	bias1, bias2 := 1.0, 1.0
	return descend(ctx, x, f, s, func(grad []float64) {
		bias1, bias2 = float64(bias1*beta1), float64(bias2*beta2)
		for i, g := range grad {
			mean[i] = math.FMA(beta1, mean[i], (1-beta1)*g)
			square[i] = math.FMA(beta2, square[i], (1-beta2)*g*g)
			grad[i] = mean[i] / (1 - bias1) / (math.Sqrt(square[i]/(1-bias2)) + epsilon)
		}
	})
}

// descend runs the loop that SGD and Adam share; direct turns a gradient into a direction, in place.
func descend(ctx context.Context, x []float64, f Objective, s Schedule, direct func(grad []float64)) (Trace, error) {
	var trace Trace
	grad, parts := make([]float64, len(x)), min(stretches, s.Steps)
	var sum float64
	var counted, idle int
	for step := range s.Steps {
		if err := ctx.Err(); err != nil {
			return trace, err
		}
		loss, err := f(grad, x, step)
		if err != nil || !slices.ContainsFunc(grad, func(g float64) bool { return g != 0 }) {
			idle++
		} else {
			idle = 0
		}
		if err != nil {
			trace.Skipped++
		} else {
			sum, counted = sum+loss, counted+1
			direct(grad)
			s.step(x, grad, step)
		}
		stuck := idle == patience || idle == s.Steps
		switch {
		case stuck && trace.Skipped == step+1:
			return trace, fmt.Errorf("no training batch has a loss: %w", err)
		case stuck && err != nil:
			return trace, fmt.Errorf("%w at step %d: %w", ErrDiverged, step+1, err)
		case stuck && idle <= step:
			return trace, fmt.Errorf("%w at step %d: the gradient has vanished", ErrDiverged, step+1)
		case math.IsNaN(sum) || math.IsInf(sum, 0):
			return trace, fmt.Errorf("%w at step %d: the loss is not finite", ErrDiverged, step+1)
		case slices.ContainsFunc(x, func(v float64) bool { return !(-runaway < v && v < runaway) }):
			return trace, fmt.Errorf("%w at step %d: a parameter has run away", ErrDiverged, step+1)
		}
		// A stretch in which every batch was skipped takes the mean of the next.
		for counted > 0 && len(trace.Curve) < (step+1)*parts/s.Steps {
			trace.Curve = append(trace.Curve, sum/float64(counted))
			if len(trace.Curve) == (step+1)*parts/s.Steps {
				sum, counted = 0, 0
			}
		}
	}
	return trace, nil
}

// step subtracts the limited step from x, and overwrites direction.
func (s Schedule) step(x, direction []float64, step int) {
	rate := s.Rate * (1 - s.Decay*float64(step)/float64(s.Steps))
	limit := math.Inf(1)
	if s.Limit > 0 && s.LimitByNorm {
		rate = min(rate, s.Limit/math.Sqrt(vec.Dot(direction, direction)))
	} else if s.Limit > 0 {
		limit = s.Limit
	}
	for i, d := range direction {
		x[i] -= min(max(float64(rate*d), -limit), limit)
	}
}

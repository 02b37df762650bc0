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
	Converged bool
	Stalled   bool // it found no lower point, though the loss still slopes; otherwise it converged or ran out of iterations
}

// LBFGS moves x to a local minimum of batch 0 of f, in at most the given iterations. See [Search].
func LBFGS(ctx context.Context, x []float64, f Objective, iterations int, tolerance float64) (Minimum, error) {
	s, err := NewSearch(x, f, tolerance)
	if err != nil {
		return Minimum{}, err
	}
	err = s.Advance(ctx, iterations)
	copy(x, s.X)
	return s.Minimum, err
}

// Search is gonum's L-BFGS on batch 0 of an objective, which can be paused after any iteration. It converges once
// the gradient is flat, or the loss twice in a row falls by less than a relative tolerance. A line search that fails
// is neither: the search goes on from the best point seen.
type Search struct {
	Minimum
	X          []float64 // the best point seen
	Iterations int       // so far

	f         Objective
	grad      []float64 // at X
	flat      float64   // the largest entry of a flat gradient
	at        optimize.Location
	method    *optimize.LinesearchMethod // nil when the next iteration starts afresh from X
	converger optimize.FunctionConverge
	restarted float64 // the loss after the latest failed line search
}

// NewSearch evaluates the start x, which it leaves alone.
func NewSearch(x []float64, f Objective, tolerance float64) (*Search, error) {
	s := &Search{
		Loss: math.Inf(1), X: slices.Clone(x), f: f, grad: make([]float64, len(x)), flat: math.Sqrt(tolerance) / 10,
		at:        optimize.Location{X: slices.Clone(x), Gradient: make([]float64, len(x))},
		converger: optimize.FunctionConverge{Absolute: tolerance, Relative: tolerance, Iterations: 2}, restarted: math.Inf(1),
	}
	if err := s.evaluate(); err != nil {
		return nil, fmt.Errorf("no loss at the starting values: %w", err)
	}
	return s, nil
}

// Ended reports whether more iterations would change nothing.
func (s *Search) Ended() bool { return s.Converged || s.Stalled }

// Advance takes at most so many more iterations. Its only error is the context's.
func (s *Search) Advance(ctx context.Context, iterations int) error {
	for ; iterations > 0 && !s.Ended() && ctx.Err() == nil; iterations-- {
		if s.method == nil {
			s.returnToBest()
			s.converger.Init(len(s.X))
			if s.Converged = s.settled(); s.Converged {
				break
			}
		}
		s.Iterations++
		if s.lineSearch(ctx) {
			s.Converged = s.settled()
		} else {
			s.goOn(ctx)
		}
	}
	return ctx.Err()
}

// evaluate fills in the present location. Its loss is +Inf wherever there is no finite loss and gradient,
// since a NaN could pass for convergence.
func (s *Search) evaluate() error {
	loss, err := s.f(s.at.Gradient, s.at.X, 0)
	if size := loss + floats.Norm(s.at.Gradient, 1); err == nil && (math.IsNaN(size) || math.IsInf(size, 0)) {
		err = errors.New("the loss is not finite")
	}
	if s.at.F = loss; err != nil {
		s.at.F = math.Inf(1)
	}
	if s.at.F < s.Loss {
		s.Loss = loss
		copy(s.X, s.at.X)
		copy(s.grad, s.at.Gradient)
	}
	return err
}

func (s *Search) returnToBest() {
	s.at.F = s.Loss
	copy(s.at.X, s.X)
	copy(s.at.Gradient, s.grad)
}

func (s *Search) settled() bool {
	return floats.Norm(s.at.Gradient, math.Inf(1)) < s.flat || s.converger.Converged(&s.at) != optimize.NotTerminated
}

// lineSearch takes one step of L-BFGS, and reports whether it found a point that meets the Wolfe conditions.
func (s *Search) lineSearch(ctx context.Context) bool {
	const memory, mostTrials = 15, 16
	var next optimize.Operation
	var err error
	if s.method == nil {
		s.method = &optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: memory}, Linesearcher: &optimize.Bisection{}}
		next, err = s.method.Init(&s.at)
	} else {
		next, err = s.method.Iterate(&s.at)
	}
	for trials := 0; err == nil && next != optimize.MajorIteration; next, err = s.method.Iterate(&s.at) {
		// Bisection asks for the gradient only at the point whose loss it has just seen.
		if next&optimize.FuncEvaluation == 0 {
			continue
		}
		if trials++; trials > mostTrials || ctx.Err() != nil {
			return false
		}
		_ = s.evaluate() // a point with no loss is one to step back from
	}
	return err == nil
}

// negligible is a fall in the loss, relative to 1 + its size, that is not worth going on for after a failed line search.
const negligible = 1e-6

// goOn follows a failed line search, which is due to rounding beside a minimum or to a region with no loss. It moves
// each coordinate on its own, since some may be free where others are blocked, and has L-BFGS forget its curvature.
func (s *Search) goOn(ctx context.Context) {
	const shrink, shortest = 4, 1e-3
	least := negligible * (1 + math.Abs(s.Loss))
	if s.Converged = s.bottomsOut(least); s.Converged {
		return
	}
	for i := range s.X {
		for step := 1.0; step > shortest && step*math.Abs(s.grad[i]) > least && ctx.Err() == nil; step /= shrink {
			before := s.Loss
			s.returnToBest()
			s.at.X[i] -= math.Copysign(step, s.grad[i])
			if s.evaluate() == nil && s.Loss < before {
				break
			}
		}
	}
	s.Stalled, s.restarted, s.method = s.restarted-s.Loss < least, s.Loss, nil
}

// bottomsOut reports whether steepest descent from the best point turns upwards before it gains so much.
func (s *Search) bottomsOut(gain float64) bool {
	s.returnToBest()
	downhill := floats.ScaleTo(make([]float64, len(s.X)), -1, s.grad)
	squared := floats.Dot(downhill, downhill)
	if squared < gain/10 {
		return true
	}
	floats.AddScaled(s.at.X, gain/squared, downhill)
	return s.evaluate() == nil && floats.Dot(s.at.Gradient, downhill) >= 0
}

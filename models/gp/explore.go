package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

// explorer looks for the best optimum of an exact likelihood. It draws nothing at random.
// Its thresholds are in units of the log-likelihood of all the values, and were chosen on made-up problems.
type explorer struct {
	model   *models.Model // moved by every evaluation
	factors []factor
	steps   int // the most iterations from one start

	solver    likelihood.Solver
	residuals []float64 // of the mean, by ordinary least squares
	objective fit.Objective

	searches []*fit.Search // the best first
}

func newExplorer(ctx context.Context, o Objective, m *models.Model, steps int) *explorer {
	e := &explorer{model: m, steps: steps, residuals: slices.Clone(o.Train.Value)}
	e.solver, _ = o.Solver.Fitting(m, o.Train)
	e.objective = o.onFree(ctx, m, o.wholeLoss(ctx, m, e.solver))
	if basis := m.Mean.Basis(o.Train.Points()); len(basis) > 0 {
		// Terms that the rows cannot tell apart leave the regression empty.
		regression, _ := linalg.NewRegression(linalg.Gram(append(basis, e.residuals)))
		regression.Subtract(e.residuals, basis)
	}
	var inert []bool
	if hasFlatAxis(o.Train) {
		inert = e.inert(ctx)
	}
	e.factors = factorsOf(m, o.context.Scales.Variance, inert)
	return e
}

// hasFlatAxis reports whether all the observations share a coordinate, as those of one series share their position.
func hasFlatAxis(o *data.Observations) bool {
	return slices.ContainsFunc(o.Points().Axes, func(axis []float64) bool { return slices.Min(axis) == slices.Max(axis) })
}

// inert marks the model's Values that the likelihood does not depend on, or returns nil if it has no gradient.
func (e *explorer) inert(ctx context.Context) (inert []bool) {
	grad := make([]float64, len(e.model.Values))
	if _, err := e.solver.Gradient(ctx, grad, e.residuals, nil); err != nil {
		return nil
	}
	for _, slope := range grad {
		inert = append(inert, slope == 0)
	}
	return inert
}

// start is a choice of the model's Values, with minus its log-likelihood.
type start struct {
	values []float64
	loss   float64
	levels []float64 // in the design
}

func byLoss(a, b start) int { return cmp.Compare(a.loss, b.loss) }

const (
	fewFactors = 3 // the most that the design covers well
	mostSeeds  = 8 // starts of the design that are followed
)

// explore follows the best starts of the design, and then jumps from the best optimum for as long as that gains.
func (e *explorer) explore(ctx context.Context) error {
	const mostRounds, leastGain = 3, 0.1
	usual := slices.Clone(e.model.Values)
	if len(e.factors) > fewFactors {
		_ = e.follow(ctx, usual) // another may do
	}
	for _, s := range e.seeds(ctx, usual) {
		if e.searches == nil || len(e.factors) > fewFactors || !e.slopesToBest(ctx, s) {
			_ = e.follow(ctx, s.values)
		}
	}
	if e.searches == nil {
		if err := e.followOrShorten(ctx, usual); err != nil {
			return err
		}
	}
	for range mostRounds {
		before := e.total(e.searches[0])
		for _, s := range append(e.jumps(ctx), e.idleParts(ctx)...) {
			_ = e.follow(ctx, s.values)
		}
		if e.total(e.searches[0]) > before-leastGain {
			break
		}
	}
	return ctx.Err()
}

// seeds screens the design, and returns the best of the starts that have no better one beside them.
func (e *explorer) seeds(ctx context.Context, usual []float64) (seeds []start) {
	if e.factors == nil {
		return nil
	}
	var starts []start
	for _, levels := range design(e.factors) {
		values := slices.Clone(usual)
		for k, f := range e.factors {
			f.set(values, levels[k])
		}
		starts = append(starts, start{values, e.screen(ctx, values), levels})
	}
	slices.SortStableFunc(starts, byLoss)
	for i, s := range starts {
		beaten := slices.ContainsFunc(starts[:i], func(better start) bool { return adjacent(e.factors, s.levels, better.levels) })
		if !beaten && !math.IsInf(s.loss, 1) {
			seeds = append(seeds, s)
		}
	}
	return seeds[:min(len(seeds), len(e.factors), mostSeeds)]
}

// slopesToBest reports whether the loss falls all along the way from a start to the best optimum, which it would then only find again.
func (e *explorer) slopesToBest(ctx context.Context, s start) bool {
	const stages = 4
	best, last := e.valuesOf(e.searches[0]), s.loss
	for stage := 1.0; stage < stages; stage++ {
		values := slices.Clone(best)
		for i, p := range e.model.Parameters {
			if !p.Held && p.Range == models.Period && !alike(p, s.values[i], best[i]) {
				return false
			} else if !p.Held && p.Range == models.Positive {
				values[i] = span{s.values[i], best[i]}.at(stage / stages)
			}
		}
		loss := e.screen(ctx, values)
		if loss > last {
			return false
		}
		last = loss
	}
	return true
}

// jumps moves one parameter at a time far from the best optimum, and returns the starts that lose little by it.
// They revive a part, an axis or a nugget that has faded to where it has no gradient.
func (e *explorer) jumps(ctx context.Context) (starts []start) {
	const most, margin = 4, 8
	if len(e.searches[0].X) > mostParameters {
		return nil
	}
	from := e.valuesOf(e.searches[0])
	for _, f := range e.factors {
		for k, i := range f.indexes {
			best := start{loss: e.total(e.searches[0]) + margin}
			if f.periods != nil {
				best.loss = math.Inf(1) // another period may need other lengths to show its worth
			}
			for _, value := range f.jumps(k, e.model.Parameters[i], from[i], len(e.factors) <= fewFactors) {
				values := slices.Clone(from)
				values[i] = value
				if loss := e.screen(ctx, values); loss < best.loss {
					best = start{values: values, loss: loss}
				}
			}
			if best.values != nil {
				starts = append(starts, best)
			}
		}
	}
	slices.SortStableFunc(starts, byLoss)
	return starts[:min(len(starts), most)]
}

// screen returns minus the log-likelihood, or +Inf, at a third of the cost of a gradient.
// Where it may, it first multiplies the variances and the nugget in values by their best common factor, y'C^-1 y / n.
func (e *explorer) screen(ctx context.Context, values []float64) float64 {
	m := e.model
	if ctx.Err() != nil {
		return math.Inf(1)
	}
	copy(m.Values, values)
	density, err := e.solver.LogDensity(ctx, e.residuals)
	if err != nil || !(density.Quad > 0) {
		return math.Inf(1)
	}
	if scalable(m) {
		n := float64(density.N)
		scale := density.Quad / n
		density.LogDet, density.Quad = density.LogDet+n*math.Log(scale), n
		for i, p := range m.Parameters {
			if p.Variance || i == len(m.Theta()) && !p.Held {
				values[i] = max(values[i]*scale, 2*p.Least)
			}
		}
	}
	return -density.LogDensity()
}

// follow runs L-BFGS from a start until it has nearly settled, nears the best optimum so far, or gains too slowly to pass that.
func (e *explorer) follow(ctx context.Context, values []float64) error {
	const recent, settled, patience = 3, 0.02, 10
	if ctx.Err() != nil {
		return ctx.Err()
	}
	copy(e.model.Values, values)
	s, err := fit.NewSearch(e.model.Free(), e.objective, lbfgsTolerance)
	if err != nil {
		return err
	}
	for losses := []float64{e.total(s)}; !s.Ended() && s.Iterations < e.steps; {
		if err := s.Advance(ctx, 1); err != nil {
			return err
		}
		losses = append(losses, e.total(s))
		if len(losses) <= recent {
			continue
		}
		gain, deficit := losses[len(losses)-1-recent]-e.total(s), 0.0
		if e.searches != nil {
			deficit = e.total(s) - e.total(e.searches[0])
		}
		if gain < settled || deficit > patience*gain || deficit > 0 && e.alike(s, e.searches[0]) {
			break
		}
	}
	e.searches = append(e.searches, s)
	slices.SortStableFunc(e.searches, func(a, b *fit.Search) int { return cmp.Compare(a.Loss, b.Loss) })
	return nil
}

// followOrShorten follows a start. While that has no likelihood, as when its matrix is singular, it halves the free lengths.
func (e *explorer) followOrShorten(ctx context.Context, values []float64) error {
	const mostHalvings = 10
	err := e.follow(ctx, values)
	for halvings := 0; err != nil && halvings < mostHalvings; halvings++ {
		for i, p := range e.model.Parameters {
			if !p.Held && p.Span[1] > 0 {
				values[i] /= 2
			}
		}
		err = e.follow(ctx, values)
	}
	return err
}

// finish takes the best search on to its end, and leaves the model there.
func (e *explorer) finish(ctx context.Context) (fit.Minimum, error) {
	s := e.searches[0]
	err := s.Advance(ctx, e.steps-s.Iterations)
	e.model.SetFree(s.X)
	return s.Minimum, err
}

// distinct returns the best searches that have come to different optima.
func (e *explorer) distinct(most int) (searches []*fit.Search) {
	for _, s := range e.searches {
		if len(searches) < most && !slices.ContainsFunc(searches, func(better *fit.Search) bool { return e.alike(s, better) }) {
			searches = append(searches, s)
		}
	}
	return searches
}

func (e *explorer) total(s *fit.Search) float64 { return s.Loss * float64(len(e.residuals)) }

func (e *explorer) valuesOf(s *fit.Search) []float64 {
	e.model.SetFree(s.X)
	return slices.Clone(e.model.Values)
}

// alike reports whether two searches agree on every factor.
func (e *explorer) alike(a, b *fit.Search) bool {
	first, second := e.valuesOf(a), e.valuesOf(b)
	for _, f := range e.factors {
		if slices.ContainsFunc(f.indexes, func(i int) bool { return !alike(e.model.Parameters[i], first[i], second[i]) }) {
			return false
		}
	}
	return true
}

package gp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

func init() {
	RegisterFitter("lbfgs", func() Fitter { return &lbfgs{Loss: DefaultLoss(), Steps: 200} })
}

// lbfgs is the fitter that finds a minimum of a fixed objective.
type lbfgs struct {
	Steps   int  `toml:"steps" min:"1" max:"100000000" help:"the most iterations from one start"`
	Batches *int `toml:"batches" min:"1" max:"100000" help:"training subsamples, the same in every iteration; by default up to 5,000 values are fitted whole, and more on 200"`
	Loss
}

// lbfgsTolerance is the relative fall in the loss below which L-BFGS stops.
const lbfgsTolerance = 1e-9

// Squared error takes more subsamples than the likelihood, since its own are small and noisy.
const likelihoodBatches, errorBatches = 200, 2000

// complete sets Batches where subsamples were asked for, by their size or by the objective. Otherwise it returns the keys
// that would ask for them if they were written out.
func (l *lbfgs) complete(given Keys) (unwritten []string) {
	switch {
	case l.Batches != nil:
	case l.Objective == "mse":
		l.Batches = new(errorBatches)
	case given["batch_points"] != nil || given["batch_window"] != nil:
		l.Batches = new(likelihoodBatches)
	default:
		return []string{"batch_points", "batch_window"}
	}
	return nil
}

func (*lbfgs) Traits() FitterTraits { return FitterTraits{} }

func (l *lbfgs) objective(p Problem) Objective {
	if l.Batches != nil {
		return Objective{Problem: p, Loss: l.Loss, Batches: *l.Batches}
	}
	return Objective{Problem: p, Loss: l.Loss, Batches: likelihoodBatches, Unbatched: p.Train.Len() <= likelihood.MaxDense}
}

func (l *lbfgs) Given(m *models.Model, p Problem) Settings { return l.objective(p).given(m) }

func (l *lbfgs) Check(m *models.Model, p Problem) error { return l.objective(p).check(m) }

func (l *lbfgs) Fit(ctx context.Context, p Problem) (*models.Model, Record, error) {
	o := l.objective(p)
	return o.Minimise(ctx, func(m *models.Model, attempt int) (Record, error) {
		var minimum fit.Minimum
		var err error
		last := o
		if o.explores(m) {
			last, minimum, err = l.fromBestStart(ctx, o, m, attempt)
		} else {
			minimum, err = l.fromUsualStart(ctx, o, m, attempt)
		}
		if err != nil {
			return Record{}, err
		}
		return l.record(last, m, minimum), nil
	})
}

// hasNetwork reports whether some of a model's estimated parameters are weights.
func hasNetwork(m *models.Model) bool { return slices.ContainsFunc(m.Parameters, isWeight) }

// explores reports whether a fit looks for the best of the optima.
func (o Objective) explores(m *models.Model) bool {
	return o.whole(m) && m.Traits.Definite && !hasNetwork(m)
}

// fromBestStart moves the model to the best optimum that it finds. A restart keeps to its own start.
// It returns the objective that it ended on.
func (l *lbfgs) fromBestStart(ctx context.Context, o Objective, m *models.Model, attempt int) (last Objective, minimum fit.Minimum, err error) {
	cheap, isSubset := o.subset(m)
	e := newExplorer(ctx, cheap, m, l.Steps)
	if attempt > 0 {
		e.factors = nil
	}
	if err := e.explore(ctx); err != nil {
		return o, minimum, err
	}
	if minimum, err = e.finish(ctx); err != nil || !isSubset {
		return o, minimum, err
	}
	if !o.approximate(m) {
		minimum, _, err = e.finishOnAll(ctx, o, lbfgsTolerance)
		return o, minimum, err
	}
	_, sampled, err := e.finishOnAll(ctx, o.onFewConditionals(m), sampleTolerance)
	if err != nil {
		return o, minimum, err
	}
	return l.finishLarge(ctx, o, m, sampled)
}

// fromUsualStart moves the model to a minimum. Scales that start too long can explain everything as noise,
// and find no way back, so then it also tries short ones.
func (l *lbfgs) fromUsualStart(ctx context.Context, o Objective, m *models.Model, attempt int) (fit.Minimum, error) {
	minimum, err := l.converge(ctx, o, m)
	if err != nil || !o.isNoise(m, minimum.Loss) {
		return minimum, err
	}
	short, err := startShort(o.Problem, attempt)
	if err != nil {
		return minimum, err
	}
	if lower, err := l.converge(ctx, o, short); err == nil && lower.Loss < minimum.Loss {
		*m, minimum = *short, lower
	}
	return minimum, nil
}

// record describes a fit that ended at a minimum.
func (l *lbfgs) record(o Objective, m *models.Model, minimum fit.Minimum) Record {
	r := Record{Steps: l.Steps}
	if o.whole(m) {
		_, note := o.Solver.Fitting(m, o.Train)
		if note != "" {
			r.Notes = []string{note}
		} else if m.Traits.Definite {
			r.LogLikelihood = new((penalty(make([]float64, len(m.Values)), m) - minimum.Loss) * float64(o.Train.Len()))
		}
	}
	r.noteConvergence(minimum, fmt.Sprintf("steps = %d", l.Steps))
	if o.isNoise(m, minimum.Loss) {
		r.Notes = append(r.Notes, "The fit is hardly better than independent noise: this kernel finds no pattern in the training data.")
	}
	return r
}

// noteConvergence records whether L-BFGS converged within a limit on its iterations, and if not why.
func (r *Record) noteConvergence(minimum fit.Minimum, limit string) {
	r.Converged = &minimum.Converged
	if minimum.Stalled {
		r.Notes = append(r.Notes, "L-BFGS had not converged when it could find no better point, as beside a singular matrix; a larger nugget may help.")
	} else if !minimum.Converged {
		r.Notes = append(r.Notes, fmt.Sprintf("L-BFGS had not converged after %s.", limit))
	}
}

// isNoise reports whether a loss for loglik is hardly below that of independent values with the data's variance.
func (o Objective) isNoise(m *models.Model, loss float64) bool {
	const margin = 0.05
	y := m.Residuals(o.Train).Value
	return o.Objective == "loglik" && loss > (math.Log(2*math.Pi*vec.Dot(y, y)/float64(len(y)))+1)/2-margin
}

// startShort is Start, with the free parameters where they would be if the data spanned only their own spacing.
func startShort(p Problem, attempt int) (*models.Model, error) {
	m, err := p.Start(attempt)
	if err != nil {
		return nil, err
	}
	p.context.Scales.Extent = p.context.Scales.Spacing
	short, err := p.Start(attempt)
	if err != nil {
		return nil, err
	}
	for i, parameter := range m.Parameters {
		if !parameter.Held {
			m.Values[i] = short.Values[i]
		}
	}
	return m, nil
}

// converge moves the model to a minimum.
func (l *lbfgs) converge(ctx context.Context, o Objective, m *models.Model) (fit.Minimum, error) {
	minimum, err := l.search(ctx, o, m)
	if err != nil || !o.approximate(m) {
		return minimum, err
	}
	return l.search(ctx, o, m) // the fitted lengths choose better neighbours than the starting ones
}

// search runs L-BFGS once.
func (l *lbfgs) search(ctx context.Context, o Objective, m *models.Model) (fit.Minimum, error) {
	f, _, err := o.Func(ctx, m)
	if err != nil {
		return fit.Minimum{}, err
	}
	x := m.Free()
	minimum, err := fit.LBFGS(ctx, x, f, l.Steps, lbfgsTolerance)
	m.SetFree(x)
	return minimum, err
}

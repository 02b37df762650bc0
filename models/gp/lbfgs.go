package gp

import (
	"context"
	"fmt"
	"math"

	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

func init() {
	RegisterFitter("lbfgs", func() Fitter { return &lbfgs{Loss: DefaultLoss(), Steps: 200} })
}

// lbfgs is the fitter that finds a minimum of a fixed objective.
type lbfgs struct {
	Steps   int `toml:"steps" min:"1" max:"100000000" help:"the most iterations"`
	Batches int `toml:"batches" min:"1" max:"100000" help:"training subsamples, the same in every iteration"`
	Loss
}

// lbfgsTolerance is the relative fall in the loss below which L-BFGS stops.
const lbfgsTolerance = 1e-9

// complete gives squared error more subsamples, since its own are small and noisy.
func (l *lbfgs) complete() {
	if l.Batches == 0 {
		l.Batches = map[string]int{"loglik": 200, "mse": 2000}[l.Objective]
	}
}

func (*lbfgs) Traits() FitterTraits { return FitterTraits{} }

func (l *lbfgs) objective(p Problem) Objective {
	return Objective{Problem: p, Loss: l.Loss, Batches: l.Batches}
}

func (l *lbfgs) Given(m *models.Model, p Problem) Settings { return l.objective(p).given(m) }

func (l *lbfgs) Check(m *models.Model, p Problem) error { return l.objective(p).check(m) }

func (l *lbfgs) Fit(ctx context.Context, p Problem) (*models.Model, Record, error) {
	o := l.objective(p)
	return o.Minimise(ctx, func(m *models.Model, attempt int) (Record, error) {
		record, loss, err := l.converge(ctx, o, m)
		if err != nil || !o.isNoise(m, loss) {
			return record, err
		}
		// Scales that start too long can explain everything as noise, and find no way back.
		short, err := startShort(p, attempt)
		if err != nil {
			return record, err
		}
		if again, lower, err := l.converge(ctx, o, short); err == nil && lower < loss {
			*m, record, loss = *short, again, lower
		}
		if o.isNoise(m, loss) {
			record.Notes = append(record.Notes, "The fit is hardly better than independent noise: this kernel finds no pattern in the training data.")
		}
		return record, nil
	})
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

// converge moves the model to a minimum, and returns the loss there.
func (l *lbfgs) converge(ctx context.Context, o Objective, m *models.Model) (Record, float64, error) {
	record, loss, err := l.search(ctx, o, m)
	if err == nil && o.approximate(m) {
		return l.search(ctx, o, m) // the fitted lengths choose better neighbours than the starting ones
	}
	return record, loss, err
}

// search runs L-BFGS once.
func (l *lbfgs) search(ctx context.Context, o Objective, m *models.Model) (Record, float64, error) {
	f, notes, err := o.Func(ctx, m)
	if err != nil {
		return Record{}, 0, err
	}
	x := m.Free()
	var minimum fit.Minimum
	if cheap := o.subsampled(ctx, m); cheap != nil {
		minimum, err = fit.WarmLBFGS(ctx, x, f, cheap, l.Steps, lbfgsTolerance)
	} else {
		minimum, err = fit.LBFGS(ctx, x, f, l.Steps, lbfgsTolerance)
	}
	m.SetFree(x)
	if !minimum.Converged {
		notes = append(notes, fmt.Sprintf("L-BFGS had not converged after steps = %d.", l.Steps))
	}
	return Record{Steps: l.Steps, Notes: notes}, minimum.Loss, err
}

// subsampled returns the objective on a random quarter of the rows, or nil if the data are small.
// Only a kernel with length scales has one, since thinner data can lead others to another minimum.
func (o Objective) subsampled(ctx context.Context, m *models.Model) fit.Objective {
	const fewestRows, thinning = 1000, 4
	_, hasLengths := m.Kernel.(models.Metric)
	if !hasLengths || !m.Traits.Definite || !o.whole(m) || o.approximate(m) || o.Train.Len() < fewestRows {
		return nil
	}
	rank := rng.New(0, rng.Training, 0).Perm(o.Train.Len())
	o.Train = o.Train.Filter(func(i int) bool { return rank[i]%thinning == 0 })
	f, _, _ := o.Func(ctx, m) // which fails only for subsamples
	return f
}

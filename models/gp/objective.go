package gp

import (
	"context"
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

// Objective is a model's loss on the training data: the squared error, or minus the log-likelihood by point.
type Objective struct {
	Problem
	Loss
	Batches    int  // subsamples in one evaluation
	Stochastic bool // each evaluation draws afresh
	Unbatched  bool // station data and dated series are fitted whole, as a plain regression always is
}

// sampling returns the settings of training subsamples.
func (o Objective) sampling() data.Sampling {
	sampling := o.Sampling
	if o.BatchWindow > 0 {
		sampling.Window = o.BatchWindow
	}
	return sampling
}

// whole reports whether the objective is the likelihood of all the training values, and not of subsamples.
func (o Objective) whole(m *models.Model) bool {
	switch {
	case o.Objective != "loglik" || o.Stochastic:
		return false
	case o.Train.Timed: // a table of the data's own covariances is singular on the whole of them
		return o.Unbatched && m.Traits.Definite && m.Traits.NewSites
	}
	return m.Traits.Definite || o.Train.Len() <= likelihood.MaxDense
}

// approximate reports whether that likelihood rests on neighbours, as the model's values choose them when Func is called.
func (o Objective) approximate(m *models.Model) bool {
	return o.whole(m) && o.Train.Len() > likelihood.MaxDense
}

// given returns the part of the problem's settings that the objective reads.
func (o Objective) given(m *models.Model) (s Settings) {
	if o.Objective == "mse" {
		return Settings{Sampling: o.Sampling}
	}
	if !o.whole(m) {
		s.Sampling.Window, s.Sampling.Starts = o.Sampling.Window, o.Sampling.Starts
	}
	if !m.Traits.Definite {
		s.Solver.EigenFloor = o.Solver.EigenFloor
	}
	if o.approximate(m) {
		s.Solver.Neighbours = o.Solver.Neighbours
	}
	return s
}

// check refuses sampling settings that the training period cannot meet.
func (o Objective) check(m *models.Model) error {
	if o.whole(m) {
		return nil
	}
	_, err := data.NewSampler(o.Train, o.sampling())
	return err
}

// loss returns that of a numbered batch, and sets grad to its gradient by the model's Values.
type loss func(grad []float64, batch int) (float64, error)

// Func returns the objective as a function of the model's free parameters, which it sets,
// and the sentences that a reader of the fit must see.
func (o Objective) Func(ctx context.Context, m *models.Model) (f fit.Objective, notes []string, err error) {
	var l loss
	if o.whole(m) {
		solver, note := o.Solver.Fitting(m, o.Train)
		l = o.wholeLoss(ctx, m, solver)
		if note != "" {
			notes = []string{note}
		}
	} else if l, err = o.subsampleLoss(ctx, m); err != nil {
		return nil, nil, err
	}
	return o.onFree(ctx, m, l), notes, nil
}

// onFree adds any penalty to a loss, and makes it a function of the model's free parameters.
func (o Objective) onFree(ctx context.Context, m *models.Model, l loss) fit.Objective {
	full := make([]float64, len(m.Values))
	meter, cost := work.MeterOf(ctx), o.evaluationCost(m)
	return func(grad, x []float64, batch int) (float64, error) {
		defer meter.Add(cost.Seconds)
		m.SetFree(x)
		value, err := l(full, batch)
		if err != nil {
			return 0, err
		}
		value += penalty(full, m)
		m.FreeGradient(grad, full)
		return value, nil
	}
}

// penalty returns that of the kernel's prior, if it has one, and adds its gradient by the model's Values to grad.
func penalty(grad []float64, m *models.Model) float64 {
	if prior, ok := m.Kernel.(models.Penalised); ok {
		return prior.Penalty(m.Split(grad).Kernel, m.Theta())
	}
	return 0
}

// wholeLoss takes the mean at its best for the present covariance.
func (o Objective) wholeLoss(ctx context.Context, m *models.Model, solver likelihood.Solver) loss {
	y, basis, n := m.Residuals(o.Train).Value, m.Mean.Basis(o.Train.Points()), float64(o.Train.Len())
	return func(grad []float64, _ int) (float64, error) {
		clear(grad)
		terms, err := solver.Gradient(ctx, grad, y, basis)
		if terms.NearSingular {
			return 0, linalg.ErrSingular // a fit that ended here would predict negative variances
		}
		vec.ScaleTo(grad, -1/n, grad)
		return -terms.LogDensity() / n, err
	}
}

// subsampleLoss holds the mean where it is. Subsample i of a batch has a random stream of its own.
func (o Objective) subsampleLoss(ctx context.Context, m *models.Model) (loss, error) {
	const stretches = 32
	sampler, err := data.NewSampler(o.Train, o.sampling())
	subsamples, size := likelihood.NewSubsamples(m, m.Residuals(o.Train), o.Solver.EigenFloor), len(m.Values)
	sum, squared := likelihood.NewSum(ctx, size+1, o.Batches, stretches), o.Objective == "mse" // a gradient, and then a loss
	return func(grad []float64, batch int) (float64, error) {
		total, err := sum.Of(ctx, func(sum []float64, i int, w *likelihood.Workspace) (err error) {
			var value float64
			w.Stream.Reset(o.Seed, rng.Training, batch*o.Batches+i)
			if squared {
				sampler.Split(&w.Draw, &w.Stream)
				value, err = subsamples.ErrorLoss(sum[:size], w)
			} else {
				sampler.Subset(&w.Draw, o.BatchPoints, &w.Stream)
				value, err = subsamples.DensityLoss(sum[:size], w)
			}
			sum[size] += value
			return err
		})
		vec.ScaleTo(total, 1/float64(o.Batches), total)
		copy(grad, total)
		return total[size], err
	}, err
}

// fixedSubsamples is how many training subsamples compare restarts, or set the scale.
const fixedSubsamples = 500

// value returns the model's loss on training subsamples that are the same for all its restarts, or +Inf when it has none.
func (o Objective) value(ctx context.Context, m *models.Model) float64 {
	if o.Stochastic {
		o.Batches = fixedSubsamples
	}
	f, _, err := o.Func(ctx, m.Clone())
	if err != nil {
		return math.Inf(1)
	}
	x := m.Free()
	value, err := f(make([]float64, len(x)), x, 0)
	if err != nil || !vec.Finite(value) {
		return math.Inf(1)
	}
	return value
}

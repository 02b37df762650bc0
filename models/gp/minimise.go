package gp

import (
	"context"
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
)

// Loss holds the settings that every fitter which minimises an [Objective] has. Embed it in a fitter's own.
type Loss struct {
	Objective   string `toml:"objective" oneof:"mse loglik" help:"what the fitter improves"`
	BatchPoints int    `toml:"batch_points" min:"2" max:"5000" help:"points in a training subsample for loglik"`
	BatchWindow int    `toml:"batch_window" min:"0" max:"1000000" help:"time steps in a training subsample; 0 for the sampling window"`
	Restarts    int    `toml:"restarts" min:"0" max:"1000" help:"further starts; the best on training data is kept"`
	Rescale     bool   `toml:"rescale" help:"after a fit on mse, estimate one factor for kernel plus nugget"`
}

// DefaultLoss returns the defaults of those settings.
func DefaultLoss() Loss { return Loss{Objective: "loglik", BatchPoints: 100, Rescale: true} }

// Minimise calls from with the model of each attempt, for it to move to a minimum or to replace. It keeps the attempt
// with the least loss on the same training data, and rescales it after a fit on squared error.
func (o Objective) Minimise(ctx context.Context, from func(m *models.Model, attempt int) (Record, error)) (*models.Model, Record, error) {
	var (
		best    *models.Model
		record  Record
		failure error
	)
	least := math.Inf(1)
	for attempt := 0; attempt <= o.Restarts && ctx.Err() == nil; attempt++ {
		m, err := o.Start(attempt)
		if err != nil {
			return nil, Record{}, err
		}
		if len(m.Free()) == 0 {
			return m, Record{Notes: []string{"Every parameter was given as a number, and so held: nothing was fitted."}}, nil
		}
		own, err := from(m, attempt)
		loss := math.Inf(1)
		if err == nil && o.Restarts > 0 {
			loss = o.value(ctx, m)
		}
		if attempt == 0 || loss < least {
			best, record, failure, least = m, own, err, loss
		}
	}
	record.Objective = o.Objective
	if ctx.Err() != nil {
		return nil, record, ctx.Err()
	}
	if failure == nil && o.Objective == "mse" && o.Rescale {
		failure = o.rescale(ctx, best, &record)
	}
	return best, record, failure
}

// rescale sets the model's Scale to the factor that maximises the likelihood of training subsamples,
// mean(y' K^-1 y / n). It leaves alone a model that is a covariance on under half of them.
func (o Objective) rescale(ctx context.Context, m *models.Model, record *Record) error {
	const stretches = 20
	sampler, err := data.NewSampler(o.Train, o.sampling())
	if err != nil {
		return err
	}
	subsamples := likelihood.NewSubsamples(m, m.Residuals(o.Train), 0)
	subsamples.Freeze(sampler.Window(), fixedSubsamples, o.BatchPoints)
	total, err := likelihood.NewSum(ctx, 2, fixedSubsamples, stretches).Of(ctx, func(sum []float64, i int, w *likelihood.Workspace) error {
		w.Stream.Reset(0, rng.Rescale, i)
		sampler.Subset(&w.Draw, o.BatchPoints, &w.Stream)
		if terms, err := subsamples.LogDensity(w); err == nil && vec.Finite(terms.Quad*terms.Quad) {
			sum[0], sum[1] = sum[0]+terms.Quad/float64(terms.N), sum[1]+1
		}
		return nil
	})
	if sum, count := total[0], total[1]; 2*count >= fixedSubsamples && sum > 0 {
		m.Scale *= sum / count
	} else {
		record.Notes = append(record.Notes, "The kernel was not rescaled, since it is not a covariance on the training subsamples.")
	}
	return err
}

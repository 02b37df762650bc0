package experiments

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
	"github.com/covlab/covlab/result"
)

// fitRecord is what the store holds for a fit.
type fitRecord struct {
	Diverged   string             `json:"diverged,omitempty"` // how, if it did
	Values     []float64          `json:"values,omitempty"`
	Scale      float64            `json:"scale"`
	Parameters map[string]float64 `json:"parameters,omitempty"`
	Objective  string             `json:"objective,omitempty"`
	Steps      int                `json:"steps,omitempty"`
	Curve      []float64          `json:"curve,omitempty"`
	Notes      []string           `json:"notes,omitempty"`
	Seconds    float64            `json:"seconds"`

	divergence error   // behind Diverged, while the fit is fresh
	loss       float64 // where L-BFGS ended
}

// describe copies the fit into the record of its run.
func (f fitRecord) describe(run *result.Run) {
	run.Objective, run.Steps, run.Curve, run.Parameters, run.Notes = f.Objective, f.Steps, f.Curve, f.Parameters, f.Notes
	run.Portable = f.Objective == "" || len(f.Curve) > 0
	if f.Diverged != "" {
		run.Status, run.Reason = result.Diverged, f.Diverged
		return
	}
	run.Values = map[string]float64{}
	if settled := f.Curve[len(f.Curve)/10:]; len(settled) > 0 {
		for _, loss := range settled {
			run.Values["train_loss"] += loss / float64(len(settled))
		}
	}
	if f.Scale != 1 {
		run.Values["scale"] = f.Scale
	}
}

// start builds the run's model at the starting values of one attempt, counted from 0.
func (r Run) start(c models.Context, attempt int) (*models.Model, error) {
	c.Random = rng.New(r.seed(), rng.Weights, attempt)
	model, err := models.New(r.Variant.Kernel.Builder, r.Variant.Training.Nugget, c)
	if err != nil || attempt == 0 || model.Traits.Random {
		return model, err
	}
	x, noise := model.Free(), rng.New(r.seed(), rng.Restart, attempt)
	for i := range x {
		x[i] += noise.Normal()
	}
	model.SetFree(x)
	return model, nil
}

// restore builds the run's model at stored values.
func (r Run) restore(c models.Context, values []float64, scale float64) (*models.Model, error) {
	model, err := r.start(c, 0)
	if err != nil {
		return nil, err
	}
	if len(values) != len(model.Values) {
		return nil, fmt.Errorf("%d values are stored, but the model has %d parameters", len(values), len(model.Values))
	}
	model.Values, model.Scale = values, scale
	return model, nil
}

// objective returns what the run's fitter lowers.
func (r Run) objective(model *models.Model, train *data.Observations) eval.Objective {
	t := r.Variant.Training
	o := eval.Objective{
		Model: model, Kind: t.Objective, Train: train, Sampling: r.Setup.Sampling, Settings: r.Setup.Eval,
		Points: t.BatchPoints, Batches: t.Batches, Stochastic: t.stochastic(), Seed: r.seed(),
	}
	if t.BatchWindow > 0 {
		o.Sampling.Window = t.BatchWindow
	}
	return o
}

// checkTraining refuses a fit that cannot start.
func (r Run) checkTraining(model *models.Model, train *data.Observations) error {
	switch r.Variant.Training.Fit {
	case "none":
		return nil
	case "wls":
		return eval.CheckWLS(model, train)
	}
	return r.objective(model, train).Check()
}

// fit trains the run's model on c.Train. Divergence is not an error: the record tells of it.
func (r Run) fit(ctx context.Context, c models.Context) (*models.Model, fitRecord, error) {
	began, t := time.Now(), r.Variant.Training
	model, record, err := r.bestAttempt(ctx, c)
	switch {
	case errors.Is(err, fit.ErrDiverged):
		record.divergence, record.Diverged, record.Seconds = err, err.Error(), time.Since(began).Seconds()
		return nil, record, nil
	case errors.Is(err, linalg.ErrNotDefinite), errors.Is(err, linalg.ErrSingular):
		return nil, record, fmt.Errorf("%w; a larger nugget may help", err)
	case err != nil:
		return nil, record, err
	}
	if record.Objective == "mse" && t.Rescale {
		found, err := r.objective(model, c.Train).Rescale(ctx)
		if err != nil {
			return nil, record, err
		}
		if !found {
			record.Notes = append(record.Notes, "The kernel was not rescaled, since it is not a covariance on the training subsamples.")
		}
	}
	record.Values, record.Scale, record.Parameters = model.Values, model.Scale, map[string]float64{}
	for i, p := range model.Parameters {
		if p.Name != "" {
			record.Parameters[p.Name] = model.Values[i]
		}
	}
	record.Seconds = time.Since(began).Seconds()
	return model, record, nil
}

// task returns what the run's protocols score.
func (j *job) task(model *models.Model) eval.Task {
	return eval.Task{
		Data: j.data.set, Sampling: j.Setup.Sampling, Settings: j.Setup.Eval, Model: model,
		Refit: func(ctx context.Context, train *data.Observations) (*models.Model, error) {
			return j.Fit(ctx, j.data.set, train)
		},
	}
}

// Fit trains the run's model on observations of a data set. If training
// diverges, the error wraps fit.ErrDiverged.
func (r Run) Fit(ctx context.Context, set *data.Set, train *data.Observations) (*models.Model, error) {
	model, record, err := r.fit(ctx, models.NewContext(set, train, nil))
	if record.Diverged != "" {
		return nil, fmt.Errorf("%s: training %w", r, record.divergence)
	}
	return model, err
}

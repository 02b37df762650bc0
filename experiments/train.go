package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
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
}

// describe copies the fit into the record of its run.
func (f fitRecord) describe(run *result.Run) {
	run.Objective, run.Steps, run.Curve, run.Parameters, run.Notes = f.Objective, f.Steps, f.Curve, f.Parameters, f.Notes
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
		record.Diverged, record.Seconds = err.Error(), time.Since(began).Seconds()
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

// bestAttempt fits from each start, and keeps the fit with the least loss on the same training subsamples.
func (r Run) bestAttempt(ctx context.Context, c models.Context) (*models.Model, fitRecord, error) {
	best, record, bestErr := r.attempt(ctx, c, 0)
	if t := r.Variant.Training; t.Restarts == 0 || record.Objective != t.Objective {
		return best, record, bestErr
	}
	judge := func(model *models.Model, err error) float64 {
		if err != nil {
			return math.Inf(1)
		}
		return r.objective(model, c.Train).Judge(ctx)
	}
	least := judge(best, bestErr)
	for attempt := 1; attempt <= r.Variant.Training.Restarts && ctx.Err() == nil; attempt++ {
		model, other, err := r.attempt(ctx, c, attempt)
		if loss := judge(model, err); loss < least {
			best, record, bestErr, least = model, other, nil, loss
		}
	}
	if ctx.Err() != nil {
		return nil, record, ctx.Err()
	}
	return best, record, bestErr
}

// lbfgsTolerance is the relative fall in the loss below which L-BFGS stops.
const lbfgsTolerance = 1e-9

// attempt fits from one start.
func (r Run) attempt(ctx context.Context, c models.Context, attempt int) (*models.Model, fitRecord, error) {
	t := r.Variant.Training
	model, err := r.start(c, attempt)
	if err != nil || t.Fit == "none" {
		return model, fitRecord{}, err
	}
	if t.Fit == "wls" {
		return model, fitRecord{Objective: "wls"}, eval.FitWLS(ctx, model, c.Train)
	}
	if len(model.Free()) == 0 {
		return model, fitRecord{Notes: []string{"Every parameter was given as a number, and so held: nothing was fitted."}}, nil
	}
	objective := r.objective(model, c.Train)
	record, err := t.lower(ctx, objective)
	if err == nil && objective.ByNeighbours() {
		record, err = t.lower(ctx, objective) // the fitted scales choose better neighbours than the starting ones
	}
	return model, record, err
}

// lower moves the objective's model towards a minimum.
func (t Training) lower(ctx context.Context, objective eval.Objective) (fitRecord, error) {
	f, notes, err := objective.Func(ctx)
	record, x := fitRecord{Objective: t.Objective, Steps: t.Steps, Notes: notes}, objective.Model.Free()
	if err != nil {
		return record, err
	}
	defer objective.Model.SetFree(x)
	if !t.stochastic() {
		guide, err := objective.Guide(ctx)
		if err != nil {
			return record, err
		}
		var minimum fit.Minimum
		if guide != nil {
			minimum, err = fit.Guided(ctx, x, f, guide, t.Steps, lbfgsTolerance)
		} else {
			minimum, err = fit.LBFGS(ctx, x, f, t.Steps, lbfgsTolerance)
		}
		if !minimum.Converged {
			record.Notes = append(record.Notes, fmt.Sprintf("L-BFGS had not converged after steps = %d.", t.Steps))
		}
		return record, err
	}
	descend := fit.SGD
	if t.Fit == "adam" {
		descend = fit.Adam
	}
	trace, err := descend(ctx, x, f, fit.Schedule{
		Steps: t.Steps, Rate: t.LearningRate, Decay: t.RateDecay, Limit: t.StepLimit, LimitByNorm: t.StepLimitBy == "norm",
	})
	if record.Curve = trace.Curve; trace.Skipped > 0 && err == nil {
		record.Notes = append(record.Notes, fmt.Sprintf("Training skipped %d steps whose matrix was singular.", trace.Skipped))
	}
	return record, err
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
		return nil, fmt.Errorf("%s: training %w%s", r, fit.ErrDiverged, record.Diverged[len(fit.ErrDiverged.Error()):])
	}
	return model, err
}

package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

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
	record, err := t.lower(ctx, r.objective(model, c.Train))
	if err != nil || t.Fit != "lbfgs" || t.Objective != "loglik" || !r.objective(model, c.Train).IsNoise(record.loss) {
		return model, record, err
	}
	// Scales that start too long can explain everything as noise, and find no way back.
	closer, err := r.startClose(c, attempt)
	if err != nil {
		return nil, record, err
	}
	if again, err := t.lower(ctx, r.objective(closer, c.Train)); err == nil && again.loss < record.loss {
		model, record = closer, again
	}
	if r.objective(model, c.Train).IsNoise(record.loss) {
		record.Notes = append(record.Notes, "The fit is hardly better than independent noise: this kernel finds no pattern in the training data.")
	}
	return model, record, ctx.Err()
}

// startClose is start, with the free parameters where they would be if the data spanned only their own spacing.
func (r Run) startClose(c models.Context, attempt int) (*models.Model, error) {
	model, err := r.start(c, attempt)
	c.Scales.Extent = c.Scales.Spacing
	narrow, narrowErr := r.start(c, attempt)
	if err := errors.Join(err, narrowErr); err != nil {
		return nil, err
	}
	for i, p := range model.Parameters {
		if !p.Held {
			model.Values[i] = narrow.Values[i]
		}
	}
	return model, nil
}

// lower moves the objective's model towards a minimum.
func (t Training) lower(ctx context.Context, objective eval.Objective) (fitRecord, error) {
	record, err := t.pass(ctx, objective)
	if err == nil && objective.ByNeighbours() {
		return t.pass(ctx, objective) // the fitted scales choose better neighbours than the starting ones
	}
	return record, err
}

// pass runs the fitter once.
func (t Training) pass(ctx context.Context, objective eval.Objective) (fitRecord, error) {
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
		if record.loss = minimum.Loss; !minimum.Converged {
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

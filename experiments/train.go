package experiments

import (
	"context"
	"errors"
	"time"

	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// fitRecord is what the store holds for a fit.
type fitRecord struct {
	gp.Record
	gp.Uncertainty
	Diverged   string             `json:"diverged,omitempty"` // how, if it did
	Values     []float64          `json:"values,omitempty"`
	Scale      float64            `json:"scale"`
	Parameters map[string]float64 `json:"parameters,omitempty"`
	Seconds    float64            `json:"seconds"`
}

// fitValues are the plain numbers that describe gives a run, for claims to name.
var fitValues = []string{"train_loss", "train_loglik", "converged", "scale"}

// describe copies the fit into the record of its run.
func (f fitRecord) describe(run *result.Run) {
	run.Objective, run.Steps, run.Curve, run.Parameters, run.Notes = f.Objective, f.Steps, f.Curve, f.Parameters, f.Notes
	if f.Diverged != "" {
		run.Status, run.Reason = result.Diverged, f.Diverged
		return
	}
	run.StandardErrors, run.Undetermined, run.Values = f.StandardErrors, f.Undetermined, map[string]float64{}
	if f.Converged != nil {
		run.Values["converged"] = map[bool]float64{true: 1}[*f.Converged]
	}
	if f.LogLikelihood != nil {
		run.Values["train_loglik"] = *f.LogLikelihood
	}
	if loss, ok := f.SettledLoss(); ok {
		run.Values["train_loss"] = loss
	}
	if f.Scale != 1 {
		run.Values["scale"] = f.Scale
	}
}

// Settings returns what the run's fit is given.
func (r Run) Settings() gp.Settings {
	return gp.Settings{Model: r.Variant.Keys(), Seed: r.Seed, Sampling: r.Setup.Sampling, Solver: r.Setup.Eval.Solver()}
}

// fit trains the run's model. Divergence is not an error: the record tells of it.
func (j *job) fit(ctx context.Context) (*gp.Fitted, fitRecord, error) {
	began := time.Now()
	fitted, err := gp.Fit(ctx, j.set.Train, j.settings)
	record := fitRecord{Seconds: time.Since(began).Seconds()}
	if diverged, ok := errors.AsType[*gp.DivergedError](err); ok {
		record.Record, record.Diverged = diverged.Record, diverged.Error()
		return nil, record, nil
	} else if err != nil {
		return nil, record, err
	}
	m := fitted.Model
	record.Record, record.Values, record.Scale, record.Parameters = fitted.Record, m.Values, m.Scale, m.Named()
	record.Uncertainty, err = fitted.Uncertainty(ctx)
	record.Seconds = time.Since(began).Seconds()
	return fitted, record, err
}

// restore returns the model of a stored fit.
func (j *job) restore(f fitRecord) (*gp.Fitted, error) {
	return gp.Restore(j.set.Train, j.settings, f.Values, f.Scale)
}

// Package gp fits Gaussian processes and predicts with them. It is the library's front door:
//
//	observations, err := data.FromRows(x, y)
//	fitted, err := gp.Fit(ctx, observations, gp.Settings{Model: gp.Keys{"kernel": "matern"}})
//	estimates, err := fitted.Predict(ctx, at)
package gp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/once"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

// Fitted is a model with the observations that it was fitted to. It serves many goroutines at once.
type Fitted struct {
	Model  *models.Model
	Train  *data.Observations // prepared
	Solver likelihood.Policy
	Record

	posterior once.Value[*Posterior] // given Train
}

// Record says how a fit went.
type Record struct {
	Objective string    `json:"objective,omitempty"` // what was minimised; empty if nothing was fitted
	Steps     int       `json:"steps,omitempty"`     // as planned
	Curve     []float64 `json:"curve,omitempty"`     // of a descent: the mean loss in equal stretches of its steps
	Notes     []string  `json:"notes,omitempty"`     // sentences that a reader must see

	Converged     *bool    `json:"converged,omitempty"`      // nil for a fitter that takes a fixed number of steps
	LogLikelihood *float64 `json:"log_likelihood,omitempty"` // of all the training values, where the fit maximised it exactly
}

// SettledLoss returns the mean loss of a descent after the first tenth of its steps, and reports whether there was one.
func (r Record) SettledLoss() (mean float64, ok bool) {
	settled := r.Curve[len(r.Curve)/10:]
	for _, loss := range settled {
		mean += loss / float64(len(settled))
	}
	return mean, len(settled) > 0
}

// DivergedError is that of a fit that ran away. It wraps [fit.ErrDiverged].
type DivergedError struct {
	Record // as far as the fit came
	cause  error
}

func (e *DivergedError) Error() string { return e.cause.Error() }

func (e *DivergedError) Unwrap() error { return e.cause }

// Fit fits a model to observations. Those in their own units are first prepared as an experiment's are by default;
// [data.Observations.Prepare] gives other choices.
func Fit(ctx context.Context, observations *data.Observations, settings Settings) (*Fitted, error) {
	p, err := newProblem(observations, settings)
	if err != nil {
		return nil, err
	}
	if _, err := p.check(); err != nil {
		return nil, err
	}
	model, record, err := p.spec.Fitter.Fit(ctx, p)
	switch {
	case errors.Is(err, fit.ErrDiverged):
		return nil, &DivergedError{record, err}
	case errors.Is(err, linalg.ErrNotDefinite), errors.Is(err, linalg.ErrSingular):
		return nil, fmt.Errorf("%w; a larger nugget may help", err)
	case err != nil:
		return nil, err
	}
	fitted := &Fitted{Model: model, Train: p.Train, Solver: p.Solver, Record: record}
	return fitted, fitted.estimateMean(ctx)
}

// Start refuses whatever Fit would refuse before any work, and returns the model at its starting values.
func Start(observations *data.Observations, settings Settings) (*Fitted, error) {
	p, err := newProblem(observations, settings)
	if err != nil {
		return nil, err
	}
	model, err := p.check()
	return &Fitted{Model: model, Train: p.Train, Solver: p.Solver}, err
}

// Restore returns the model that Fit gave, from its Values and its Scale.
func Restore(observations *data.Observations, settings Settings, values []float64, scale float64) (*Fitted, error) {
	f, err := Start(observations, settings)
	if err != nil {
		return nil, err
	}
	if len(values) != len(f.Model.Values) {
		return nil, fmt.Errorf("%d values are stored, but the model has %d parameters", len(values), len(f.Model.Values))
	}
	f.Model.Values, f.Model.Scale = slices.Clone(values), scale
	return f, nil
}

// WithSolver returns the same fit, to predict under another policy. The model keeps its own choice of solver.
func (f *Fitted) WithSolver(solver likelihood.Policy) *Fitted {
	solver.Choice = f.Solver.Choice
	if solver == f.Solver {
		return f
	}
	return &Fitted{Model: f.Model, Train: f.Train, Solver: solver, Record: f.Record}
}

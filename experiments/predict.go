package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/shell"
	"github.com/covlab/covlab/models/fit"
	"github.com/covlab/covlab/models/gp"
)

// Joint samples take memory quadratic in the points.
const maxSamples, maxSampledPoints = 10000, 5000

// Question is what is asked of a model.
type Question struct {
	At      string // path of the table of points
	Of      gp.Quantity
	Samples int
	Seed    *int64 // of the fit and the samples; nil for the experiment's first
}

// Query is a question that has been checked against a model and its data.
type Query struct {
	Question
	Run    Run
	Data   *data.Set
	Places *data.Places

	fitted *gp.Fitted // nil until it is fitted
	seed   int64
}

// Query readies a question for the named model, which will be fitted to all the data, whatever the split.
// The name may be empty if there is one model.
func (e *Experiment) Query(name string, q Question) (*Query, error) {
	run, err := e.onlyRun(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.file.Path, err)
	}
	seed := e.Seeds[0]
	if q.Seed != nil {
		seed = *q.Seed
	}
	if run.Variant.random() {
		run.Seed = &seed
	}
	set, err := data.Load(run.Setup.Source, e.Dir, run.Setup.Preparation.Unsplit())
	if err != nil {
		return nil, err
	}
	_, err = gp.Start(set.Train, run.Settings())
	if err != nil {
		return nil, fmt.Errorf("%s: model %q: %w", e.file.Path, run.Variant.Name, err)
	}
	query := &Query{Question: q, Run: run, Data: set, seed: seed}
	return query, query.check()
}

// Query readies a question for the model as it was fitted. It is conditioned on all the data, the test part included.
func (s *Saved) Query(q Question) (*Query, error) {
	query := &Query{Question: q, Run: s.Run, Data: s.Data, fitted: s.Fitted, seed: 1}
	if q.Seed != nil {
		query.seed = *q.Seed
	}
	return query, query.check()
}

// onlyRun finds the one setup and variant that a model's name stands for.
func (e *Experiment) onlyRun(name string) (Run, error) {
	names := e.modelNames()
	switch {
	case name == "" && len(names) > 1:
		return Run{}, fmt.Errorf("choose a model with --model, of %q", names)
	case name == "":
		name = names[0]
	case !slices.Contains(names, name):
		return Run{}, fmt.Errorf("unknown model %q%s", name, settings.Suggest(name, names))
	}
	variants := slices.DeleteFunc(slices.Clone(e.Variants), func(v *Variant) bool { return v.Name != name })
	run := Run{Setup: e.Setups[0].forModel(variants[0]), Variant: variants[0]}
	if run.Variant.IsOutside() {
		return run, fmt.Errorf("model %q is a file of predictions or a program, and has no kernel to predict with", name)
	}
	if len(e.Setups) == 1 && len(variants) == 1 {
		return run, nil
	}
	var choices []string
	for _, s := range run.Setup.Swept {
		choices = append(choices, "--set", s.Key+"="+s.Value)
	}
	for _, s := range run.Variant.Swept {
		choices = append(choices, "--set", "model."+name+"."+s.Key+"="+s.Value)
	}
	return run, fmt.Errorf("model %q is swept, so choose its settings, as in %s; or predict from one of the files in its results' models folder", name, shell.Join(choices...))
}

// check reads the points and refuses what the model cannot answer.
func (q *Query) check() (err error) {
	if q.Places, err = q.Data.ReadPoints(q.At); err != nil {
		return err
	}
	traits, samples := q.Run.Variant.Kernel.Traits(), q.Samples
	switch {
	case gp.Reaches(traits, q.Places.Points) != nil:
		return fmt.Errorf("model %q cannot predict at the new sites in %s: %w", q.Run.Variant.Name, q.At, gp.ErrNewSite)
	case samples < 0 || samples > maxSamples:
		return fmt.Errorf("--samples must be from 0 to %d, not %d", maxSamples, samples)
	case samples > 0 && !traits.Definite:
		return fmt.Errorf("--samples: %w, and no samples", gp.ErrNoCovariance)
	case samples > 0 && q.Places.Points.Len() > maxSampledPoints:
		return fmt.Errorf("--samples draws jointly at up to %d points, and %s has %d", maxSampledPoints, q.At, q.Places.Points.Len())
	}
	return nil
}

// Answer is a model's predictions in the data's own units. What a model cannot give is NaN.
type Answer struct {
	*Query
	Estimates []data.Estimate // one for each point
	Draws     [][]float64     // Draws[d][i] is joint sample d at point i
	Notes     []string        // sentences that a user must see

	posterior *gp.Posterior
}

// Answer fits the model if need be, and predicts.
func (q *Query) Answer(ctx context.Context) (a *Answer, err error) {
	a = &Answer{Query: q, Notes: slices.Concat(q.Data.Warnings, q.Places.Warnings)}
	fitted := q.fitted
	if fitted == nil {
		fitted, err = gp.Fit(ctx, q.Data.Train, q.Run.Settings())
		if errors.Is(err, fit.ErrDiverged) {
			return nil, fmt.Errorf("%s: training %w", q.Run, err)
		} else if err != nil {
			return nil, q.explain(err)
		}
	}
	a.Notes = append(a.Notes, fitted.Notes...)
	if a.posterior, err = fitted.Given(ctx, q.Data.All, nil); err != nil {
		return nil, q.explain(err)
	}
	if a.Estimates, err = a.Predict(ctx, q.Places.Points); err != nil {
		return nil, err
	}
	a.Draws, err = a.Sample(ctx, q.Places.Points, q.Samples)
	return a, err
}

// Predict predicts at any points, and adds to the answer's notes.
func (a *Answer) Predict(ctx context.Context, at data.Points) ([]data.Estimate, error) {
	p, err := a.posterior.Prediction(ctx, at, a.Of)
	if err != nil {
		return nil, a.explain(err)
	}
	a.Notes = appendNew(a.Notes, p.Notes...)
	if p.SD == nil {
		a.Notes = appendNew(a.Notes, "Only means are given: "+p.NoSD+".")
	}
	return p.Estimates(), nil
}

// Sample draws so many joint samples at any points.
func (a *Answer) Sample(ctx context.Context, at data.Points, count int) ([][]float64, error) {
	if count == 0 {
		return nil, nil
	}
	return a.posterior.Draws(ctx, at, a.Of, count, a.seed)
}

// explain names the model in an error, and the stations that make its matrix singular.
func (q *Query) explain(err error) error {
	if shared := q.Data.SharedPosition(); shared != "" && errors.Is(err, linalg.ErrNotDefinite) {
		return fmt.Errorf("%s: %w (%s)", q.Run, err, shared)
	}
	return fmt.Errorf("%s: %w", q.Run, err)
}

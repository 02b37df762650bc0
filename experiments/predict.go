package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/shell"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// Joint samples take memory quadratic in the points.
const maxSamples, maxSampledPoints = 10000, 5000

// Question is what is asked of a model.
type Question struct {
	At      string // path of the table of points
	Of      gp.Quantity
	Samples int
	Seed    *int64 // of the fit and the samples; nil for the experiment's first
	Plot    bool
}

// Query is a question that has been checked against a model and its data.
type Query struct {
	question Question
	run      Run
	set      *data.Set
	model    *models.Model // nil until it is fitted
	places   *data.Places
	seed     int64
	drawing  drawing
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
	model, err := run.start(newPrepared(set).context, 0)
	if err == nil {
		err = run.checkTraining(model, set.Train)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: model %q: %w", e.file.Path, run.Variant.Name, err)
	}
	query := &Query{question: q, run: run, set: set, seed: seed}
	return query, query.check()
}

// Query readies a question for the model as it was fitted. It is conditioned on all the data, the test part included.
func (s *Saved) Query(q Question) (*Query, error) {
	query := &Query{question: q, run: s.Run, set: s.Data, model: s.Model, seed: 1}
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
	run := Run{Setup: e.Setups[0], Variant: variants[0]}
	if run.Variant.IsOutside() {
		return run, fmt.Errorf("model %q is a file of predictions, and has no kernel to predict with", name)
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
	if q.places, err = q.set.ReadPoints(q.question.At); err != nil {
		return err
	}
	traits, samples := q.run.Variant.Kernel.Traits(), q.question.Samples
	switch {
	case gp.Reaches(traits, q.places.Points) != nil:
		return fmt.Errorf("model %q cannot predict at the new sites in %s: %w", q.run.Variant.Name, q.question.At, gp.ErrNewSite)
	case samples < 0 || samples > maxSamples:
		return fmt.Errorf("--samples must be from 0 to %d, not %d", maxSamples, samples)
	case samples > 0 && !traits.Definite:
		return fmt.Errorf("--samples: %w, and no samples", gp.ErrNoCovariance)
	case samples > 0 && q.places.Points.Len() > maxSampledPoints:
		return fmt.Errorf("--samples draws jointly at up to %d points, and %s has %d", maxSampledPoints, q.question.At, q.places.Points.Len())
	case q.question.Plot:
		if q.drawing, err = q.chooseDrawing(); err != nil {
			return fmt.Errorf("--plot: %w", err)
		}
	}
	return nil
}

// Answer is a model's predictions in the data's own units. What a model cannot give is NaN.
type Answer struct {
	Places    *data.Places
	Estimates []data.Estimate // one for each point
	Samples   [][]float64     // Samples[d][i] is draw d at point i
	Plot      *result.Plot    // nil unless it was asked for
	Notes     []string        // sentences that a user must see
}

// Answer fits the model if need be, and predicts.
func (q *Query) Answer(ctx context.Context) (*Answer, error) {
	a, model := &Answer{Places: q.places, Notes: slices.Concat(q.set.Warnings, q.places.Warnings)}, q.model
	if model == nil {
		fitted, record, err := q.run.fit(ctx, newPrepared(q.set).context)
		if err != nil {
			return nil, q.explain(err)
		}
		if record.Diverged != "" {
			return nil, fmt.Errorf("%s: training %s", q.run, record.Diverged)
		}
		model, a.Notes = fitted, append(a.Notes, record.Notes...)
	}
	predictor, err := eval.NewPredictor(ctx, model, q.set.All, q.run.Setup.Eval.Neighbours)
	if err != nil {
		return nil, q.explain(err)
	}
	o := &oracle{Query: q, predictor: predictor}
	if a.Estimates, err = o.estimate(ctx, q.places.Points); err != nil {
		return nil, q.explain(err)
	}
	if a.Samples, err = o.sample(ctx, q.places.Points, q.question.Samples); err != nil {
		return nil, err
	}
	if q.drawing != nil {
		a.Plot, err = q.drawing(ctx, o)
	}
	a.Notes = append(a.Notes, o.notes...)
	return a, err
}

// explain names the model in an error, and the stations that make its matrix singular.
func (q *Query) explain(err error) error {
	if shared := q.set.SharedPosition(); shared != "" && errors.Is(err, linalg.ErrNotDefinite) {
		return fmt.Errorf("%s: %w (%s)", q.run, err, shared)
	}
	return fmt.Errorf("%s: %w", q.run, err)
}

// oracle is a conditioned model that answers in the data's own units.
type oracle struct {
	*Query
	predictor *eval.Predictor
	notes     []string
}

func (o *oracle) estimate(ctx context.Context, at data.Points) ([]data.Estimate, error) {
	p, err := o.predictor.Predict(ctx, at, o.question.Of)
	if err != nil {
		return nil, err
	}
	if o.notes = appendNew(o.notes, p.Notes...); p.SD == nil {
		o.notes = appendNew(o.notes, "Only means are given: "+p.NoSD+".")
		p.SD = slices.Repeat([]float64{math.NaN()}, at.Len())
	}
	estimates := make([]data.Estimate, at.Len())
	for i := range estimates {
		estimates[i] = o.set.Restore(at, i, p.Mean[i], p.SD[i])
	}
	return estimates, nil
}

// sample draws jointly at the points. In each draw a new site also gets a mean level
// of its own, the same at all times, as uncertain as estimate takes it to be.
func (o *oracle) sample(ctx context.Context, at data.Points, count int) ([][]float64, error) {
	if count == 0 {
		return nil, nil
	}
	draws, err := o.predictor.Sample(ctx, at, o.question.Of, count, o.seed)
	for d, draw := range draws {
		random, levels := rng.New(o.seed, rng.Samples, maxSamples+d), map[[2]float64]float64{}
		for i, value := range draw {
			if at.Timed && (at.Site == nil || at.Site[i] == data.NewSite) {
				site := [2]float64{at.Axes[0][i], at.Axes[1][i]}
				if _, drawn := levels[site]; !drawn {
					levels[site] = o.set.NewSiteSpread() * random.Normal()
				}
				value += levels[site]
			}
			draw[i] = o.set.Restore(at, i, value, math.NaN()).Mean
		}
	}
	return draws, err
}

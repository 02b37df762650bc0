package eval

import (
	"context"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

func init() {
	RegisterProtocol(Protocol{
		Name: "mse", Title: "Subsamples", Subsampled: true,
		NewScorer: func() Scorer { return new(SquaredError) },
		Metrics: []result.Metric{{
			Name: "mse", Meaning: "mean squared prediction error over subsamples", Direction: result.Lower,
			Unit: result.Unit{Scale: "prepared", Power: 2}, Least: new(0.0),
		}},
	})
}

// Splits holds the settings that decide a subsample's inputs and outputs.
type Splits struct {
	Windows
	Points  [2]int `toml:"sampling.points"`
	Overlap bool   `toml:"sampling.overlap"`
}

// Sampler draws such subsamples from observations.
func (s Splits) Sampler(o *data.Observations) (*data.Sampler, error) {
	return data.NewSampler(o, data.Sampling{Window: s.Window, Starts: s.Starts, Points: s.Points, Overlap: s.Overlap})
}

// SquaredError scores the prediction of a subsample's outputs from its inputs.
type SquaredError struct {
	Splits
	Subsamples int `toml:"eval.subsamples"`
}

func (e *SquaredError) Check(s Subject) error {
	_, err := e.Sampler(s.Data.Test)
	return err
}

func (e *SquaredError) Score(ctx context.Context, s Subject) (result.Findings, error) {
	score, notes, err := e.Of(ctx, s.Fitted.Model, s.Data.Test)
	return result.Findings{Scores: map[string]result.Score{"mse": score}, Notes: notes}, err
}

// Of returns a model's mean squared error on the observations, and a sentence on each size that was cut to fit them.
func (e *SquaredError) Of(ctx context.Context, m *models.Model, test *data.Observations) (result.Score, []string, error) {
	sampler, err := e.Sampler(test)
	if err != nil {
		return result.Score{}, nil, err
	}
	solver := likelihood.NewSubsamples(m, m.Residuals(test), 0)
	solver.Freeze(sampler.Window(), e.Subsamples, e.Points[0]+e.Points[1])
	scores, err := subsampling{
		sampler: sampler, timed: test.Timed, count: e.Subsamples, purpose: rng.ErrorSubsample, outputs: 1,
		score: func(outputs []float64, w *likelihood.Workspace) (err error) {
			sampler.Split(&w.Draw, &w.Stream)
			outputs[0], err = solver.SquaredError(w)
			return err
		},
	}.run(ctx)
	if err != nil {
		return result.Score{}, nil, err
	}
	return scores[0], sampler.SplitNotes(), nil
}

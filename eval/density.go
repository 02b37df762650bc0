package eval

import (
	"context"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/result"
)

func init() {
	concentrated := likelihoodMetric("loglik_concentrated", "mean concentrated log-likelihood of a subsample")
	concentrated.Secondary = true
	RegisterProtocol(Protocol{
		Name: "loglik", Title: "Subsamples", Subsampled: true,
		NewScorer: func() Scorer { return new(subsampleDensity) },
		Metrics:   []result.Metric{likelihoodMetric("loglik", "mean log density of a subsample"), concentrated},
		Values:    []string{"shifted", "shift"},
	})
}

func likelihoodMetric(name, meaning string) result.Metric {
	return result.Metric{Name: name, Meaning: meaning, Direction: result.Higher, Unit: result.Unit{Scale: "prepared"}, Likelihood: true}
}

// subsampleDensity scores the log density of subsamples.
type subsampleDensity struct {
	Windows
	Subsamples int     `toml:"eval.subsamples"`
	Points     int     `toml:"eval.likelihood_points"`
	EigenFloor float64 `toml:"eval.eigen_floor"`
}

func (d *subsampleDensity) sampler(o *data.Observations) (*data.Sampler, error) {
	return Splits{Windows: d.Windows, Points: [2]int{1, 1}}.Sampler(o)
}

func (d *subsampleDensity) Check(s Subject) error {
	_, err := d.sampler(s.Data.Test)
	return err
}

func (d *subsampleDensity) Score(ctx context.Context, s Subject) (result.Findings, error) {
	m, test := s.Fitted.Model, s.Data.Test
	sampler, err := d.sampler(test)
	if err != nil {
		return result.Findings{}, err
	}
	solver := likelihood.NewSubsamples(m, m.Residuals(test), d.EigenFloor)
	solver.Freeze(sampler.Window(), d.Subsamples, d.Points)
	scores, err := subsampling{
		sampler: sampler, timed: test.Timed, count: d.Subsamples, purpose: rng.LikelihoodSubsample, outputs: 4,
		score: func(outputs []float64, w *likelihood.Workspace) error {
			sampler.Subset(&w.Draw, d.Points, &w.Stream)
			terms, err := solver.LogDensity(w)
			outputs[0], outputs[1], outputs[2], outputs[3] = terms.LogDensity(), terms.Concentrated(), terms.Shift, 0
			if terms.Shift > 0 {
				outputs[3] = 1
			}
			return err
		},
	}.run(ctx)
	if err != nil {
		return result.Findings{}, err
	}
	full, concentrated, shift, shifted := scores[0], scores[1], scores[2].Value, scores[3].Value
	if shifted > 0 {
		full.Floor, concentrated.Floor = d.EigenFloor, d.EigenFloor
	}
	return result.Findings{
		Scores: map[string]result.Score{"loglik": full, "loglik_concentrated": concentrated},
		Values: map[string]float64{"shifted": shifted, "shift": shift},
		Notes:  sampler.SubsetNotes("eval.likelihood_points", d.Points),
	}, nil
}

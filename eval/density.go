package eval

import (
	"context"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

func init() {
	register(Protocol{
		Name: "loglik", Metrics: []string{"loglik", "loglik_concentrated"}, Extras: []string{"shifted", "shift"},
		Reads: append([]string{"eval.subsamples", "eval.likelihood_points", "eval.eigen_floor"}, samplingKeys...),
		Check: checkSampling, Score: scoreDensity,
	})
}

// densityLoss returns minus the log density of the workspace's draw, for each
// of its points, and adds the gradient of that to grad.
func densityLoss(grad []float64, m *models.Model, obs *data.Observations, floor float64, w *workspace) (float64, error) {
	obs.Gather(&w.points, w.draw.Index)
	n := w.points.Len()
	k := w.Matrix(n, n)
	pullback := m.CovariancePullback(k, w.points, &w.Scratch)
	var terms likelihood.Terms
	var err error
	if m.Traits.Definite {
		terms, err = likelihood.DefiniteGradient(k, w.values(obs), &w.Scratch)
	} else {
		terms, err = likelihood.ShiftedGradient(k, w.values(obs), floor, &w.Scratch)
	}
	if err != nil {
		return 0, err
	}
	rise := w.Zeros(len(grad))
	pullback(rise, k)
	vec.Axpy(grad, -1/float64(n), rise)
	return -terms.LogDensity() / float64(n), nil
}

// densities draws subsamples of a fixed model and gives the terms of their log densities.
type densities struct {
	obs     *data.Observations
	sampler *data.Sampler
	table   *gp.Table
	points  int
	floor   float64 // 0 when no subsample needs a shift
}

func newDensities(m *models.Model, obs *data.Observations, sampler *data.Sampler, points, count int, floor float64) densities {
	d := densities{obs: obs, sampler: sampler, points: points, floor: floor}
	d.table = gp.NewTable(m, obs, sampler.Window(), float64(count)*float64(points*points)/2)
	if m.Traits.Definite || floor > 0 && d.windowNeedsNoShift(m, count) {
		d.floor = 0
	}
	return d
}

// windowNeedsNoShift proves it for every subsample at once, where that is the cheaper way.
func (d densities) windowNeedsNoShift(m *models.Model, count int) bool {
	const largest = 2000
	n := d.obs.SiteCount() * d.sampler.Window()
	if ratio := float64(n) / float64(d.points); !d.obs.Timed || !m.Traits.Stationary || n > largest || ratio*ratio*ratio > float64(count) {
		return false
	}
	var s models.Scratch
	k := s.Matrix(n, n)
	m.Covariance(k, gp.Grid(d.obs, 0, d.sampler.Window()))
	return likelihood.NeedsNoShift(k, d.floor, &s)
}

func (d densities) next(w *workspace) (likelihood.Terms, error) {
	d.sampler.Subset(&w.draw, d.points, &w.stream)
	n := len(w.draw.Index)
	k := w.Matrix(n, n)
	d.table.Covariance(k, w.draw.Index, &w.selection)
	if d.floor == 0 {
		return likelihood.Definite(k, w.values(d.obs), &w.Scratch)
	}
	return likelihood.Shifted(k, w.values(d.obs), d.floor, &w.Scratch)
}

func scoreDensity(ctx context.Context, t Task) (result.Findings, error) {
	sampler, err := data.NewSampler(t.Data.Test, t.Sampling)
	if err != nil {
		return result.Findings{}, err
	}
	d := newDensities(t.Model, t.Data.Test, sampler, t.Settings.LikelihoodPoints, t.Settings.Subsamples, t.Settings.EigenFloor)
	scores, err := subsampling{
		sampler: sampler, timed: d.obs.Timed, count: t.Settings.Subsamples, seed: sharedSeed, purpose: rng.LikelihoodSubsample, outputs: 4,
		score: func(outputs []float64, w *workspace) error {
			terms, err := d.next(w)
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
		full.Floor, concentrated.Floor = d.floor, d.floor
	}
	return result.Findings{
		Scores: map[string]result.Score{"loglik": full, "loglik_concentrated": concentrated},
		Values: map[string]float64{"shifted": shifted, "shift": shift},
		Notes:  sampler.SubsetNotes("eval.likelihood_points", d.points),
	}, nil
}

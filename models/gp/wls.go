package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

const (
	wlsLastLag    = 3 // of the stage that takes the parameters which no declared stage names
	wlsIterations = 500
	wlsTolerance  = 1e-13
)

func init() { RegisterFitter("wls", func() Fitter { return new(wls) }) }

// wls is weighted least squares on sample correlations.
type wls struct{}

func (wls) Traits() FitterTraits { return FitterTraits{} }

func (wls) Given(*models.Model, Problem) Settings { return Settings{} }

func (wls) Check(m *models.Model, p Problem) error {
	switch {
	case !p.Train.Timed:
		return errors.New(`fit = "wls" matches correlations between stations, so it needs station data; use fit = "lbfgs"`)
	case !m.Traits.Stationary:
		return errors.New(`fit = "wls" needs a kernel that is stationary in time; use fit = "lbfgs"`)
	case len(wlsStations(p.Train)) == 0:
		return fmt.Errorf(`fit = "wls" needs stations with %d or more training values; use fit = "lbfgs"`, wlsLeastPairs)
	}
	return nil
}

func (wls) Fit(ctx context.Context, p Problem) (*models.Model, Record, error) {
	m, err := p.Start(0)
	if err != nil {
		return nil, Record{}, err
	}
	record := Record{Objective: "wls"}
	minimum, err := matchCorrelations(ctx, m, m.Residuals(p.Train))
	record.noteConvergence(minimum, fmt.Sprintf("%d iterations of a stage", wlsIterations))
	return m, record, err
}

// matchCorrelations moves a model's free values to the least sum of ((empirical - model) / (1 - model))^2 over
// the correlations between ordered pairs of stations. It follows the stages of a models.Staged kernel,
// and gives any other parameters one last stage, in which the mean variance is matched as well.
// It returns where the last stage ended, or the last that did not converge.
func matchCorrelations(ctx context.Context, m *models.Model, train *data.Observations) (fit.Minimum, error) {
	var stages []models.Stage
	if staged, ok := m.Kernel.(models.Staged); ok {
		stages = staged.Stages()
	}
	rest, lastLag := models.Stage{Lags: [2]int{0, wlsLastLag}}, wlsLastLag
	for _, p := range m.Parameters {
		if !slices.ContainsFunc(stages, func(s models.Stage) bool { return slices.Contains(s.Fit, p.Name) }) {
			rest.Fit = append(rest.Fit, p.Name)
		}
	}
	for _, stage := range stages {
		lastLag = max(lastLag, stage.Lags[1])
	}
	worst := fit.Minimum{Converged: true}
	sample, err := newCorrelations(train, lastLag)
	if err != nil {
		return worst, err
	}
	for i, stage := range slices.Concat(stages, []models.Stage{rest}) {
		minimum, err := (&wlsStage{Stage: stage, sample: sample, matchVariance: i == len(stages)}).fit(ctx, m)
		if err != nil {
			return worst, fmt.Errorf("weighted least squares, stage %d: %w", i+1, err)
		}
		if worst.Converged || !minimum.Converged {
			worst = minimum
		}
	}
	return worst, nil
}

type wlsStage struct {
	models.Stage
	sample        *correlations
	matchVariance bool // too, since correlations leave it open
	scratch       models.Scratch
}

func (w *wlsStage) fit(ctx context.Context, m *models.Model) (fit.Minimum, error) {
	trial := m.Clone()
	trial.Parameters = slices.Clone(m.Parameters)
	for i, p := range m.Parameters {
		trial.Parameters[i].Held = p.Held || !slices.Contains(w.Fit, p.Name)
		if slices.Contains(w.Without, p.Name) {
			trial.Values[i] = 0
		}
	}
	x, full := trial.Free(), make([]float64, len(m.Values))
	if len(x) == 0 {
		return fit.Minimum{Converged: true}, nil
	}
	minimum, err := fit.LBFGS(ctx, x, func(grad, x []float64, _ int) (float64, error) {
		trial.SetFree(x)
		clear(full)
		loss := w.loss(full, trial)
		trial.FreeGradient(grad, full)
		return loss, nil
	}, wlsIterations, wlsTolerance)
	trial.SetFree(x)
	for i, p := range trial.Parameters {
		if !p.Held {
			m.Values[i] = trial.Values[i]
		}
	}
	return minimum, err
}

// loss returns the stage's misfit, and adds its gradient by m.Values to grad.
func (w *wlsStage) loss(grad []float64, m *models.Model) float64 {
	s, n := &w.scratch, w.sample.stations
	s.Reset()
	width := n * (w.Lags[1] + 1)
	k := s.Matrix(n, width)
	pullback := m.CrossPullback(k, w.sample.points.Slice(0, n), w.sample.points.Slice(0, width), s)

	variances, inverseSD := s.Floats(n), s.Floats(width)
	for i := range n {
		variances[i] = math.FMA(m.Scale, m.Nugget(), k.At(i, i))
	}
	for j := range inverseSD {
		inverseSD[j] = 1 / math.Sqrt(variances[j%n])
	}
	weights := s.Matrix(n, width)
	weights.Zero()
	for i := range n {
		vec.MulTo(k.RawRowView(i), k.RawRowView(i), inverseSD)
		vec.ScaleTo(k.RawRowView(i), inverseSD[i], k.RawRowView(i))
	}
	misfit := w.sample.pairMisfit
	if w.Auto {
		misfit = w.sample.autoMisfit
	}
	loss := misfit(weights, k, w.Lags[0], w.Lags[1])

	// A correlation is k_ij / sqrt(variance_i variance_j), and the variances stand on the first diagonal.
	byLogVariance := s.Zeros(n)
	for i := range n {
		row := weights.RawRowView(i)
		for j, correlation := range k.RawRowView(i) {
			half := float64(row[j] * correlation / 2)
			byLogVariance[i] -= half
			byLogVariance[j%n] -= half
			row[j] *= inverseSD[i] * inverseSD[j]
		}
	}
	bySize := 0.0
	if w.matchVariance {
		total := vec.Sum(variances)
		excess := vec.Log(total / w.sample.totalVariance)
		loss, bySize = math.FMA(excess, excess, loss), 2*excess/total
	}
	for i := range n {
		weights.Set(i, i, byLogVariance[i]/variances[i]+bySize)
	}
	m.PullNugget(grad, weights)
	pullback(grad, weights)
	return loss
}

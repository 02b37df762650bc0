package eval

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

const exactMetric = "loglik_exact"

func init() {
	register(Protocol{
		Name: exactMetric, Metrics: []string{exactMetric}, Extras: []string{"least_shift", "best_shift"},
		Reads: []string{"eval.eigen_floor"}, Check: checkExact, Score: scoreExact,
	})
}

// maxPanelEntries limits stations^2 x steps. A kernel with long memory takes about 160 bytes for each.
const maxPanelEntries = 1 << 24

// panel is station data in which each site that has any value has one at every step from the first to the last.
type panel struct {
	*data.Observations
	sites []int32
	steps int
}

// panelOf says why the observations' matrix is not block Toeplitz, if it is not.
func panelOf(m *models.Model, obs *data.Observations) (panel, error) {
	if !obs.Timed {
		return panel{}, errors.New("they are scattered points")
	}
	p := panel{obs, obs.ObservedSites(), int(obs.Step[obs.Len()-1]-obs.Step[0]) + 1}
	switch sites := len(p.sites); {
	case sites*p.steps > obs.Len():
		return p, fmt.Errorf("they have gaps (%d of %d stations x %d steps are missing)", sites*p.steps-obs.Len(), sites, p.steps)
	case !m.Traits.Stationary:
		return p, errors.New("the kernel is not stationary in time")
	case sites*obs.Len() > maxPanelEntries:
		return p, fmt.Errorf("%d stations squared x %d steps is past the limit of %d for a panel", sites, p.steps, maxPanelEntries)
	}
	return p, nil
}

func checkExact(t Task) error {
	test := t.Data.Test
	if _, reason := panelOf(t.Model, test); reason != nil && test.Len() > MaxDense {
		return fmt.Errorf("%s has no exact method for these %d test values: a dense matrix takes at most %d, and %w; "+
			"ask for %s, an approximation, in eval.metrics", exactMetric, test.Len(), MaxDense, reason, vecchiaMetric)
	}
	return nil
}

func scoreExact(ctx context.Context, t Task) (result.Findings, error) {
	density, err := exactDensity(ctx, t.Model, t.Data.Test, t.Settings.EigenFloor)
	findings, err := totalFindings(exactMetric, density.Terms, err)
	if score, ok := findings.Scores[exactMetric]; ok && !t.Model.Traits.Definite {
		findings.Values = map[string]float64{"least_shift": density.Least, "best_shift": density.Shift}
		if density.Shift > 0 {
			score.Floor = t.Settings.EigenFloor
			findings.Scores[exactMetric] = score
			findings.Notes = []string{exactMetric + " of a kernel that is not a covariance is taken at best_shift: " +
				"one number, added to the whole diagonal and chosen on the scored data."}
		}
	}
	return findings, err
}

// totalFindings reports the log density of the whole test period. A matrix that has none leaves the score blank.
func totalFindings(metric string, terms likelihood.Terms, err error) (result.Findings, error) {
	switch {
	case errors.Is(err, linalg.ErrNotDefinite), errors.Is(err, likelihood.ErrInaccurate):
		return blankFindings([]string{metric}, err.Error()+"; a larger nugget may help"), nil
	case errors.Is(err, linalg.ErrNotFinite):
		return blankFindings([]string{metric}, err.Error()), nil
	case err != nil:
		return result.Findings{}, err
	case !vec.Finite(terms.LogDensity()):
		return blankFindings([]string{metric}, errNotFinite.Error()), nil
	}
	return result.Findings{Scores: map[string]result.Score{metric: {Value: terms.LogDensity()}}}, nil
}

// fewSteps is the length of panel up to which a dense matrix is the quicker.
const fewSteps = 16

func exactDensity(ctx context.Context, m *models.Model, obs *data.Observations, floor float64) (density likelihood.Repaired, err error) {
	small := obs.Len() <= MaxDense
	p, err := panelOf(m, obs)
	if err == nil && (!small || p.steps > fewSteps) {
		density, err = p.density(ctx, m, floor)
		if !errors.Is(err, likelihood.ErrInaccurate) && !errors.Is(err, linalg.ErrNotDefinite) {
			return density, err
		}
	}
	if !small {
		return density, err
	}
	return denseDensity(m, obs, floor) // which also copes with a matrix that is nearer to singular
}

func (p panel) density(ctx context.Context, m *models.Model, floor float64) (likelihood.Repaired, error) {
	matrix, err := likelihood.NewToeplitz(ctx, len(p.sites), p.steps, p.lags(m))
	if err != nil {
		return likelihood.Repaired{}, err
	}
	if !m.Traits.Definite {
		return matrix.BestShift(ctx, p.Value, floor)
	}
	terms, err := matrix.Definite(ctx, p.Value)
	return likelihood.Repaired{Terms: terms}, err
}

func denseDensity(m *models.Model, obs *data.Observations, floor float64) (likelihood.Repaired, error) {
	var s models.Scratch
	k := mat.NewDense(obs.Len(), obs.Len(), nil)
	m.Covariance(k, obs.Points())
	if !m.Traits.Definite {
		return likelihood.BestShift(k, obs.Value, floor, &s)
	}
	terms, err := likelihood.Definite(k, obs.Value, &s)
	return likelihood.Repaired{Terms: terms}, err
}

// lags gives the model's covariances by time lag, symmetrised and with the nugget as gp.Covariance has them.
// The later points stay at the panel's start, and the earlier ones move back.
func (p panel) lags(m *models.Model) likelihood.Lags {
	start := int(p.Step[0])
	earlier, later, back := p.Period(start, start+1).Points(), data.Points{}, new(models.Scratch)
	return func(dst *mat.Dense, first int) {
		rows, cols := dst.Dims()
		if later.Len() < cols {
			later = p.Period(start, start+cols/rows).Points()
		}
		vec.Fill(earlier.Axes[len(p.Sites)], float64(start-first))
		m.Cross(dst, earlier, later.Slice(0, cols))
		if !m.Traits.Definite {
			back.Reset()
			reversed, turned := back.Matrix(cols, rows), back.Matrix(rows, cols)
			m.Cross(reversed, later.Slice(0, cols), earlier)
			linalg.Transpose(turned, reversed)
			for i := range rows {
				row := dst.RawRowView(i)
				vec.AddTo(row, row, turned.RawRowView(i))
				vec.ScaleTo(row, 0.5, row)
			}
		}
		if first == 0 {
			linalg.AddDiagonal(dst, float64(m.Scale*m.Nugget()))
		}
	}
}

package diagnose

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

// A kernel that is not a covariance can end in one of two basins, as Horrell's network does.
// An inverted one is larger at basinLag time steps than at lag zero.
const (
	peaked, inverted = "peaked", "inverted"
	basinLag         = 10
)

var basinTag = result.Tag{Name: "basin", Values: []string{peaked, inverted}}

// hasBasin is false for a definite kernel, which can only be peaked, and where there is no time.
func hasBasin(m *models.Model, obs *data.Observations) bool { return obs.Timed && !m.Traits.Definite }

// basinOf is empty for a kernel that has none.
func basinOf(m *models.Model, obs *data.Observations) string {
	if !hasBasin(m, obs) {
		return ""
	}
	points := obs.PointsAt([]int32{obs.Site[0], obs.Site[0]}, []int32{obs.Step[0], obs.Step[0] + basinLag})
	if k := m.Matrix(points, points); k.At(0, 1) > k.At(0, 0) {
		return inverted
	}
	return peaked
}

func init() {
	eval.RegisterProtocol(eval.Protocol{
		Name: "variogram", Extends: "mse",
		NewScorer: func() eval.Scorer { return new(variogramReading) },
		Diagnoses: func(s eval.Subject) bool { return hasBasin(s.Fitted.Model, s.Data.Test) },
		Metrics: []result.Metric{{
			Name: "variogram_mse", Meaning: "mse of max(k) - k", Direction: result.Lower,
			Unit: result.Unit{Scale: "prepared", Power: 2}, Least: new(0.0), Secondary: true,
		}},
		Values: []string{"variogram_smallest_eigenvalue"},
	})
}

// variogramReading scores max(k) - k, which is a covariance if an inverted kernel k is a constant plus a variogram.
// It finds nothing for a peaked kernel, or where that one cannot be scored.
type variogramReading struct{ eval.SquaredError }

func (v *variogramReading) Score(ctx context.Context, s eval.Subject) (findings result.Findings, err error) {
	m, test := s.Fitted.Model, s.Data.Test
	points, err := probePoints(test, v.Splits)
	if err != nil || basinOf(m, test) != inverted {
		return findings, err
	}
	k, flipped := m.Matrix(points, points), m.Clone()
	entries := k.RawMatrix().Data
	top := slices.Max(entries)
	flipped.Kernel = complement{m.Kernel, top / m.Scale}
	score, _, err := v.Of(ctx, flipped, test)
	if err != nil {
		return findings, ctx.Err()
	}
	findings.Scores = map[string]result.Score{"variogram_mse": score}
	vec.AffineTo(entries, -1, entries, top)
	if smallest, ok := smallestEigenvalue(k, m.Noise()); ok {
		findings.Values = map[string]float64{"variogram_smallest_eigenvalue": smallest}
	}
	return findings, nil
}

// complement is the kernel top - k.
type complement struct {
	models.Kernel
	top float64
}

func (v complement) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *models.Scratch) models.Pullback {
	values := s.Matrix(dst.Dims())
	pullback := v.Kernel.Eval(values, theta, rows, cols, s)
	for i := range rows.Len() {
		vec.AffineTo(dst.RawRowView(i), -1, values.RawRowView(i), v.top)
	}
	return func(grad []float64, weights *mat.Dense) {
		weights.Scale(-1, weights)
		pullback(grad, weights)
	}
}

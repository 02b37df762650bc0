package eval

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

// readAsVariogram scores max(k) - k, which is a covariance if an inverted kernel k is a
// constant plus a variogram. It adds nothing where that kernel cannot be scored.
func readAsVariogram(ctx context.Context, t Task, sampler *data.Sampler, findings *result.Findings) {
	points := probePoints(t.Data.Test, sampler)
	flipped := t.Model.Clone()
	flipped.Kernel = variogram{t.Model.Kernel, mat.Max(crossOf(t.Model, points, points)) / t.Model.Scale}
	score, err := meanSquaredError(ctx, t, flipped, sampler)
	if err != nil {
		return
	}
	findings.Scores["variogram_mse"] = score
	if smallest, ok := smallestEigenvalue(flipped, points); ok {
		findings.Values = map[string]float64{"variogram_smallest_eigenvalue": smallest}
	}
}

// variogram is the kernel top - k.
type variogram struct {
	models.Kernel
	top float64
}

func (v variogram) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *models.Scratch) models.Pullback {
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

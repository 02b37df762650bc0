package eval

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

func init() {
	register(Protocol{
		Name: "mse", Metrics: []string{"mse"}, Extras: []string{"variogram_mse", "variogram_smallest_eigenvalue"},
		Reads: append([]string{"eval.subsamples"}, splitKeys...), Check: checkSampling, Score: scoreSquaredError,
	})
}

// squaredError returns mean((K_oi (K_ii + nugget I)^-1 y_i - y_o)^2). The rows of k and the
// entries of y are the inputs and then the outputs; the columns of k are the inputs.
// k is overwritten: with derive, by the loss's derivative by each entry.
func squaredError(k *mat.Dense, y []float64, m *models.Model, derive bool, s *models.Scratch) (float64, error) {
	all, inputs := k.Dims()
	square, cross := s.Rows(k, 0, inputs), s.Rows(k, inputs, all)
	linalg.AddDiagonal(square, float64(m.Scale*m.Nugget()))
	var lu linalg.LU
	var cholesky linalg.Cholesky
	var err error
	solve, solveTransposed := func(x []float64) { lu.Solve(x) }, func(x []float64) { lu.SolveTransposed(x) }
	if m.Traits.Definite {
		cholesky, err = linalg.NewCholesky(square, s)
		solve, solveTransposed = cholesky.Solve, cholesky.Solve
	} else {
		lu, err = linalg.NewLU(square, s)
	}
	if err != nil {
		return 0, err
	}
	alpha, left := y[:inputs], s.Floats(all)
	residual := left[inputs:]
	solve(alpha)
	linalg.MulVec(residual, cross, linalg.Plain, alpha)
	vec.SubTo(residual, residual, y[inputs:])
	outputs := float64(all - inputs)
	loss := vec.Dot(residual, residual) / outputs
	if derive {
		// With e = 2 residual/outputs, the weights are e alpha' on K_oi and -(K_ii'^-1 K_oi' e) alpha' on K_ii.
		beta := left[:inputs]
		vec.ScaleTo(residual, 2/outputs, residual)
		linalg.MulVec(beta, cross, linalg.Transposed, residual)
		solveTransposed(beta)
		vec.ScaleTo(beta, -1, beta)
		linalg.Outer(k, left, alpha)
	}
	return loss, nil
}

// errorLoss is squaredError on the workspace's draw, and adds its gradient to grad.
func errorLoss(grad []float64, m *models.Model, obs *data.Observations, w *workspace) (float64, error) {
	obs.Gather(&w.points, w.draw.Index)
	k := w.Matrix(w.points.Len(), w.draw.Inputs)
	pullback := m.CrossPullback(k, w.points, w.points.Slice(0, w.draw.Inputs), &w.Scratch)
	loss, err := squaredError(k, w.values(obs), m, true, &w.Scratch)
	if err == nil {
		m.PullNugget(grad, k)
		pullback(grad, k)
	}
	return loss, err
}

func scoreSquaredError(ctx context.Context, t Task) (result.Findings, error) {
	sampler, err := data.NewSampler(t.Data.Test, t.Sampling)
	if err != nil {
		return result.Findings{}, err
	}
	score, err := meanSquaredError(ctx, t, t.Model, sampler)
	if err != nil {
		return result.Findings{}, err
	}
	findings := result.Findings{Scores: map[string]result.Score{"mse": score}, Notes: sampler.SplitNotes()}
	if basinOf(t.Model, t.Data.Test) == inverted {
		readAsVariogram(ctx, t, sampler, &findings)
	}
	return findings, ctx.Err()
}

func meanSquaredError(ctx context.Context, t Task, m *models.Model, sampler *data.Sampler) (result.Score, error) {
	test, points := t.Data.Test, float64(t.Sampling.Points[0]+t.Sampling.Points[1])
	table := gp.NewTable(m, test, sampler.Window(), float64(t.Settings.Subsamples)*points*points/2)
	scores, err := subsampling{
		sampler: sampler, timed: test.Timed, count: t.Settings.Subsamples, seed: sharedSeed, purpose: rng.ErrorSubsample, outputs: 1,
		score: func(outputs []float64, w *workspace) (err error) {
			sampler.Split(&w.draw, &w.stream)
			k := w.Matrix(len(w.draw.Index), w.draw.Inputs)
			table.Cross(k, w.draw.Index, &w.selection)
			outputs[0], err = squaredError(k, w.values(test), m, false, &w.Scratch)
			return err
		},
	}.run(ctx)
	if err != nil {
		return result.Score{}, err
	}
	return scores[0], nil
}

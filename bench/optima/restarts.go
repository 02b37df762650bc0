package optima

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
	"github.com/covlab/covlab/models/gp"
)

// Fit is the default fit, with the work of its standard errors.
func (p Problem) Fit(ctx context.Context) (*gp.Fitted, error) {
	observations, err := data.FromRows(p.X, p.Y)
	if err != nil {
		return nil, err
	}
	fitted, err := gp.Fit(ctx, observations, gp.Settings{Model: p.Model})
	if err == nil {
		_, err = fitted.Uncertainty(ctx)
	}
	return fitted, err
}

// Restarts returns the best log-likelihood that L-BFGS reaches on the dense matrix from so many random starts.
// It shares nothing with the default fit's search.
func (p Problem) Restarts(ctx context.Context, count int) (float64, error) {
	observations, err := data.FromRows(p.X, p.Y)
	if err != nil {
		return 0, err
	}
	start, err := gp.Start(observations, gp.Settings{Model: p.Model})
	if err != nil {
		return 0, err
	}
	m, points, rows := start.Model, start.Train.Points(), float64(len(p.Y))
	solver, basis, byValues := likelihood.NewDense(m, points, 0), m.Mean.Basis(points), make([]float64, len(m.Values))
	loss := func(grad, x []float64, _ int) (float64, error) {
		m.SetFree(x)
		clear(byValues)
		terms, err := solver.Gradient(ctx, byValues, start.Train.Value, basis)
		m.FreeGradient(grad, byValues)
		for i := range grad {
			grad[i] /= -rows
		}
		return -terms.LogDensity() / rows, err
	}
	best := math.Inf(-1)
	for attempt := range count {
		p.draw(m, points, attempt)
		minimum, err := fit.LBFGS(ctx, m.Free(), loss, 200, 1e-9)
		if err == nil {
			best = max(best, -rows*minimum.Loss)
		}
	}
	return best, ctx.Err()
}

// draw gives the model random values, uniform in their logarithms. A random period seldom lies beside the right one,
// so every third attempt takes the true period.
func (p Problem) draw(m *models.Model, points data.Points, attempt int) {
	g, extent := generator{rand.New(rand.NewPCG(0, uint64(attempt)))}, slices.Max(points.Axes[0])-slices.Min(points.Axes[0])
	spacing := extent * math.Pow(float64(len(p.Y)), -1/float64(len(points.Axes)))
	for i, parameter := range m.Parameters {
		switch name := parameter.Name; {
		case parameter.Held:
		case name == "nugget":
			m.Values[i] = g.logUniform(1e-4, 1)
		case strings.HasSuffix(name, "variance"):
			m.Values[i] = g.logUniform(0.01, 10)
		case parameter.Range == models.Period && attempt%3 == 0:
			m.Values[i] = p.Period
		case parameter.Range == models.Period:
			m.Values[i] = g.logUniform(parameter.Least, parameter.Most)
		case name == "alpha" || m.Parameters[i+1].Range == models.Period: // a shape, with no units
			m.Values[i] = g.logUniform(0.3, 3)
		default:
			m.Values[i] = g.logUniform(spacing/3, 3*extent)
		}
	}
}

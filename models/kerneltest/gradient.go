package kerneltest

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// randomWeights returns the same weights at each call, since a pullback may overwrite them.
func randomWeights(rows, cols data.Points) *mat.Dense {
	weights, random := mat.NewDense(rows.Len(), cols.Len(), nil), rng.New(3, rng.Samples, 0)
	weights.Apply(func(_, _ int, _ float64) float64 { return random.Normal() }, weights)
	return weights
}

// weightedSum is the loss whose gradient a pullback gives.
func (c *Case) weightedSum(rows, cols data.Points) float64 {
	return floats.Dot(c.Matrix(rows, cols).RawMatrix().Data, randomWeights(rows, cols).RawMatrix().Data)
}

// ones is where a gradient starts, to show up a pullback that sets it and does not add to it.
func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// centralDifference returns the derivative of f at 0.
func centralDifference(f func(step float64) float64) float64 {
	const step = 1e-6
	return (f(step) - f(-step)) / (2 * step)
}

func compareDerivatives(got, want []float64, name func(i int) string) error {
	floor := 1e-8 * (1 + floats.Norm(want, 2))
	for i := range want {
		if !approx.Within(got[i], want[i], floor, 1e-6) {
			return fmt.Errorf("%s has the derivative %v, but differences give %v", name(i), got[i], want[i])
		}
	}
	return nil
}

// checkGradient covers the pullback and any penalty. The rows and columns share points, so zero lags are among them.
func (c *Case) checkGradient() error {
	points, parameters := c.Points(21), c.Kernel.Parameters()
	rows, cols := points.Slice(0, 13), points.Slice(4, 21)
	penalty := func(grad, theta []float64) float64 {
		if prior, ok := c.Kernel.(models.Penalised); ok {
			return prior.Penalty(grad, theta)
		}
		return 0
	}
	grad := ones(len(c.Theta))
	for i, p := range parameters {
		if !p.Held {
			grad[i] /= unit(p, c.Theta[i])
		}
	}
	c.Kernel.Eval(dirtyMatrix(rows, cols), c.Theta, rows, cols, dirtyScratch())(grad, randomWeights(rows, cols))
	penalty(grad, c.Theta)
	got, want := make([]float64, len(grad)), make([]float64, len(grad))
	for i, p := range parameters {
		if p.Held {
			continue
		}
		size := unit(p, c.Theta[i])
		got[i] = grad[i]*size - 1
		want[i] = centralDifference(func(step float64) float64 {
			moved := *c
			moved.Theta = slices.Clone(c.Theta)
			moved.Theta[i] += step * size
			return moved.weightedSum(rows, cols) + penalty(ones(len(grad)), moved.Theta)
		})
	}
	return compareDerivatives(got, want, func(i int) string { return fmt.Sprintf("parameter %d %q", i, parameters[i].Name) })
}

// checkPointGradient also wants EvalPoints to agree with Eval, and to give any one axis on its own.
func (c *Case) checkPointGradient() error {
	kernel, ok := c.Kernel.(models.Differentiable)
	if !ok {
		return nil
	}
	const m, n = 9, 11
	points := c.Points(m + n)
	rows, cols := points.Slice(0, m), points.Slice(m, m+n)
	plainGrad := ones(len(c.Theta))
	c.Kernel.Eval(dirtyMatrix(rows, cols), c.Theta, rows, cols, dirtyScratch())(plainGrad, randomWeights(rows, cols))
	spacing := models.ScalesOf(c.Train).Spacing
	for a, axis := range points.Axes {
		values, grad, byPoints := dirtyMatrix(rows, cols), ones(len(c.Theta)), make([][]float64, a+1)
		byPoints[a] = ones(m + n)
		kernel.EvalPoints(values, c.Theta, rows, cols, dirtyScratch())(grad, byPoints, randomWeights(rows, cols))
		if err := Equal(values, c.Matrix(rows, cols), 1e-12); err != nil {
			return fmt.Errorf("the values are %w", err)
		}
		for i, p := range c.Kernel.Parameters() {
			if !p.Held && !approx.Within(grad[i], plainGrad[i], 1e-12, 1e-9) {
				return fmt.Errorf("parameter %d has the derivative %v, but Eval gives %v", i, grad[i]-1, plainGrad[i]-1)
			}
		}
		got, want := make([]float64, m+n), make([]float64, m+n)
		for p, x := range axis {
			got[p] = (byPoints[a][p] - 1) * spacing[a]
			if repeated(points, p) && vec.Finite(got[p]) {
				got[p] = 0 // a rough kernel has no derivative at lag zero, so any finite one will do
				continue
			}
			want[p] = centralDifference(func(step float64) float64 {
				axis[p] = x + step*spacing[a]
				return c.weightedSum(rows, cols)
			})
			axis[p] = x
		}
		if err := compareDerivatives(got, want, func(p int) string { return fmt.Sprintf("axis %d of point %d", a, p) }); err != nil {
			return err
		}
	}
	return nil
}

// repeated reports whether another of the points lies at point p.
func repeated(points data.Points, p int) bool {
	for other := range points.Len() {
		if other != p && !slices.ContainsFunc(points.Axes, func(axis []float64) bool { return axis[other] != axis[p] }) {
			return true
		}
	}
	return false
}

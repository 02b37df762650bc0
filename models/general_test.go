package models_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/kerneltest"
)

// wantPlainFormula perturbs a kernel on rows with so many inputs, checks that it conforms, and compares it with a formula of two points.
func wantPlainFormula(t *testing.T, keys string, inputs int, formula func(c *kerneltest.Case, x, y []float64) float64) {
	t.Helper()
	train := kerneltest.Rows(scatter(rng.New(1, rng.Samples, 0), 30, inputs, 100).Axes, func(i int) float64 { return float64(i % 5) })
	c := mustBuild(t, keys, train).Perturbed(0.5, 1)
	if err := c.Check(); err != nil {
		t.Errorf("%s: %v", keys, err)
	}
	p := c.Points(20)
	coordinates, want := mat.NewDense(inputs, 20, slices.Concat(p.Axes...)), mat.NewDense(20, 20, nil)
	want.Apply(func(i, j int, _ float64) float64 {
		return formula(c, mat.Col(nil, i, coordinates), mat.Col(nil, j, coordinates))
	}, want)
	wantEqual(t, keys, c.Matrix(p, p), want, 1e-12)
}

func TestAdditiveMatchesASumOverSubsets(t *testing.T) {
	const inputs = 6
	for _, order := range []int{1, 3, 10} {
		orders := min(order, inputs)
		wantPlainFormula(t, fmt.Sprint(`kernel = "additive", order = `, order), inputs, func(c *kerneltest.Case, x, y []float64) (sum float64) {
			for subset := uint(1); subset < 1<<inputs; subset++ {
				n, r2 := bits.OnesCount(subset), 0.0
				for a, length := range c.Theta[orders:] {
					lag := (y[a] - x[a]) / length
					r2 += float64(subset>>a&1) * lag * lag
				}
				if n <= orders {
					sum += c.Theta[n-1] * math.Exp(-r2) / float64(combin.Binomial(inputs, n))
				}
			}
			return sum
		})
	}
}

func TestSpectralMixtureMatchesItsFormula(t *testing.T) {
	const keys = `kernel = "spectral-mixture", components = 2, variance = [2, 3], length_scale = [50, 60, 70, 80], frequency = [0.01, -0.02, 0, 0.3]`
	wantPlainFormula(t, keys, 2, func(_ *kerneltest.Case, x, y []float64) float64 {
		a, b := y[0]-x[0], y[1]-x[1]
		return 2*math.Exp(-a*a/2500-b*b/3600)*math.Cos(2*math.Pi*(0.01*a-0.02*b)) + 3*math.Exp(-a*a/4900-b*b/6400)*math.Cos(2*math.Pi*0.3*b)
	})
}

func TestDeepMatchesItsFormula(t *testing.T) {
	const inputs, features = 3, 2
	wantPlainFormula(t, `kernel = "deep", hidden = 4`, inputs, func(c *kerneltest.Case, x, y []float64) float64 {
		mapped := func(x []float64) []float64 {
			z := floats.DivTo(make([]float64, inputs), x, c.Theta[1:1+inputs])
			outputs := make([]float64, features)
			for unit := range slices.Chunk(c.Theta[1+inputs+features:], inputs+1+features) {
				argument := unit[inputs]
				for a, axis := range c.Train.Sites {
					mean, sd := stat.PopMeanStdDev(axis, nil)
					argument += unit[a] * (x[a] - mean) / sd
				}
				floats.AddScaled(outputs, math.Tanh(argument), unit[inputs+1:])
			}
			return append(z, outputs...)
		}
		z := math.Sqrt(3) * floats.Distance(mapped(x), mapped(y), 2)
		return c.Theta[0] * (1 + z) * math.Exp(-z)
	})
}

package gp_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
)

func noError(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func regressionModel(kernel map[string]any, nugget float64, dims int) *models.Model {
	m, err := gp.NewModel(kernel, nugget, dims)
	if err != nil {
		panic(err)
	}
	return m
}

func unitModel(kernel string, nugget float64, dims int) *models.Model {
	return regressionModel(map[string]any{"kernel": kernel, "variance": 1, "length_scale": 1}, nugget, dims)
}

func scatter(seed int64, n, dims int) data.Points {
	p := data.Points{Axes: make([][]float64, dims)}
	for a := range p.Axes {
		random := rng.New(seed, rng.Samples, a)
		for range n {
			p.Axes[a] = append(p.Axes[a], 2*random.Normal())
		}
	}
	return p
}

func byRows(rows [][]float64) data.Points {
	p := data.Points{Axes: make([][]float64, len(rows[0]))}
	for _, row := range rows {
		for a, x := range row {
			p.Axes[a] = append(p.Axes[a], x)
		}
	}
	return p
}

func TestPosteriorMatchesScikitLearn(t *testing.T) {
	text, err := os.ReadFile("../../testdata/posterior.json")
	noError(t, err)
	var tables struct{ Cases []map[string]any }
	var reference struct {
		Cases []struct {
			Kernel         string
			Nugget, Loglik float64
			PriorMean      float64 `json:"prior_mean"`
			X, At          [][]float64
			Y, Mean        []float64
			Covariance     [][]float64 `json:"covariance_with_nugget"`
		}
	}
	noError(t, errors.Join(json.Unmarshal(text, &tables), json.Unmarshal(text, &reference)))
	for k, c := range reference.Cases {
		t.Run(c.Kernel, func(t *testing.T) {
			for key := range strings.FieldsSeq("nugget loglik prior_mean x at y mean covariance_with_nugget") {
				delete(tables.Cases[k], key)
			}
			x, at := byRows(c.X), byRows(c.At)
			m := regressionModel(tables.Cases[k], c.Nugget, len(x.Axes))
			posterior, err := gp.Prior{Model: m, Mean: func([]float64) float64 { return c.PriorMean }}.Condition(t.Context(), x, c.Y)
			noError(t, err)
			for of, less := range map[gp.Quantity]float64{gp.Observed: 0, gp.Latent: c.Nugget} {
				jointMean, covariance, err := posterior.Joint(at, of)
				noError(t, err)
				mean, variance, err := posterior.Predict(t.Context(), at, of)
				noError(t, err)
				for i, row := range c.Covariance {
					got := mat.Row(nil, i, covariance)
					got[i] += less
					if !approx.Slices(got, row, 1e-9) || !approx.Abs(variance[i]+less, row[i], 1e-9) {
						t.Errorf("covariance row %d is %v with variance %v, want %v", i, got, variance[i]+less, row)
					}
				}
				if !approx.Slices(mean, c.Mean, 1e-9) || !approx.Slices(jointMean, c.Mean, 1e-9) {
					t.Errorf("means are %v and %v, want %v", mean, jointMean, c.Mean)
				}
			}
			a := mat.NewDense(x.Len(), x.Len(), nil)
			m.Covariance(a, x)
			floats.AddConst(-c.PriorMean, c.Y)
			terms, err := likelihood.Definite(a, c.Y, new(models.Scratch))
			if err != nil || !approx.Abs(terms.LogDensity(), c.Loglik, 1e-9) {
				t.Errorf("log likelihood is %v (%v), want %v", terms.LogDensity(), err, c.Loglik)
			}
		})
	}
}

func TestOneNoiseFreePointIsCertain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, x := unitModel("squared-exponential", 0, 2), scatter(rapid.Int64().Draw(t, "seed"), 1, 2)
		m.Scale = rapid.Float64Range(1e-6, 1e6).Draw(t, "scale")
		y := rapid.Float64Range(-100, 100).Draw(t, "y")
		posterior, err := gp.Prior{Model: m}.Condition(t.Context(), x, []float64{y})
		noError(t, err)
		mean, variance, err := posterior.Predict(t.Context(), x, gp.Observed)
		noError(t, err)
		draws, err := posterior.Sample(x, gp.Observed, 1, 1)
		noError(t, err)
		if !approx.Abs(mean[0], y, 1e-13) || variance[0] != 0 || draws[0][0] != mean[0] {
			t.Fatalf("mean %v, variance %v and sample %v at the datum %v", mean[0], variance[0], draws[0][0], y)
		}
	})
}

func TestNetworkPredictsAsItStands(t *testing.T) {
	m, x, at := regressionModel(map[string]any{"kernel": "neural"}, 0.01, 3), scatter(1, 9, 3), scatter(2, 4, 3)
	y := scatter(3, 9, 1).Axes[0]
	a, cross := mat.NewDense(9, 9, nil), mat.NewDense(4, 9, nil)
	m.Cross(a, x, x)
	m.Cross(cross, at, x)
	for i := range y {
		a.Set(i, i, a.At(i, i)+0.01)
	}
	var weights, want mat.VecDense
	noError(t, weights.SolveVec(a, mat.NewVecDense(9, y)))
	want.MulVec(cross, &weights)

	posterior, err := gp.Prior{Model: m}.Condition(t.Context(), x, y)
	noError(t, err)
	mean, variance, err := posterior.Predict(t.Context(), at, gp.Observed)
	if err != nil || variance != nil || !approx.Slices(mean, want.RawVector().Data, 1e-9) {
		t.Errorf("got %v with variance %v (%v), want %v alone", mean, variance, err, want.RawVector().Data)
	}
	if _, err := posterior.Sample(at, gp.Observed, 1, 1); !errors.Is(err, gp.ErrNoCovariance) {
		t.Errorf("sampling gave %v", err)
	}
}

// overcorrelated is 1 at lag zero and 2 elsewhere, which no covariance can be.
type overcorrelated struct{ models.Kernel }

func (overcorrelated) Eval(dst *mat.Dense, _ []float64, rows, cols data.Points, _ *models.Scratch) models.Pullback {
	dst.Apply(func(i, j int, _ float64) float64 { return 1 + min(1, math.Abs(rows.Axes[0][i]-cols.Axes[0][j])) }, dst)
	return nil
}

func TestPosteriorRefusals(t *testing.T) {
	honest, broken := unitModel("exponential", 0, 1), unitModel("exponential", 0, 1)
	broken.Kernel = overcorrelated{}
	for want, c := range map[string]struct {
		model    *models.Model
		x, y, at []float64
	}{
		"larger nugget":      {honest, []float64{1, 1}, []float64{1, 2}, []float64{0}},
		"2 points have 1":    {honest, []float64{1, 2}, []float64{1}, []float64{0}},
		"not finite":         {honest, []float64{1}, []float64{math.NaN()}, []float64{0}},
		"have 2 axes":        {honest, []float64{1}, []float64{1}, []float64{0, 0}},
		"too far below zero": {broken, []float64{1}, []float64{1}, []float64{0}},
	} {
		posterior, err := gp.Prior{Model: c.model}.Condition(t.Context(), data.Points{Axes: [][]float64{c.x}}, c.y)
		if err == nil {
			_, _, err = posterior.Predict(t.Context(), byRows([][]float64{c.at}), gp.Observed)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSamplesHaveTheirDistribution(t *testing.T) {
	const count = 20000
	prior := gp.Prior{Model: unitModel("squared-exponential", 0.3, 1), Mean: func(x []float64) float64 { return 2 * x[0] }}
	at := data.Points{Axes: [][]float64{{0, 0.4, 0.4, 1.5}}} // singular when latent
	for _, given := range []int{0, 3} {
		for _, of := range []gp.Quantity{gp.Observed, gp.Latent} {
			posterior, err := prior.Condition(t.Context(), scatter(1, given, 1), scatter(2, given, 1).Axes[0])
			noError(t, err)
			sample := posterior.Sample
			if given == 0 {
				sample = prior.Sample
			}
			draws, err := sample(at, of, count, 7)
			noError(t, err)
			mean, covariance, err := posterior.Joint(at, of)
			noError(t, err)
			values := byRows(draws).Axes
			for i := range values {
				for j := range values {
					if got := stat.Covariance(values[i], values[j], nil); !approx.Abs(got, covariance.At(i, j), 0.05) {
						t.Errorf("given %d, covariance (%d, %d) is %v, want %v", given, i, j, got, covariance.At(i, j))
					}
				}
				if got := stat.Mean(values[i], nil); !approx.Abs(got, mean[i], 0.03) {
					t.Errorf("given %d, mean %d is %v, want %v", given, i, got, mean[i])
				}
			}
		}
	}
}

func BenchmarkPosterior(b *testing.B) {
	prior, x, at := gp.Prior{Model: unitModel("matern", 0.05, 3)}, scatter(1, 2000, 3), scatter(2, 1000, 3)
	for b.Loop() {
		posterior, err := prior.Condition(b.Context(), x, x.Axes[0])
		noError(b, err)
		_, _, err = posterior.Predict(b.Context(), at, gp.Observed)
		noError(b, err)
	}
}

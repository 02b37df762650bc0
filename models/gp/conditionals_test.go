package gp

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models/fit"
)

func TestALargeFitFindsTheOptimumOfAllTheConditionals(t *testing.T) {
	const rows = 16_000
	random := rng.New(1, rng.Samples, 0)
	x, y, level := make([][]float64, rows), make([]float64, rows), 0.0
	for i := range x {
		level = 0.9*level + random.Normal()
		x[i], y[i] = []float64{float64(i)}, 10+level+random.Normal()*math.Exp(random.Normal()/2)
	}
	settings := Settings{Model: Keys{"kernel": "exponential", "neighbours": 4}}
	observations, err := data.FromRows(x, y)
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := Fit(t.Context(), observations, settings)
	if err != nil {
		t.Fatal(err)
	}
	problem, _ := newProblem(observations, settings)
	m := fitted.Model.Clone()
	all := Objective{Problem: problem, Loss: DefaultLoss()}.onAllConditionals()
	loss := all.value(t.Context(), m)
	f, _, _ := all.Func(t.Context(), m)
	best, err := fit.LBFGS(t.Context(), m.Free(), f, 100, 1e-10)
	if gain := (loss - best.Loss) * rows; err != nil || !(gain < 1.92) || strings.Contains(strings.Join(fitted.Notes, " "), "conditional densities") {
		t.Errorf("the log-likelihood could rise by %.3g; the notes are %q, and the error is %v", gain, fitted.Notes, err)
	}
}

// The field is rougher than the kernel, which 30 neighbours do not show: fitted on them alone, the intervals are far too narrow.
func TestALargeFitOfASmoothKernelIsCalibrated(t *testing.T) {
	const rows, targets, axes, waves, length, noise = likelihood.MaxDense + 1, 1000, 4, 300, 0.4, 0.02
	random := rng.New(1, rng.Samples, 0)
	x, y := make([][]float64, rows+targets), make([]float64, rows+targets)
	for i := range x {
		x[i], y[i] = []float64{random.Float64(), random.Float64(), random.Float64(), random.Float64()}, noise*random.Normal()
	}
	normals := func(n int) (z []float64) {
		for range n {
			z = append(z, random.Normal())
		}
		return z
	}
	for range waves { // the frequencies of a Matérn of smoothness 2.5 have Student's distribution with 5 degrees of freedom
		frequency, phase := normals(axes), 2*math.Pi*random.Float64()
		floats.Scale(math.Sqrt(5)/floats.Norm(normals(5), 2)/length, frequency)
		for i := range y {
			y[i] += math.Sqrt(2.0/waves) * math.Cos(floats.Dot(frequency, x[i])+phase)
		}
	}
	settings := Settings{Model: Keys{"kernel": "squared-exponential", "isotropic": true}}
	fitted := fixture.Must(Fit(t.Context(), fixture.Must(data.FromRows(x[:rows], y[:rows])), settings))
	covered := 0.0
	for i, e := range fixture.Must(fitted.Predict(t.Context(), x[rows:])) {
		if truth := y[rows+i]; e.Low <= truth && truth <= e.High {
			covered++
		}
	}
	if !approx.Abs(covered/targets, 0.95, 0.02) {
		t.Errorf("the 95%% intervals cover %v; the notes are %q", covered/targets, fitted.Notes)
	}
}

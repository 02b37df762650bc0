package gp

import (
	"math"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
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

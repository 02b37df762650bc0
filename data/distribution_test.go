package data

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covlab/covlab/internal/approx"
)

func TestScoringRulesMatchTheirDefinitions(t *testing.T) {
	const value, sd = 0.7, 1.9
	normal := distuv.Normal{Sigma: sd}
	want := quad.Fixed(func(x float64) float64 { return math.Pow(normal.CDF(x), 2) }, -30, value, 200, nil, 0) +
		quad.Fixed(func(x float64) float64 { return math.Pow(normal.Survival(x), 2) }, value, 30, 200, nil, 0)
	got := []float64{Normal(0, sd).CRPS(value), Normal(0, 0).CRPS(-value), Normal(0, sd).LogDensity(value), Z95}
	if !approx.Slices(got, []float64{want, value, normal.LogProb(value), distuv.UnitNormal.Quantile(0.975)}, 1e-12) {
		t.Errorf("got %v", got)
	}
}

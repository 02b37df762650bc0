package data

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestScoresAndMomentsMatchQuadrature(t *testing.T) {
	for _, d := range []Distribution{
		{2, 1.5, Transform{"none", 3, 1}}, {0.3, 1, Transform{"sqrt", 1, 0}}, {-0.5, 0.8, Transform{"sqrt", 2, 0}},
		{20, 1, Transform{"sqrt", 0.5, 4}}, {1, 0.5, Transform{"log", 2, 0.5}},
	} {
		name, normal := fmt.Sprint(d), distuv.Normal{Mu: d.mu, Sigma: d.sigma}
		low, high := d.mu-12*d.sigma, d.mu+12*d.sigma
		if d.transform.kind == "sqrt" {
			low = max(low, 0)
		}
		// Expectations are integrals over the transformed value. All below low stands for one value.
		expect := func(f func(y float64) float64) float64 {
			return normal.CDF(low)*f(d.transform.Inverse(low)) +
				quad.Fixed(func(z float64) float64 { return f(d.transform.Inverse(z)) * normal.Prob(z) }, low, high, 200, nil, 0)
		}
		e, mean := d.Estimate(), expect(func(y float64) float64 { return y })
		near(t, name+" mean", e.Mean, mean, 1e-9)
		near(t, name+" sd", e.SD, math.Sqrt(expect(func(y float64) float64 { return (y - mean) * (y - mean) })), 1e-9)
		if !(e.Low <= e.Mean && e.Mean <= e.High) {
			t.Errorf("%s: the mean lies outside its interval: %+v", name, e)
		}
		for _, z := range []float64{max(low, d.mu-d.sigma), d.mu + 2*d.sigma} {
			y, below := d.transform.Inverse(z), func(y float64) float64 { return normal.CDF(d.transform.Of(y)) }
			squared := func(from, to, step float64) float64 {
				return quad.Fixed(func(z float64) float64 {
					return math.Pow(normal.CDF(z)-step, 2) / d.transform.slope(d.transform.Inverse(z))
				}, from, to, 200, nil, 0)
			}
			near(t, name+" crps", d.CRPS(y), squared(low, z, 0)+squared(z, high, 1), 1e-8)
			density := (below(y+1e-5) - below(y-1e-5)) / 2e-5
			if d.transform.kind == "sqrt" && z == 0 {
				density = below(y)
			}
			near(t, name+" log density", d.LogDensity(y), math.Log(density), 1e-6)
		}
	}
}

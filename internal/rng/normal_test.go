package rng

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestNormalHasItsDistribution(t *testing.T) {
	const n = 50000
	s, draws := New(1, Samples, 0), make([]float64, n)
	for i := range draws {
		draws[i] = s.Normal()
	}
	slices.Sort(draws)
	for i, x := range draws {
		// Kolmogorov's bound at the 0.1% level.
		if gap := distuv.UnitNormal.CDF(x) - float64(i)/n; !(math.Abs(gap) < 1.95/math.Sqrt(n)) {
			t.Fatalf("the distribution is off by %v at %v", gap, x)
		}
	}
}

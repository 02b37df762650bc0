package linalg

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// forgetful returns a kernel's matrix on uneven times about a step apart, with the given variance.
func forgetful(n int, variance float64, correlation func(lag float64) float64) *mat.Dense {
	a := mat.NewDense(n, n, nil)
	time := func(i int) float64 { return float64(i) + 0.4*math.Sin(float64(i*i)) }
	a.Apply(func(i, j int, _ float64) float64 { return variance * correlation(math.Abs(time(i)-time(j))) }, a)
	AddDiagonal(a, variance/1000)
	return a
}

func TestLargeMatricesKeepToTheirBand(t *testing.T) {
	const n = large + panel/2 + 3
	for _, c := range []struct {
		name        string
		variance    float64
		correlation func(lag float64) float64
		mostBand    int
	}{
		{"independent", 1, func(lag float64) float64 { return max(0, 1-10*lag) }, 0},
		{"short, in large units", 1e30, func(lag float64) float64 { return math.Exp(-lag) }, 40},
		{"longer than a panel, in small units", 1e-30, func(lag float64) float64 { return math.Exp(-lag / 8) }, 320},
		{"with an inverse that reaches further", 1, func(lag float64) float64 { return math.Exp(-lag * lag / 20) }, 30},
		{"long", 1, func(lag float64) float64 { return 1 / (1 + lag*lag) }, n},
	} {
		a, s := forgetful(n, c.variance, c.correlation), soiled()
		factor, err := NewCholesky(upperOnly(a), s)
		if err != nil || factor.band > c.mostBand {
			t.Fatalf("%s: the band is %d (%v), want at most %d", c.name, factor.band, err, c.mostBand)
		}
		b := random(n, 30)
		x, first := mat.DenseCopyOf(b), mat.Col(nil, 0, b)
		factor.ForwardMatrix(x, s)
		factor.BackwardMatrix(x, s)
		expectProduct(t, c.name+": the solution", a, x, b)
		solved := slices.Clone(first)
		factor.Solve(solved)
		expectProduct(t, c.name+": Solve", a, column(solved), column(first))
		factor.Inverse(factor.U, s)
		x.Mul(factor.U, b)
		expectProduct(t, c.name+": Inverse", a, x, b)
	}
}

// A gradient sums the products of the inverse's entries with smooth weights, which cancel to a few digits.
func TestTheInverseOfASmoothKernelHasItsTrace(t *testing.T) {
	const n = 3 * panel
	for _, length := range []float64{10, 200} {
		a, s := forgetful(n, 1, func(lag float64) float64 { return math.Exp(-lag * lag / (length * length)) }), new(Scratch)
		AddDiagonal(a, 1e-9-1e-3)
		factor, err := NewCholesky(mat.DenseCopyOf(a), s)
		if err != nil {
			t.Fatal(err)
		}
		factor.Inverse(factor.U, s)
		a.MulElem(a, factor.U)
		if trace := mat.Sum(a); !(math.Abs(trace-n) < 1e-2) {
			t.Errorf("at a length of %v, the trace of A A^-1 is %v, want %d", length, trace, n)
		}
	}
}

func TestOneFarEntryWidensTheBand(t *testing.T) {
	const n = large + 1
	for entry, want := range map[float64]error{2: ErrNotDefinite, math.Inf(1): ErrNotFinite, math.NaN(): ErrNotFinite} {
		a := forgetful(n, 1, func(lag float64) float64 { return math.Exp(-lag) })
		a.Set(7, n-2, entry)
		if _, err := NewCholesky(a, new(Scratch)); !errors.Is(err, want) {
			t.Errorf("with an entry of %v: got %v, want %v", entry, err, want)
		}
	}
}

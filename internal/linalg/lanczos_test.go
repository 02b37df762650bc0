package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// withSpectrum returns a symmetric matrix with random eigenvectors.
func withSpectrum(n int, eigenvalue func(i int) float64) *mat.Dense {
	var qr mat.QR
	var q, a mat.Dense
	qr.Factorize(random(n, n))
	qr.QTo(&q)
	a.Apply(func(_, j int, x float64) float64 { return x * eigenvalue(j) }, &q)
	a.Mul(&a, q.T())
	return &a
}

func TestSmallestApartIsRightOrDeclines(t *testing.T) {
	decaying := func(i int) float64 { return 100 * math.Pow(-0.6, float64(i)) }
	paired := func(gap float64) func(int) float64 {
		return func(i int) float64 {
			if i == 2 {
				return decaying(1) - gap
			}
			return decaying(i)
		}
	}
	for _, c := range []struct {
		name       string
		eigenvalue func(i int) float64
		mustFind   bool
	}{
		{"decaying", decaying, true},
		{"a double one", paired(0), true},
		{"a pair 1e-10 apart", paired(1e-10), false},
		{"a pair 1e-7 apart", paired(1e-7), true},
		{"of rank one", func(i int) float64 { return float64(1 - min(i, 1)) }, true},
		{"zero", func(int) float64 { return 0 }, true},
		{"crowded at the end", func(i int) float64 { return 100 / math.Pow(float64(i+1), 4) }, false},
		{"even", func(i int) float64 { return float64(i) }, false},
	} {
		for _, n := range []int{48, 101, 150} {
			want := math.Inf(1)
			for i := range n {
				want = min(want, c.eigenvalue(i))
			}
			got, _, found := SmallestApart(upperOnly(withSpectrum(n, c.eigenvalue)), soiled())
			if found && !(math.Abs(got-want) <= 2e-12) || !found && c.mustFind {
				t.Errorf("%s, order %d: %v (found: %v), want %v", c.name, n, got, found, want)
			}
		}
	}
}

func TestSmallestApartDeclinesWhatIsNotFinite(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		a := symmetric(60, 0)
		a.Set(3, 40, bad)
		if got, _, found := SmallestApart(a, new(Scratch)); found {
			t.Errorf("with an entry of %v: %v", bad, got)
		}
	}
}

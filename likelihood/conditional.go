package likelihood

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// conditionalDensity returns the terms of the last value given the others, which is one
// factor of Vecchia's approximation. It overwrites the positive definite k.
func conditionalDensity(k *mat.Dense, y []float64, s *Scratch) (Terms, error) {
	_, factor, z, err := whiten(k, y, s)
	if err != nil {
		return Terms{}, err
	}
	return lastTerms(factor, z), nil
}

func lastTerms(factor linalg.Cholesky, z []float64) Terms {
	last := len(z) - 1
	return Terms{N: 1, LogDet: float64(2 * vec.Log(factor.U.At(last, last))), Quad: float64(z[last] * z[last])}
}

// conditionalGradient is conditionalDensity, and leaves the derivative in k as DefiniteGradient does. With w the last
// column of U^-1, e = w'y, and a the others' K^-1 y followed by a zero, that is (e (a w' + w a') + (e^2 - 1) w w')/2.
func conditionalGradient(k *mat.Dense, y []float64, s *Scratch) (Terms, error) {
	_, factor, a, err := whiten(k, y, s)
	if err != nil {
		return Terms{}, err
	}
	terms, last, w := lastTerms(factor, a), len(y)-1, lastColumnOfInverse(factor, s)
	e := a[last]
	a[last] = 0
	factor.Backward(a)
	vec.ScaleTo(a, e/2, a)
	vec.Axpy(a, math.FMA(e, e, -1)/4, w)
	left, right := s.Matrix(2, len(w)), s.Matrix(2, len(w))
	for row, x := range [2][]float64{a, w} {
		copy(left.RawRowView(row), x)
		copy(right.RawRowView(1-row), x)
	}
	k.Zero()
	linalg.AddMul(k, 1, left, linalg.Transposed, right, linalg.Plain, s)
	return terms, nil
}

// lastColumnOfInverse returns that of U^-1. Its product with the values is the last one's standardised prediction error.
func lastColumnOfInverse(factor linalg.Cholesky, s *Scratch) []float64 {
	w := s.Zeros(factor.U.RawMatrix().Rows)
	w[len(w)-1] = 1
	factor.Backward(w)
	return w
}

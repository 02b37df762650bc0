package likelihood

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
)

// Shifted returns the terms for a symmetric k whose diagonal is raised by max(0, floor - smallest eigenvalue).
// It may overwrite k. Where NeedsNoShift holds for a matrix of which k is a part, Definite gives the same in half the time.
func Shifted(k *mat.Dense, y []float64, floor float64, s *Scratch) (Terms, error) {
	if NeedsNoShift(k, floor, s) {
		return Definite(k, y, s)
	}
	reduced, err := linalg.NewTridiagonal(k, s)
	if err != nil {
		return Terms{}, err
	}
	terms := Terms{N: len(y), Shift: max(0, floor-reduced.Smallest())}
	terms.LogDet, terms.Quad, err = reduced.Shifted(terms.Shift, y, s)
	return terms, err
}

// NeedsNoShift reports whether every eigenvalue of a symmetric k is above floor. If so, the same
// holds for every subset of its points. It leaves k alone, and costs at most one Cholesky factorisation.
func NeedsNoShift(k *mat.Dense, floor float64, s *Scratch) bool { return linalg.Exceeds(k, floor, s) }

// SmallestEigenvalue returns that of a symmetric k, which it leaves alone.
func SmallestEigenvalue(k *mat.Dense, s *Scratch) (float64, error) {
	reduced, err := linalg.NewTridiagonal(k, s)
	if err != nil {
		return 0, err
	}
	return reduced.Smallest(), nil
}

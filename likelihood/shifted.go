package likelihood

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
)

// Shifted returns the terms for a symmetric k whose diagonal is raised by max(0, floor - smallest eigenvalue).
// It may overwrite k. Where NeedsNoShift holds for a matrix of which k is a part, Definite gives the same in half the time.
func Shifted(k *mat.Dense, y []float64, floor float64, s *Scratch) (Terms, error) {
	if NeedsNoShift(k, floor, s) {
		return Definite(k, y, s)
	}
	// A Cholesky factorisation would refuse a floor near the rounding of its pivots.
	if smallest, resolution, found := linalg.SmallestApart(k, s); found && floor > 100*float64(len(y))*resolution {
		shift := max(0, floor-smallest)
		linalg.AddDiagonal(k, shift)
		terms, err := Definite(k, y, s)
		terms.Shift = shift
		return terms, err
	}
	reduced, smallest, err := reduceForShift(k, floor, s)
	if err != nil {
		return Terms{}, err
	}
	terms := Terms{N: len(y), Shift: max(0, floor-smallest)}
	terms.LogDet, terms.Quad, err = reduced.Shifted(terms.Shift, y, s)
	return terms, err
}

var errFloorLost = errors.New("the kernel's values are so large that eval.eigen_floor is lost in rounding")

// reduceForShift finds k's smallest eigenvalue. After a shift the density is mostly
// a multiple of 1/floor, so it is an error if that cannot be had to two digits.
func reduceForShift(k *mat.Dense, floor float64, s *Scratch) (reduced linalg.Tridiagonal, smallest float64, err error) {
	if reduced, err = linalg.NewTridiagonal(k, s); err != nil {
		return reduced, 0, err
	}
	if smallest = reduced.Smallest(); max(floor, smallest) <= 100*reduced.Resolution() {
		err = errFloorLost
	}
	return reduced, smallest, err
}

// NeedsNoShift reports whether every eigenvalue of a symmetric k is above floor. If so, the same
// holds for every subset of its points. It leaves k alone, and costs at most one Cholesky factorisation.
func NeedsNoShift(k *mat.Dense, floor float64, s *Scratch) bool { return linalg.Exceeds(k, floor, s) }

// SmallestEigenvalue returns that of a symmetric k, whose upper triangle it leaves alone.
func SmallestEigenvalue(k *mat.Dense, s *Scratch) (float64, error) {
	if smallest, _, found := linalg.SmallestApart(k, s); found {
		return smallest, nil
	}
	reduced, err := linalg.NewTridiagonal(k, s)
	if err != nil {
		return 0, err
	}
	return reduced.Smallest(), nil
}

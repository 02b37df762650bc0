package likelihood

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// DefiniteGradient is Definite, and leaves in k the derivative of the log density by each entry:
// (a a' - K^-1)/2 with a = K^-1 y, in both triangles. Its trace is the derivative by the nugget.
// Being symmetric, it also serves for the entries of a matrix before that was symmetrised.
func DefiniteGradient(k *mat.Dense, y []float64, s *Scratch) (Terms, error) {
	return profileGradient(k, y, nil, s)
}

// profileGradient is DefiniteGradient for y less its generalised least-squares fit to the basis.
// That fit maximises the density, so its own change with k adds nothing to the derivative.
func profileGradient(k *mat.Dense, y []float64, basis [][]float64, s *Scratch) (Terms, error) {
	leastVariances := s.Floats(len(y))
	for i := range y {
		leastVariances[i] = linalg.LeastPivot(len(y), k.At(i, i))
	}
	terms, factor, a, err := whiten(k, y, s)
	if err != nil {
		return Terms{}, err
	}
	if len(basis) > 0 {
		white := transformed(basis, factor.Forward)
		regression, err := linalg.NewRegression(linalg.Gram(append(white, a)))
		if err != nil {
			return Terms{}, err
		}
		regression.Subtract(a, white)
		terms.Quad = vec.Dot(a, a)
	}
	factor.Backward(a)
	factor.Inverse(k, s)
	for i := range a {
		row := k.RawRowView(i)
		// The variance of value i given the others is 1/row[i]: the pivot that it would have if it came last.
		terms.NearSingular = terms.NearSingular || row[i]*leastVariances[i] >= 1
		vec.Axpy(row, -a[i], a)
		vec.ScaleTo(row, -0.5, row)
	}
	return terms, nil
}

// ShiftedGradient is Shifted, and leaves the derivative in k as DefiniteGradient does.
// It includes the shift's own derivative, -v v' for the eigenvector v of the smallest eigenvalue.
func ShiftedGradient(k *mat.Dense, y []float64, floor float64, s *Scratch) (Terms, error) {
	if NeedsNoShift(k, floor, s) {
		return DefiniteGradient(k, y, s)
	}
	reduced, smallest, err := reduceForShift(k, floor, s)
	if err != nil {
		return Terms{}, err
	}
	shift := max(0, floor-smallest)
	linalg.AddDiagonal(k, shift)
	terms, err := DefiniteGradient(k, y, s)
	if err != nil || shift == 0 {
		return terms, err
	}
	terms.Shift = shift
	byShift := 0.0
	for i := range y {
		byShift += k.At(i, i)
	}
	v := reduced.Vector(smallest, s)
	for i := range v {
		vec.Axpy(k.RawRowView(i), -byShift*v[i], v)
	}
	return terms, nil
}

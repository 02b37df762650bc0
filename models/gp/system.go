package gp

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// system is the factorised matrix A = K(inputs, inputs) + nugget I: by Cholesky for a covariance, and
// otherwise by LU as it stands. With no inputs it has no matrix, and its methods take and give nil ones.
type system struct {
	model    *models.Model
	inputs   data.Points
	cholesky linalg.Cholesky
	lu       linalg.LU
}

func newSystem(m *models.Model, inputs data.Points, s *linalg.Scratch) (system, error) {
	sys, n := system{model: m, inputs: inputs}, inputs.Len()
	if n == 0 {
		return sys, nil
	}
	a := s.Matrix(n, n)
	var err error
	if m.Traits.Definite {
		m.Covariance(a, inputs)
		sys.cholesky, err = linalg.NewCholesky(a, s)
	} else {
		m.Cross(a, inputs, inputs)
		linalg.AddDiagonal(a, Observed.noise(m))
		sys.lu, err = linalg.NewLU(a, s)
	}
	if err != nil {
		return sys, fmt.Errorf("conditioning on %d points with nugget %g: %w; points that are close together need a larger nugget", n, m.Nugget(), err)
	}
	return sys, nil
}

// solve replaces y by A^-1 y.
func (sys system) solve(y []float64) {
	switch {
	case len(y) == 0:
	case sys.model.Traits.Definite:
		sys.cholesky.Solve(y)
	default:
		sys.lu.Solve(y)
	}
}

// cross returns K(at, inputs).
func (sys system) cross(at data.Points, s *linalg.Scratch) *mat.Dense {
	if sys.inputs.Len() == 0 {
		return nil
	}
	cross := s.Matrix(at.Len(), sys.inputs.Len())
	sys.model.Cross(cross, at, sys.inputs)
	return cross
}

// whiten returns W = U'^-1 cross', so that W'W = cross A^-1 cross'.
func (sys system) whiten(cross *mat.Dense, s *linalg.Scratch) *mat.Dense {
	if cross == nil {
		return nil
	}
	targets, n := cross.Dims()
	white := s.Matrix(n, targets)
	linalg.Transpose(white, cross)
	sys.cholesky.ForwardMatrix(white, s)
	return white
}

// variances sets dst to the diagonal of the posterior covariance at the points whose whitened cross matrix is given.
func (sys system) variances(dst []float64, at data.Points, white *mat.Dense, of Quantity, s *linalg.Scratch) error {
	// Each as a share of the prior variance.
	const zero, rounding = 0x1p-50, 0x1p-26
	m := sys.model
	clear(dst)
	addColumnSquares(dst, white)
	for i, prior := range priorVariances(m, at, s) {
		latent := prior - dst[i]
		if !(latent >= -rounding*prior) {
			return fmt.Errorf("a predictive variance is %g, too far below zero for rounding error: the kernel's matrix is not positive definite; try a larger nugget", latent)
		}
		if latent < zero*prior {
			latent = 0
		}
		dst[i] = latent + of.noise(m)
	}
	return nil
}

// priorVariances returns k(z, z) for each point z.
func priorVariances(m *models.Model, at data.Points, s *linalg.Scratch) []float64 {
	diagonal := s.Floats(at.Len())
	for from := 0; from < at.Len(); from += vec.Lanes {
		part := at.Slice(from, min(from+vec.Lanes, at.Len()))
		k := s.Matrix(part.Len(), part.Len())
		m.Cross(k, part, part)
		for i := range part.Len() {
			diagonal[from+i] = k.At(i, i)
		}
	}
	return diagonal
}

func addColumnSquares(dst []float64, a *mat.Dense) {
	if a == nil {
		return
	}
	rows, _ := a.Dims()
	for i := range rows {
		vec.MulAdd(dst, a.RawRowView(i), a.RawRowView(i))
	}
}

// addMeans adds the product of a matrix and a vector to dst.
func addMeans(dst []float64, a *mat.Dense, x []float64) error {
	if a == nil {
		return nil
	}
	for i := range dst {
		if dst[i] += vec.Dot(a.RawRowView(i), x); !vec.Finite(dst[i]) {
			return errors.New("a predictive mean is not finite")
		}
	}
	return nil
}

package likelihood

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/models"
)

// algebra is how a model's matrices are solved. It is the one place that treats a kernel that is not a covariance.
type algebra interface {
	// fill sets dst to the matrix that factorise takes.
	fill(dst *mat.Dense, m *models.Model, points data.Points)
	factorise(a *mat.Dense, s *Scratch) (factor, error)

	// These take a symmetric matrix, and overwrite it: gradient with the derivative by each entry.
	density(k *mat.Dense, y []float64, s *Scratch) (Terms, error)
	gradient(k *mat.Dense, y []float64, basis [][]float64, s *Scratch) (Terms, error)

	// These give the density of a whole data set.
	whole(k *mat.Dense, y []float64, s *Scratch) (Density, error)
	wholeToeplitz(ctx context.Context, t *Toeplitz, y []float64) (Density, error)
}

func algebraOf(m *models.Model, floor float64) algebra {
	if m.Traits.Definite {
		return definite{}
	}
	return indefinite{floor}
}

// factor is a factorised matrix A.
type factor interface {
	Solve(x []float64)
	SolveTransposed(x []float64)

	// explain returns L and R with L'R = cross A^-1 cross', the covariance that the inputs explain.
	explain(cross *mat.Dense, s *Scratch) (left, right *mat.Dense)
}

// definite solves by Cholesky.
type definite struct{}

func (definite) fill(dst *mat.Dense, m *models.Model, points data.Points) { m.Covariance(dst, points) }

func (definite) factorise(a *mat.Dense, s *Scratch) (factor, error) {
	c, err := linalg.NewCholesky(a, s)
	return cholesky{c}, err
}

func (definite) density(k *mat.Dense, y []float64, s *Scratch) (Terms, error) {
	return Definite(k, y, s)
}

func (definite) gradient(k *mat.Dense, y []float64, basis [][]float64, s *Scratch) (Terms, error) {
	return profileGradient(k, y, basis, s)
}

func (definite) whole(k *mat.Dense, y []float64, s *Scratch) (Density, error) {
	terms, err := Definite(k, y, s)
	return Density{Terms: terms}, err
}

func (definite) wholeToeplitz(ctx context.Context, t *Toeplitz, y []float64) (Density, error) {
	terms, err := t.Definite(ctx, y)
	return Density{Terms: terms}, err
}

type cholesky struct{ linalg.Cholesky }

func (c cholesky) SolveTransposed(x []float64) { c.Solve(x) }

func (c cholesky) explain(cross *mat.Dense, s *Scratch) (left, right *mat.Dense) {
	white := transposed(cross, s)
	c.ForwardMatrix(white, s)
	return white, white
}

func transposed(a *mat.Dense, s *Scratch) *mat.Dense {
	rows, cols := a.Dims()
	t := s.Matrix(cols, rows)
	linalg.Transpose(t, a)
	return t
}

// indefinite predicts by LU, with the kernel as it stands. For a density it symmetrises the matrix,
// and shifts the diagonal until the smallest eigenvalue reaches floor.
type indefinite struct{ floor float64 }

func (indefinite) fill(dst *mat.Dense, m *models.Model, points data.Points) {
	m.Cross(dst, points, points)
	linalg.AddDiagonal(dst, m.Noise())
}

func (indefinite) factorise(a *mat.Dense, s *Scratch) (_ factor, err error) {
	f := s.Object[lu]()
	f.LU, err = linalg.NewLU(a, s)
	return f, err
}

func (a indefinite) density(k *mat.Dense, y []float64, s *Scratch) (Terms, error) {
	return Shifted(k, y, a.floor, s)
}

// gradient leaves the mean alone: generalised least squares needs a covariance.
func (a indefinite) gradient(k *mat.Dense, y []float64, _ [][]float64, s *Scratch) (Terms, error) {
	return ShiftedGradient(k, y, a.floor, s)
}

func (a indefinite) whole(k *mat.Dense, y []float64, s *Scratch) (Density, error) {
	return BestShift(k, y, a.floor, s)
}

func (a indefinite) wholeToeplitz(ctx context.Context, t *Toeplitz, y []float64) (Density, error) {
	return t.BestShift(ctx, y, a.floor)
}

type lu struct{ linalg.LU }

// explain returns nothing, since the kernel has no variances.
func (lu) explain(*mat.Dense, *Scratch) (left, right *mat.Dense) { return nil, nil }

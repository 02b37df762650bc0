package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// Reasons why a matrix cannot be factorised.
var (
	ErrNotFinite   = errors.New("the matrix has an entry that is not finite")
	ErrSingular    = errors.New("the matrix is singular")
	ErrNotDefinite = errors.New("the matrix is not positive definite")
)

// epsilon is the gap between 1 and the next number.
const epsilon = 0x1p-52

// Cholesky is the factorisation A = U'U of a positive definite matrix. It lives as long as the matrix and the scratch.
type Cholesky struct {
	U          *mat.Dense // in the upper triangle; the lower holds rubbish
	reciprocal []float64
}

// NewCholesky factorises a in place. It reads the upper triangle, and may write to both.
// It refuses a matrix that is singular to rounding.
func NewCholesky(a *mat.Dense, s *Scratch) (Cholesky, error) {
	n, _ := a.Dims()
	c := Cholesky{U: a, reciprocal: s.Floats(n)}
	u := rowsOf(a)
	for i := range n {
		c.reciprocal[i] = leastPivot(n, u.Data[i*u.Stride+i])
	}
	for top := 0; top < n; top += lane {
		if err := c.factorRows(u, top, n); err != nil {
			return Cholesky{}, err
		}
	}
	return c, nil
}

// leastPivot is the size up to which a pivot may be nothing but the rounding errors of a diagonal entry.
func leastPivot(n int, diagonal float64) float64 {
	return float64(n+8) * 4 * epsilon * math.Abs(diagonal)
}

// factorRows finishes one tile's worth of rows from those above. On entry, reciprocal holds their least pivots.
func (c Cholesky) factorRows(u vec.Rows, top, n int) error {
	rows, panel, above := min(lane, n-top), u.From(top, top), u.From(0, top)
	addProduct(panel, -1, read(above, Transposed), above, rows, n-top, top)
	var tile vec.Tile
	for r := range rows {
		copy(tile[r][:], panel.Row(r, 0, rows))
	}
	for p := range rows {
		pivot := tile[p][p]
		if !vec.Finite(pivot) {
			return ErrNotFinite
		}
		if pivot <= c.reciprocal[top+p] {
			return ErrNotDefinite
		}
		scale := 1 / math.Sqrt(pivot)
		c.reciprocal[top+p], tile[p][p] = scale, scale
		for r := p + 1; r < rows; r++ {
			tile[p][r] *= scale
		}
		for r := p + 1; r < rows; r++ {
			for j := r; j < rows; j++ {
				tile[r][j] = math.FMA(-tile[p][r], tile[p][j], tile[r][j])
			}
		}
	}
	vec.Substitute(panel.Data, 0, panel.Stride, &tile, rows, n-top)
	return nil
}

// Exceeds reports whether every eigenvalue of a symmetric matrix is above floor, by factorising
// a - floor I. It leaves a alone, and stops at the first leading block that fails.
func Exceeds(a *mat.Dense, floor float64, s *Scratch) bool {
	n, _ := a.Dims()
	c := Cholesky{U: s.Matrix(n, n), reciprocal: s.Floats(n)}
	source, u := rowsOf(a), rowsOf(c.U)
	for top := 0; top < n; top += lane {
		for i := top; i < min(top+lane, n); i++ {
			row := u.Row(i, i, n)
			copy(row, source.Row(i, i, n))
			c.reciprocal[i] = leastPivot(n, row[0])
			row[0] -= floor
		}
		if c.factorRows(u, top, n) != nil {
			return false
		}
	}
	return true
}

// LogDet returns the logarithm of A's determinant.
func (c Cholesky) LogDet() float64 { return float64(-2 * logProduct(c.reciprocal)) }

// logProduct returns the sum of the logarithms of positive numbers, taking few logarithms.
func logProduct(x []float64) float64 {
	sum, product := 0.0, 1.0
	for _, v := range x {
		next := product * v
		if next < 0x1p-900 || next > 0x1p900 {
			sum, next = sum+vec.Log(product), v
		}
		product = next
	}
	return sum + vec.Log(product)
}

func (c Cholesky) triangle(form Form) triangle {
	return triangle{read(rowsOf(c.U), form), len(c.reciprocal), c.reciprocal}
}

// Forward replaces x by U'^-1 x, whose squared length is x'A^-1 x.
func (c Cholesky) Forward(x []float64) { c.triangle(Transposed).forwardVec(x) }

// Backward replaces x by U^-1 x.
func (c Cholesky) Backward(x []float64) { c.triangle(Plain).backwardVec(x) }

// Solve replaces x by A^-1 x.
func (c Cholesky) Solve(x []float64) {
	c.Forward(x)
	c.Backward(x)
}

// ForwardMatrix replaces b, which has a right-hand side in each column, by U'^-1 b.
func (c Cholesky) ForwardMatrix(b *mat.Dense, _ *Scratch) {
	_, cols := b.Dims()
	c.triangle(Transposed).forward(rowsOf(b), cols)
}

// BackwardMatrix replaces b by U^-1 b.
func (c Cholesky) BackwardMatrix(b *mat.Dense, _ *Scratch) {
	_, cols := b.Dims()
	c.triangle(Plain).backward(rowsOf(b), cols)
}

// SolveMatrix replaces b by A^-1 b.
func (c Cholesky) SolveMatrix(b *mat.Dense, s *Scratch) {
	c.ForwardMatrix(b, s)
	c.BackwardMatrix(b, s)
}

// Inverse sets both triangles of dst to A^-1. dst may be U, which ends the factorisation's life.
func (c Cholesky) Inverse(dst *mat.Dense, s *Scratch) {
	n := len(c.reciprocal)
	root := s.Matrix(n, n)
	root.Zero()
	AddDiagonal(root, 1)
	c.ForwardMatrix(root, s)
	Mul(dst, root, Transposed, root, Plain, s)
}

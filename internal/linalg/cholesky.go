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
	band       int // of A and U
}

// NewCholesky factorises a in place. It reads the upper triangle, and may write to both.
// It refuses a matrix that is singular to rounding. The work on a large matrix keeps to its band.
// Any columns to the right of the square are right-hand sides B, and become U'^-1 B.
func NewCholesky(a *mat.Dense, s *Scratch) (Cholesky, error) {
	n, cols := a.Dims()
	c := Cholesky{U: a, reciprocal: s.Floats(n), band: trimToBand(a)}
	u, share, least := RowsOf(a), LeastPivot(n, 1), c.reciprocal
	for i := range least {
		least[i] = share * math.Abs(u.Data[i*u.Stride+i])
	}
	along := cols // the columns that the factorisation carries, often in lanes that would be idle
	if c.band < n {
		along = n
	}
	if err := factor(u, c.reciprocal, along, c.band, s); err != nil {
		return Cholesky{}, err
	}
	if along < cols {
		c.triangle(Transposed).solveMatrix(lower, u.From(0, n), cols-n, s)
	}
	return c, nil
}

// LeastPivot is the size up to which a pivot may be nothing but the rounding errors of a diagonal entry.
func LeastPivot(n int, diagonal float64) float64 {
	return float64(n+8) * 4 * epsilon * math.Abs(diagonal)
}

// factor replaces a matrix of so many columns by U, and the least pivots by the reciprocals of U's diagonal.
func factor(u vec.Rows, reciprocal []float64, cols, band int, s *Scratch) error {
	n := len(reciprocal)
	for top, step := 0, stepFor(n); top < n; top += step {
		first, end := max(0, top-band), min(top+step, n)
		right := min(end+band, n) + cols - n
		if err := factorRows(u.From(first, first), reciprocal[first:], top-first, end-first, right-first, s); err != nil {
			return err
		}
	}
	return nil
}

// factorRows finishes rows [top, end), as far as column right, from those above.
func factorRows(u vec.Rows, reciprocal []float64, top, end, right int, s *Scratch) error {
	rows, cols, corner, above := end-top, right-top, u.From(top, top), u.From(0, top)
	reciprocal = reciprocal[top:end]
	if rows > lane {
		product{c: corner, sign: -1, a: read(above, Transposed), b: above, m: rows, n: cols, k: top, upperC: true}.add(s)
		err := factor(corner, reciprocal, rows, rows, s)
		if err == nil {
			triangle{read(corner, Transposed), rows, reciprocal, rows}.solveMatrix(lower, corner.From(0, rows), cols-rows, s)
		}
		return err
	}
	// The tile's divisions wait on one another, so the rest of the product comes after them and fills the time.
	var tile vec.Tile
	var pivots [lane]float64
	first := min(cols, strip)
	vec.AddProduct(corner, -1, above.Data, 1, above.Stride, above, rows, first, top)
	vec.FactorTile(&tile, &pivots, corner, rows)
	if first < cols {
		vec.AddProduct(corner.From(0, first), -1, above.Data, 1, above.Stride, above.From(0, first), rows, cols-first, top)
	}
	for p, least := range reciprocal {
		if !vec.Finite(pivots[p]) {
			return ErrNotFinite
		}
		if pivots[p] <= least {
			return ErrNotDefinite
		}
		reciprocal[p] = tile[p][p]
	}
	vec.Substitute(corner.Data, 0, corner.Stride, &tile, rows, cols)
	return nil
}

// Exceeds reports whether every eigenvalue of a symmetric matrix is above floor, by factorising
// a - floor I. It leaves a alone, and stops at the first leading block that fails.
func Exceeds(a *mat.Dense, floor float64, s *Scratch) bool {
	n, _ := a.Dims()
	source, u, least := RowsOf(a), RowsOf(s.Matrix(n, n)), s.Floats(n)
	for top, step := 0, stepFor(n); top < n; top += step {
		end := min(top+step, n)
		for i := top; i < end; i++ {
			copy(u.Row(i, top, n), source.Row(i, top, n))
			least[i] = LeastPivot(n, source.Data[i*source.Stride+i])
			u.Data[i*u.Stride+i] -= floor
		}
		if factorRows(u, least, top, end, n, s) != nil {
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
	return triangle{read(RowsOf(c.U), form), len(c.reciprocal), c.reciprocal, c.band}
}

// Forward replaces x by U'^-1 x, whose squared length is x'A^-1 x.
func (c Cholesky) Forward(x []float64) { c.triangle(Transposed).solve(lower, x) }

// Backward replaces x by U^-1 x.
func (c Cholesky) Backward(x []float64) { c.triangle(Plain).solve(upper, x) }

// Solve replaces x by A^-1 x.
func (c Cholesky) Solve(x []float64) {
	c.Forward(x)
	c.Backward(x)
}

// ForwardMatrix replaces b, which has a right-hand side in each column, by U'^-1 b.
func (c Cholesky) ForwardMatrix(b *mat.Dense, s *Scratch) {
	_, cols := b.Dims()
	c.triangle(Transposed).solveMatrix(lower, RowsOf(b), cols, s)
}

// BackwardMatrix replaces b by U^-1 b.
func (c Cholesky) BackwardMatrix(b *mat.Dense, s *Scratch) {
	_, cols := b.Dims()
	c.triangle(Plain).solveMatrix(upper, RowsOf(b), cols, s)
}

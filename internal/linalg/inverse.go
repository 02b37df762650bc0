package linalg

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// Inverse sets both triangles of dst to A^-1 = W'W, where W = U'^-1. dst may be U, which ends the factorisation's life.
// Takahashi's recurrence would need no second matrix, but loses all accuracy on smooth kernels.
func (c Cholesky) Inverse(dst *mat.Dense, s *Scratch) {
	n := len(c.reciprocal)
	root := s.Matrix(n, n)
	root.Zero()
	AddDiagonal(root, 1)
	w, z := RowsOf(root), RowsOf(dst)
	band := c.triangle(Transposed).invert(w, s)
	dst.Zero()
	for top := 0; top < n; top += panel {
		rows, corner := min(panel, n-top), w.From(top, top)
		cols := min(rows+band, n-top)
		product{c: z.From(top, top), sign: 1, a: read(corner, Transposed), b: corner, m: rows, n: cols, k: cols, upperC: true, lowerB: true}.add(s)
	}
	mirror(z, n)
}

// invert replaces the identity matrix w by the inverse of a lower triangle, and returns the band of that.
func (t triangle) invert(w vec.Rows, s *Scratch) (band int) {
	limit := 0.0
	if t.n > large {
		limit = negligible * slices.Min(t.reciprocal)
	} else {
		band = t.n
	}
	for top, step := 0, stepFor(t.n); top < t.n; top += step {
		end := min(top+step, t.n)
		first, _ := t.before(lower, top, end)
		left := max(0, first-band)
		// Columns before first have no zeros to skip in the rows from first on.
		product{c: w.From(top, left), sign: -1, a: t.from(top, first), b: w.From(first, left), m: end - top, n: first - left, k: top - first}.add(s)
		product{c: w.From(top, first), sign: -1, a: t.from(top, first), b: w.From(first, first), m: end - top, n: top - first, k: top - first, lowerB: true}.add(s)
		if step == lane {
			t.substitute(lower, w, top, end, end)
			continue
		}
		t.part(top, end).solveMatrix(lower, w.From(top, left), top-left, s)
		t.part(top, end).invert(w.From(top, top), s)
		for i := top; i < end; i++ {
			band = widenBand(band, w, i, left, limit)
		}
	}
	return band
}

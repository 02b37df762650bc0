package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// LU is the factorisation P A = L U of a square matrix, with ones on U's diagonal.
// It lives as long as the matrix and the scratch.
type LU struct {
	factors    vec.Rows
	reciprocal []float64 // of L's diagonal
	swaps      []float64 // step i exchanged row i with this row
}

// NewLU factorises a in place, with partial pivoting. It refuses a matrix that is singular to rounding.
func NewLU(a *mat.Dense, s *Scratch) (LU, error) {
	n, _ := a.Dims()
	m := RowsOf(a)
	f := LU{factors: m, reciprocal: s.Floats(n), swaps: s.Floats(n)}
	largest := 0.0
	for top := 0; top < n; top += lane {
		// Crout's order: a panel of L's columns, and then the same rows of U.
		end := min(top+lane, n)
		vec.AddProduct(m.From(top, top), -1, m.From(top, 0).Data, m.Stride, 1, m.From(0, top), n-top, end-top, top)
		best := top + largestInColumn(m.From(top, top), n-top)
		for p := top; p < end; p++ {
			pivot := m.Data[best*m.Stride+p]
			size := math.Abs(pivot)
			if !vec.Finite(size) {
				return LU{}, ErrNotFinite
			}
			if size > largest {
				largest = size
			}
			if size <= LeastPivot(n, largest) {
				return LU{}, ErrSingular
			}
			f.swaps[p], f.reciprocal[p] = float64(best), 1/pivot
			vec.Swap(m.Row(p, 0, n), m.Row(best, 0, n))
			best = p + 1 + vec.Eliminate(m.From(p, top), p-top, n-p-1, end-top, f.reciprocal[p])
		}
		if end < n {
			vec.AddProduct(m.From(top, end), -1, m.From(top, 0).Data, m.Stride, 1, m.From(0, end), lane, n-end, top)
			l := f.triangle(Plain, f.reciprocal)
			l.substitute(lower, m.From(0, end), top, end, n-end)
		}
	}
	return f, nil
}

// largestInColumn returns the first row whose first entry is largest. NaN is larger than any number.
// Inlined, it would branch on each entry, because its result is an address.
//
//go:noinline
func largestInColumn(m vec.Rows, rows int) (best int) {
	var largest uint64
	for i := range rows {
		if size := math.Float64bits(m.Data[i*m.Stride]) << 1; size > largest {
			best, largest = i, size
		}
	}
	return best
}

func (f LU) triangle(form Form, reciprocal []float64) triangle {
	return triangle{read(f.factors, form), len(f.swaps), reciprocal, len(f.swaps)}
}

// Solve replaces x by A^-1 x.
func (f LU) Solve(x []float64) {
	for i, other := range f.swaps {
		x[i], x[int(other)] = x[int(other)], x[i]
	}
	f.triangle(Plain, f.reciprocal).solve(lower, x)
	f.triangle(Plain, nil).solve(upper, x)
}

// SolveTransposed replaces x by A'^-1 x.
func (f LU) SolveTransposed(x []float64) {
	f.triangle(Transposed, nil).solve(lower, x)
	f.triangle(Transposed, f.reciprocal).solve(upper, x)
	for i := len(f.swaps) - 1; i >= 0; i-- {
		other := int(f.swaps[i])
		x[i], x[other] = x[other], x[i]
	}
}

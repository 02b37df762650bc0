package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// LU is the factorisation P A = L U of a square matrix. It lives as long as the matrix and the scratch.
type LU struct {
	factors    vec.Rows
	reciprocal []float64 // of U's diagonal
	swaps      []float64 // step i exchanged row i with this row
}

// NewLU factorises a in place, with partial pivoting. It refuses a matrix that is singular to rounding.
func NewLU(a *mat.Dense, s *Scratch) (LU, error) {
	n, _ := a.Dims()
	m := rowsOf(a)
	f := LU{factors: m, reciprocal: s.Floats(n), swaps: s.Floats(n)}
	largest := 0.0
	for p := range n {
		best := p
		for i := p; i < n; i++ {
			if math.Abs(m.Data[i*m.Stride+p]) > math.Abs(m.Data[best*m.Stride+p]) {
				best = i
			}
		}
		x, y := m.Row(p, 0, n), m.Row(best, 0, n)
		for j := range x {
			x[j], y[j] = y[j], x[j]
		}
		largest = max(largest, math.Abs(x[p]))
		if !vec.Finite(x[p]) {
			return LU{}, ErrNotFinite
		}
		if math.Abs(x[p]) <= epsilon*largest {
			return LU{}, ErrSingular
		}
		f.swaps[p], f.reciprocal[p] = float64(best), 1/x[p]
		for i := p + 1; i < n; i++ {
			row := m.Row(i, p, n)
			row[0] *= f.reciprocal[p]
			vec.Axpy(row[1:], -row[0], x[p+1:])
		}
	}
	return f, nil
}

// Solve replaces x by A^-1 x.
func (f LU) Solve(x []float64) {
	for i, other := range f.swaps {
		x[i], x[int(other)] = x[int(other)], x[i]
	}
	triangle{read(f.factors, Plain), len(f.swaps), nil}.forwardVec(x)
	triangle{read(f.factors, Plain), len(f.swaps), f.reciprocal}.backwardVec(x)
}

// SolveTransposed replaces x by A'^-1 x.
func (f LU) SolveTransposed(x []float64) {
	triangle{read(f.factors, Transposed), len(f.swaps), f.reciprocal}.forwardVec(x)
	triangle{read(f.factors, Transposed), len(f.swaps), nil}.backwardVec(x)
	for i := len(f.swaps) - 1; i >= 0; i-- {
		other := int(f.swaps[i])
		x[i], x[other] = x[other], x[i]
	}
}

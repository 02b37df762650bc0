// Package linalg is dense linear algebra that gives the same bits on every CPU and for any number of workers.
// A symmetric matrix is read from its upper triangle (column >= row) alone.
package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// Form says how a factor of a product is read.
type Form bool

// A matrix as it stands, or its transpose.
const (
	Plain      Form = false
	Transposed Form = true
)

// RowsOf returns a view of a matrix for package vec.
func RowsOf(m *mat.Dense) vec.Rows {
	raw := m.RawMatrix()
	return vec.Rows{Data: raw.Data, Stride: raw.Stride}
}

// operand is the left factor of a product: entry (i, p) is data[i*down+p*across].
type operand struct {
	data         []float64
	down, across int
}

func read(m vec.Rows, form Form) operand {
	if form == Transposed {
		return operand{m.Data, 1, m.Stride}
	}
	return operand{m.Data, m.Stride, 1}
}

func (a operand) from(i, p int) operand {
	return operand{a.data[i*a.down+p*a.across:], a.down, a.across}
}

// AddMul adds sign A B to dst, where sign is 1 or -1, and A and B are a and b in the given forms.
// dst must be neither of them.
func AddMul(dst *mat.Dense, sign float64, a *mat.Dense, aForm Form, b *mat.Dense, bForm Form, s *Scratch) {
	m, n := dst.Dims()
	if bForm == Transposed {
		cols, rows := b.Dims()
		turned := s.Matrix(rows, cols)
		Transpose(turned, b)
		b = turned
	}
	aRows, k := a.Dims()
	if aForm == Transposed {
		aRows, k = k, aRows
	}
	if bRows, bCols := b.Dims(); aRows != m || bRows != k || bCols != n {
		panic(mat.ErrShape)
	}
	product{c: RowsOf(dst), sign: sign, a: read(RowsOf(a), aForm), b: RowsOf(b), m: m, n: n, k: k}.add(s)
}

// MulVec sets dst = A x, where A is a in the given form. dst must not be x.
func MulVec(dst []float64, a *mat.Dense, form Form, x []float64) {
	rows, cols := a.Dims()
	m := RowsOf(a)
	if form == Transposed {
		clear(dst[:cols])
		vec.AddProduct(vec.Rows{Data: dst}, 1, x, 0, 1, m, 1, cols, rows)
		return
	}
	vec.Dots(dst[:rows], m, x[:cols])
}

// Outer sets dst[i][j] = x[i] y[j].
func Outer(dst *mat.Dense, x, y []float64) {
	rows, cols := dst.Dims()
	vec.ScaleRows(RowsOf(dst), vec.Rows{Data: x, Stride: 1}, vec.Rows{Data: y}, rows, cols)
}

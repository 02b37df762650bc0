package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// Transpose sets dst to the transpose of another matrix.
func Transpose(dst, a *mat.Dense) {
	rows, cols := a.Dims()
	vec.Transpose(RowsOf(dst), RowsOf(a), rows, cols)
}

// mirror copies the upper triangle of a square matrix to the lower.
func mirror(m vec.Rows, n int) {
	for top := 0; top < n; top += lane {
		end := min(top+lane, n)
		mirrorTile(m.From(top, top), end-top)
		if end < n {
			vec.Transpose(m.From(end, top), m.From(top, end), end-top, n-end)
		}
	}
}

func mirrorTile(a vec.Rows, n int) {
	for i := range n {
		for j := range i {
			a.Data[i*a.Stride+j] = a.Data[j*a.Stride+i]
		}
	}
}

// Symmetrise replaces a square matrix, in both triangles, by the mean of itself and its transpose.
func Symmetrise(a *mat.Dense) {
	n, _ := a.Dims()
	m := RowsOf(a)
	for top := 0; top < n; top += lane {
		for j := top + 1; j < n; j++ {
			lower, at := m.Row(j, top, min(top+lane, j)), top*m.Stride+j
			for i, x := range lower {
				lower[i] = (m.Data[at] + x) / 2
				m.Data[at] = lower[i]
				at += m.Stride
			}
		}
	}
}

// AddDiagonal adds x to each entry (i, i) of a matrix.
func AddDiagonal(a *mat.Dense, x float64) {
	raw := a.RawMatrix()
	for i := range min(raw.Rows, raw.Cols) {
		raw.Data[i*raw.Stride+i] += float64(x) // rounded, even if the caller's product is inlined
	}
}

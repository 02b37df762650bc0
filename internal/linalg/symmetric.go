package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// Transpose sets dst to the transpose of another matrix.
func Transpose(dst, a *mat.Dense) {
	rows, cols := a.Dims()
	transpose(rowsOf(dst), rowsOf(a), rows, cols)
}

func transpose(dst, a vec.Rows, rows, cols int) {
	for top := 0; top < rows; top += lane {
		for j := range cols {
			out := dst.Row(j, top, min(top+lane, rows))
			for r := range out {
				out[r] = a.Data[(top+r)*a.Stride+j]
			}
		}
	}
}

// Mirror copies the upper triangle of a square matrix to the lower.
func Mirror(a *mat.Dense) {
	n, _ := a.Dims()
	m := rowsOf(a)
	for top := 0; top < n; top += lane {
		end := min(top+lane, n)
		mirror(m.From(top, top), end-top)
		if end < n {
			transpose(m.From(end, top), m.From(top, end), end-top, n-end)
		}
	}
}

func mirror(a vec.Rows, n int) {
	for i := range n {
		for j := range i {
			a.Data[i*a.Stride+j] = a.Data[j*a.Stride+i]
		}
	}
}

// Symmetrise replaces a square matrix, in both triangles, by the mean of itself and its transpose.
func Symmetrise(a *mat.Dense) {
	n, _ := a.Dims()
	m := rowsOf(a)
	for top := 0; top < n; top += lane {
		for j := top + 1; j < n; j++ {
			for i := top; i < min(top+lane, j); i++ {
				upper, lower := &m.Data[i*m.Stride+j], &m.Data[j*m.Stride+i]
				*upper = (*upper + *lower) / 2
				*lower = *upper
			}
		}
	}
}

// AddDiagonal adds x to each entry (i, i) of a matrix.
func AddDiagonal(a *mat.Dense, x float64) {
	raw := a.RawMatrix()
	for i := range min(raw.Rows, raw.Cols) {
		raw.Data[i*raw.Stride+i] += x
	}
}

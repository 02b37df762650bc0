// Package poly multiplies polynomials whose coefficients are matrices, by fast Fourier transforms.
// All its arithmetic is vec's, so it gives the same bits on every CPU.
package poly

import (
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// Matrix is a polynomial with Rows x Cols coefficients, stored by power and then by row.
type Matrix struct {
	Rows, Cols int
	Data       []float64
}

// Len returns the number of coefficients.
func (m Matrix) Len() int { return len(m.Data) / (m.Rows * m.Cols) }

// Slice returns a view of coefficients [from, to), which may reach into the spare capacity of Data.
func (m Matrix) Slice(from, to int) Matrix {
	m.Data = m.Data[from*m.Rows*m.Cols : to*m.Rows*m.Cols]
	return m
}

// At returns coefficient k, with the rows of all later coefficients below it.
func (m Matrix) At(k int) vec.Rows { return vec.Rows{Data: m.Data[k*m.Rows*m.Cols:], Stride: m.Cols} }

// Squares returns the sum of squares in columns [from, to) of coefficient k.
func (m Matrix) Squares(k, from, to int) (sum float64) {
	for i := range m.Rows {
		row := m.At(k).Row(i, from, to)
		sum += vec.Dot(row, row)
	}
	return sum
}

// Norm adds up the Frobenius norms of the coefficients' first cols columns. That bounds the norm of a convolution with them.
func (m Matrix) Norm(cols int) (sum float64) {
	for k := range m.Len() {
		sum += math.Sqrt(m.Squares(k, 0, cols))
	}
	return sum
}

// Work holds the tables of transforms and recycles memory. The zero value is ready. It belongs to one goroutine.
type Work struct {
	plans map[int][]stage
	free  [][]float64
	small []float64
}

// Take returns a polynomial with n coefficients of arbitrary contents, in the smallest released memory that suits.
func (w *Work) Take(n, rows, cols int) Matrix {
	size, best := n*rows*cols, -1
	for i, data := range w.free {
		if cap(data) >= size && cap(data) <= 2*size && (best < 0 || cap(data) < cap(w.free[best])) {
			best = i
		}
	}
	if best < 0 {
		return Matrix{rows, cols, make([]float64, size)}
	}
	data := w.free[best][:size]
	w.free = slices.Delete(w.free, best, best+1)
	return Matrix{rows, cols, data}
}

// Copy returns a copy of m, with capacity for n coefficients.
func (w *Work) Copy(m Matrix, n int) Matrix {
	clone := w.Take(n, m.Rows, m.Cols).Slice(0, m.Len())
	copy(clone.Data, m.Data)
	return clone
}

// Release takes back polynomials that came from Take or Copy.
func (w *Work) Release(taken ...Matrix) {
	for _, m := range taken {
		w.free = append(w.free, m.Data)
	}
}

// temporary returns n numbers that last until it is called again.
func (w *Work) temporary(n int) []float64 {
	w.small = slices.Grow(w.small[:0], n)
	return w.small[:n]
}

// Multiply sets dst to the product of two polynomials modulo z^n + 1, where n is the size of their spectra.
// So powers from n on come round, negated, to the lowest. dst may be the memory of a factor with its shape.
func (w *Work) Multiply(dst Matrix, a, b Spectrum) Matrix {
	return w.multiply(dst, factor{Matrix(a), a.Cols, 1, 1}, b)
}

// factor is the spectrum on the left of a product. Entry (i, p) is at i*down+p*across, and its imaginary part is multiplied by sign.
type factor struct {
	Matrix
	down, across int
	sign         float64
}

func (w *Work) multiply(dst Matrix, a factor, b Spectrum) Matrix {
	size, rows, cols, inner := a.Len(), dst.Rows, dst.Cols, b.Rows
	dst = dst.Slice(0, size)
	sum := Matrix{rows, cols, w.temporary(2 * rows * cols)}
	re, im := sum.At(0), sum.At(1)
	for k := 0; k < size; k += 2 {
		aRe, aIm, bRe, bIm := a.At(k).Data, a.At(k+1).Data, Matrix(b).At(k), Matrix(b).At(k+1)
		clear(sum.Data)
		vec.AddProduct(re, 1, aRe, a.down, a.across, bRe, rows, cols, inner)
		vec.AddProduct(im, 1, aRe, a.down, a.across, bIm, rows, cols, inner)
		vec.AddProduct(re, -a.sign, aIm, a.down, a.across, bIm, rows, cols, inner)
		vec.AddProduct(im, a.sign, aIm, a.down, a.across, bRe, rows, cols, inner)
		vec.ScaleTo(dst.Slice(k, k+2).Data, 2/float64(size), sum.Data)
	}
	w.join(dst.Data, w.plan(size), 0)
	return dst
}

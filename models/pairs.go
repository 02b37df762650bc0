package models

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// A kernel's terms are combined as flat lists with an entry for each pair of points,
// row by row, so that one vector operation covers a whole matrix.

// pairLags returns to[j] - from[i] for each pair.
func pairLags(from, to []float64, s *Scratch) []float64 {
	lags := s.Floats(len(from) * len(to))
	for i, x := range from {
		vec.AddConstTo(lags[i*len(to):][:len(to)], -x, to)
	}
	return lags
}

// pairProducts returns from[i] to[j] for each pair.
func pairProducts(from, to []float64, s *Scratch) []float64 {
	products := s.Floats(len(from) * len(to))
	for i, x := range from {
		vec.ScaleTo(products[i*len(to):][:len(to)], x, to)
	}
	return products
}

// pairsOf returns a matrix's entries as a list.
func pairsOf(m *mat.Dense, s *Scratch) []float64 {
	rows, cols := m.Dims()
	pairs := s.Floats(rows * cols)
	for i := range rows {
		copy(pairs[i*cols:], m.RawRowView(i))
	}
	return pairs
}

// setPairs is the inverse of pairsOf.
func setPairs(dst *mat.Dense, pairs []float64) {
	rows, cols := dst.Dims()
	for i := range rows {
		copy(dst.RawRowView(i), pairs[i*cols:])
	}
}

// productOf returns the elementwise product of x and y.
func productOf(x, y []float64, s *Scratch) []float64 {
	product := s.Floats(len(x))
	vec.MulTo(product, x, y)
	return product
}

// expOf returns exp(a x).
func expOf(a float64, x []float64, s *Scratch) []float64 {
	y := s.Floats(len(x))
	vec.ScaleTo(y, a, x)
	vec.ExpTo(y, y)
	return y
}

// pointSums returns the sums of pairs along each of m rows, times a sign, and then down each column.
func pointSums(pairs []float64, m int, sign float64, s *Scratch) []float64 {
	n := len(pairs) / m
	sums, matrix, factors := s.Zeros(m+n), vec.Rows{Data: pairs, Stride: n}, s.Floats(max(m, n))
	vec.Fill(factors, sign)
	vec.Dots(sums[:m], matrix, factors[:n])
	vec.AddProduct(vec.Rows{Data: sums[m:], Stride: n}, sign, factors, m, 1, matrix, 1, n, m)
	return sums
}

// wantsAxis reports whether a pullback was asked for the derivatives along an axis.
func wantsAxis(byPoints [][]float64, axis int) bool {
	return axis < len(byPoints) && byPoints[axis] != nil
}

// addToAxis adds factor x to the derivatives along an axis, if they are wanted.
func addToAxis(byPoints [][]float64, axis int, factor float64, x []float64) {
	if wantsAxis(byPoints, axis) {
		vec.Axpy(byPoints[axis], factor, x)
	}
}

func zeroLists(count, length int, s *Scratch) [][]float64 {
	lists := make([][]float64, count)
	for i := range lists {
		lists[i] = s.Zeros(length)
	}
	return lists
}

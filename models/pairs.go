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

// times returns x y.
func times(x, y []float64, s *Scratch) []float64 {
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

package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// A matrix's band is how far from the diagonal its entries matter. With points in order of time, and a
// kernel that forgets, that is a small part of a large matrix.
const (
	// large is the order past which a band is looked for.
	large = 2 * panel

	// negligible is a share of the least diagonal entry. It is well below what a factorisation's own rounding does to each entry.
	negligible = epsilon / 16
)

// trimToBand returns the band of a symmetric matrix, and clears what lies beyond it in the upper triangle.
func trimToBand(a *mat.Dense) (band int) {
	n, _ := a.Dims()
	if n <= large {
		return n
	}
	m, least := RowsOf(a), math.Inf(1)
	for i := range n {
		least = min(least, m.Data[i*m.Stride+i])
	}
	for i := range n {
		band = widenBand(band, m, i, n-1, negligible*least)
	}
	for i := 0; i+band+1 < n; i++ {
		clear(m.Row(i, i+band+1, n))
	}
	return band
}

// widenBand returns the least band, from the given one up, that holds every entry of row i, from the diagonal
// to a column on either side, whose size is over the limit or NaN.
func widenBand(band int, m vec.Rows, i, column int, limit float64) int {
	far, outward, row := column-i, 1, m.Data[i*m.Stride:]
	if far < 0 {
		far, outward = -far, -1
	}
	for far > band && math.Abs(row[i+outward*far]) <= limit {
		far--
	}
	return max(band, far)
}

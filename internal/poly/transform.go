package poly

import (
	"math"
	"math/bits"

	"github.com/covlab/covlab/internal/vec"
)

// Spectrum holds a polynomial's values at the n/2 roots of z^(n/2) = i, in no natural order: for each, the
// real matrix and then the imaginary. The other roots of z^n + 1 are their conjugates.
//
// Modulo z^(n/2) - i, the lower half of the coefficients are the real parts and the upper half the imaginary.
// A stage splits each remainder modulo z^m - c into those modulo z^(m/r) - d, for the r roots d of c.
// That is one product with a 2r x 2r real matrix, and its long rows suit vector instructions.
type Spectrum Matrix

// Size returns the least size of transform that holds n coefficients: a power of two times a number up to 16.
func Size(n int) int {
	unit := 2 << max(0, bits.Len(uint(n-1))-5)
	return (n + unit - 1) / unit * unit
}

// Transform pads m with zeros to a size from Size, within its capacity, and replaces it by its spectrum.
func (w *Work) Transform(m Matrix, size int) Spectrum {
	clear(m.Slice(m.Len(), size).Data)
	m = m.Slice(0, size)
	w.split(m.Data, w.plan(size), 0)
	return Spectrum(m)
}

// stage holds a matrix for each remainder that it splits, less the identity so that it can be added in place.
type stage struct {
	radix    int
	matrices Matrix
}

func (w *Work) plan(size int) []stage {
	if stages, ok := w.plans[size]; ok {
		return stages
	}
	cosines := make([]float64, 2*size) // angles are counted in units of pi/size
	for k := range size/2 + 1 {
		c := vec.Sin(math.Pi * float64(size/2-k) / float64(size))
		cosines[k], cosines[size-k], cosines[size+k], cosines[(2*size-k)%(2*size)] = c, -c, -c, c
	}
	var stages []stage
	angles := []int{size / 2}
	for m := size / 2; m > 1; m /= stages[len(stages)-1].radix {
		var s stage
		s, angles = newStage(radixOf(m), angles, cosines)
		stages = append(stages, s)
	}
	if w.plans == nil {
		w.plans = map[int][]stage{}
	}
	w.plans[size] = stages
	return stages
}

// radixOf takes the odd factor first, and then fours, but for a last eight.
func radixOf(m int) int {
	switch odd := m >> bits.TrailingZeros(uint(m)); {
	case m <= 8:
		return m
	case odd > 1:
		return odd
	}
	return 4
}

// newStage splits the moduli z^m - c whose c have the given angles, and returns the angles of their roots.
func newStage(r int, angles []int, cosines []float64) (stage, []int) {
	s := stage{r, Matrix{2 * r, 2 * r, make([]float64, 4*r*r*len(angles))}}
	turn, roots := len(cosines), make([]int, 0, r*len(angles))
	for node, angle := range angles {
		for j := range r {
			root, matrix := (angle+j*turn)/r, s.matrices.At(node)
			re, im := matrix.Row(2*j, 0, 2*r), matrix.Row(2*j+1, 0, 2*r)
			for t := range r {
				cos, sin := cosines[root*t%turn], cosines[(root*t+turn-turn/4)%turn]
				re[t], re[r+t], im[t], im[r+t] = cos, -sin, sin, cos
			}
			re[2*j]--
			im[2*j+1]--
			roots = append(roots, root)
		}
	}
	return s, roots
}

// split goes depth first, so that the later stages work in the cache.
func (w *Work) split(x []float64, stages []stage, node int) {
	if len(stages) == 0 {
		return
	}
	r := stages[0].radix
	w.mix(x, stages[0].matrices.At(node).Data, 2*r, 2*r, 1)
	for j := range r {
		w.split(x[j*len(x)/r:][:len(x)/r], stages[1:], node*r+j)
	}
}

// join undoes split, but for a factor of half the size.
func (w *Work) join(x []float64, stages []stage, node int) {
	if len(stages) == 0 {
		return
	}
	r := stages[0].radix
	for j := range r {
		w.join(x[j*len(x)/r:][:len(x)/r], stages[1:], node*r+j)
	}
	w.mix(x, stages[0].matrices.At(node).Data, 2*r, 1, 2*r)
}

// strip is the number of columns that are mixed at a time, which keeps them in the first cache.
const strip = 192

// mix cuts x into rows, and adds to them their product with a square matrix.
func (w *Work) mix(x, matrix []float64, rows, down, across int) {
	all, before := vec.Rows{Data: x, Stride: len(x) / rows}, vec.Rows{Data: w.temporary(rows * strip), Stride: strip}
	for left := 0; left < all.Stride; left += strip {
		cols := min(strip, all.Stride-left)
		for i := range rows {
			copy(before.Row(i, 0, cols), all.Row(i, left, left+cols))
		}
		vec.AddProduct(all.From(0, left), 1, matrix, down, across, before, rows, cols, rows)
	}
}

package vec

import "math"

// UpdateAndApply subtracts v w' + w v' from a symmetric matrix, and then adds its product with u to p.
// The order n = len(p) is a multiple of Lanes. The matrix is held as the Lanes x Lanes blocks on and
// above its diagonal. Rows before first, a multiple of 4, are skipped.
func UpdateAndApply(a Rows, first int, v, w, u, p []float64) {
	n := len(p)
	for top := first; top < n; top += 4 {
		var sums [4][Lanes]float64
		left := top &^ (Lanes - 1)
		for r := range sums {
			i := top + r
			row := a.Row(i, 0, n)
			for j := left; j < n; j++ {
				row[j] = math.FMA(-w[i], v[j], math.FMA(-v[i], w[j], row[j]))
				p[j] = math.FMA(row[j], u[i], p[j])
				if j >= left+Lanes {
					sums[r][j%Lanes] = math.FMA(row[j], u[j], sums[r][j%Lanes])
				}
			}
		}
		for r := range sums {
			p[top+r] += total(&sums[r])
		}
	}
}

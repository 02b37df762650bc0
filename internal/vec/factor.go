package vec

import "math"

// Tile is a small square matrix.
type Tile = [Lanes][Lanes]float64

// Substitute solves a triangular system for 1 to Lanes rows of n entries, in place.
// Row r starts at b[first+r*step], and becomes (row r - sum_{p<r} t[p][r] row p) t[r][r].
func Substitute(b []float64, first, step int, t *Tile, rows, n int) {
	if width > 0 {
		_ = b[first+(rows-1)*step:][:n]
		substituteVector(b[first:][:n], step, t, rows, n)
		return
	}
	for r := range rows {
		row := b[first+r*step:][:n]
		for p := range r {
			Axpy(row, -t[p][r], b[first+p*step:])
		}
		ScaleTo(row, t[r][r], row)
	}
}

// FactorTile factorises the upper triangle of an n x n matrix as U'U, for n up to Lanes. It leaves U above
// the diagonal of t, and the reciprocals of U's diagonal on it. The caller must check the pivots, U[i][i]^2.
func FactorTile(t *Tile, pivots *[Lanes]float64, a Rows, n int) {
	if width > 0 && n == Lanes {
		factorTileVector(t, pivots, a.span(n, n), a.Stride)
		return
	}
	for r := range n {
		for j, x := range a.Row(r, r, n) {
			t[r][r+j] = x
		}
	}
	for p := range n {
		row := &t[p]
		pivots[p] = row[p]
		reciprocal := 1 / row[p]
		for j := p + 1; j < n; j++ {
			scaled := row[j] * reciprocal
			for r := p + 1; r <= j; r++ {
				t[r][j] = math.FMA(-row[r], scaled, t[r][j])
			}
		}
		row[p] = math.Sqrt(reciprocal)
		for j := p + 1; j < n; j++ {
			row[j] *= row[p]
		}
	}
}

// Eliminate is one step of Gaussian elimination in a panel of up to Lanes columns. After the given
// column, it multiplies the first row by scale and subtracts a[i][column] times that from each of
// the rows below. It returns the place among those of the first largest entry in the next column.
func Eliminate(a Rows, column, below, cols int, scale float64) (best int) {
	if width > 0 && cols == Lanes {
		return eliminateVector(a.span(below+1, cols), a.Stride, column, below, scale)
	}
	pivot := a.Row(0, column+1, cols)
	for j := range pivot {
		pivot[j] *= scale
	}
	var largest uint64
	for i := range below {
		row := a.Row(i+1, 0, cols)
		x, rest := -row[column], row[column+1:]
		for j, p := range pivot {
			rest[j] = math.FMA(x, p, rest[j])
		}
		if size := math.Float64bits(row[(column+1)%cols]) << 1; size > largest {
			best, largest = i, size
		}
	}
	return best
}

// Swap exchanges the entries of x and y.
func Swap(x, y []float64) {
	y = y[:len(x)]
	if width > 0 {
		swapVector(x, y)
		return
	}
	for i := range x {
		x[i], y[i] = y[i], x[i]
	}
}

// UpdateAndApply subtracts v w' + w v' from a symmetric matrix, and then multiplies it by u. The order n = len(p)
// is a multiple of Lanes, and the matrix is held as the Lanes x Lanes blocks on and above its diagonal. The product
// comes in two parts: that of the blocks above the diagonal is stored in rest, and the other is added to p.
// Rows before first, a multiple of 4, are skipped.
func UpdateAndApply(a Rows, first int, v, w, u, p, rest []float64) {
	n := len(p)
	if width > 0 {
		updateAndApplyVector(a.span(n, n), a.Stride, first, v[:n], w[:n], u[:n], p, rest[:n])
		return
	}
	for i := first; i < n; i++ {
		left := i &^ (Lanes - 1)
		row := a.Row(i, left, n)
		updateRow(row, v[i], w[i], u[i], v[left:], w[left:], p[left:])
		rest[i] = Dot(row[Lanes:], u[left+Lanes:])
	}
}

func updateRow(row []float64, vi, wi, ui float64, v, w, p []float64) {
	vi, wi, v, w, p = -vi, -wi, v[:len(row)], w[:len(row)], p[:len(row)]
	for j, x := range row {
		x = math.FMA(wi, v[j], math.FMA(vi, w[j], x))
		row[j], p[j] = x, math.FMA(x, ui, p[j])
	}
}

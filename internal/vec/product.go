package vec

import "math"

// Rows is a matrix stored by rows, whose size is given apart.
type Rows struct {
	Data   []float64
	Stride int
}

// From returns the matrix that starts at entry (i, j).
func (m Rows) From(i, j int) Rows { return Rows{m.Data[i*m.Stride+j:], m.Stride} }

// Row returns entries [from, to) of row i.
func (m Rows) Row(i, from, to int) []float64 { return m.Data[i*m.Stride+from : i*m.Stride+to] }

// AddProduct adds sign A B to the m x n matrix c, where sign is 1 or -1, B is k x n and
// A[i][p] is a[i*down+p*across]. Each entry takes its k terms in order, so cutting a
// product into blocks along any side changes no bit.
func AddProduct(c Rows, sign float64, a []float64, down, across int, b Rows, m, n, k int) {
	for i := range m {
		row := c.Row(i, 0, n)
		for p := range k {
			Axpy(row, sign*a[i*down+p*across], b.Row(p, 0, n))
		}
	}
}

// Tile is a small square matrix.
type Tile [Lanes][Lanes]float64

// Substitute solves a triangular system for up to Lanes rows of n entries, in place.
// Row r starts at b[first+r*step], and becomes (row r - sum_{p<r} t[p][r] row p) t[r][r].
func Substitute(b []float64, first, step int, t *Tile, rows, n int) {
	for r := range rows {
		row := b[first+r*step:][:n]
		for p := range r {
			for j, x := range b[first+p*step:][:n] {
				row[j] = math.FMA(-t[p][r], x, row[j])
			}
		}
		ScaleTo(row, t[r][r], row)
	}
}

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

// span returns the memory of a matrix with at least one row. It is the bounds check for the assembly.
func (m Rows) span(rows, cols int) []float64 { return m.Data[:(rows-1)*m.Stride+cols] }

// AddProduct adds sign A B to the m x n matrix c, where sign is 1 or -1, B is k x n and
// A[i][p] is a[i*down+p*across]. Each entry takes its k terms in order, so cutting a
// product into blocks along any side changes no bit.
func AddProduct(c Rows, sign float64, a []float64, down, across int, b Rows, m, n, k int) {
	if m <= 0 || n <= 0 || k <= 0 {
		return
	}
	c.Data, a, b.Data = c.span(m, n), a[:(m-1)*down+(k-1)*across+1], b.span(k, n)
	switch {
	case width == 0:
		addTiles(c, sign, a, down, across, b, m, n, k)
	case sign > 0:
		addProductVector(c.Data, c.Stride, a, down, across, b.Data, b.Stride, m, n, k)
	default:
		subProductVector(c.Data, c.Stride, a, down, across, b.Data, b.Stride, m, n, k)
	}
}

// addTiles is AddProduct in tiles of 2 x 4, which fit the registers of any CPU.
func addTiles(c Rows, sign float64, a []float64, down, across int, b Rows, m, n, k int) {
	for j := 0; j+4 <= n; j += 4 {
		for i := 0; i+2 <= m; i += 2 {
			x, y := (*[4]float64)(c.Row(i, j, j+4)), (*[4]float64)(c.Row(i+1, j, j+4))
			x0, x1, x2, x3, y0, y1, y2, y3 := x[0], x[1], x[2], x[3], y[0], y[1], y[2], y[3]
			for p, inA, inB := 0, i*down, j; p < k; p, inA, inB = p+1, inA+across, inB+b.Stride {
				ax, ay, row := sign*a[inA], sign*a[inA+down], b.Data[inB:inB+4:inB+4]
				x0, y0 = math.FMA(ax, row[0], x0), math.FMA(ay, row[0], y0)
				x1, y1 = math.FMA(ax, row[1], x1), math.FMA(ay, row[1], y1)
				x2, y2 = math.FMA(ax, row[2], x2), math.FMA(ay, row[2], y2)
				x3, y3 = math.FMA(ax, row[3], x3), math.FMA(ay, row[3], y3)
			}
			*x, *y = [4]float64{x0, x1, x2, x3}, [4]float64{y0, y1, y2, y3}
		}
	}
	for j := n &^ 3; j < n; j++ {
		for i := range m &^ 1 {
			sum := c.Data[i*c.Stride+j]
			for p := range k {
				sum = math.FMA(sign*a[i*down+p*across], b.Data[p*b.Stride+j], sum)
			}
			c.Data[i*c.Stride+j] = sum
		}
	}
	if m%2 == 1 {
		for p := range k {
			Axpy(c.Row(m-1, 0, n), sign*a[(m-1)*down+p*across], b.Row(p, 0, n))
		}
	}
}

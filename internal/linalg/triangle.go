package linalg

import "github.com/covlab/covlab/internal/vec"

// triangle is a triangular matrix of order n, with the reciprocals of its diagonal.
type triangle struct {
	operand
	n          int
	reciprocal []float64 // nil for a diagonal of ones
}

func (t triangle) scale(i int) float64 {
	if t.reciprocal == nil {
		return 1
	}
	return t.reciprocal[i]
}

// part returns the triangle of rows and columns [from, to).
func (t triangle) part(from, to int) triangle {
	t.operand, t.n = t.from(from, from), to-from
	if t.reciprocal != nil {
		t.reciprocal = t.reciprocal[from:]
	}
	return t
}

// substitute solves for the given number of rows of b, starting at first and moving by step, 1 or -1.
func (t triangle) substitute(b vec.Rows, first, step, rows, cols int) {
	var tile vec.Tile
	for r := range rows {
		i := first + r*step
		for p := range r {
			tile[p][r] = t.data[i*t.down+(first+p*step)*t.across]
		}
		tile[r][r] = t.scale(i)
	}
	vec.Substitute(b.Data, first*b.Stride, step*b.Stride, &tile, rows, cols)
}

// forward replaces b, which has cols columns, by T^-1 b for a lower triangle.
func (t triangle) forward(b vec.Rows, cols int) {
	for top := 0; top < t.n; top += lane {
		rows := min(lane, t.n-top)
		addProduct(b.From(top, 0), -1, t.from(top, 0), b, rows, cols, top)
		t.substitute(b, top, 1, rows, cols)
	}
}

// backward does the same for an upper triangle.
func (t triangle) backward(b vec.Rows, cols int) {
	for top := padded(t.n) - lane; top >= 0; top -= lane {
		end := min(top+lane, t.n)
		if end < t.n {
			addProduct(b.From(top, 0), -1, t.from(top, end), b.From(end, 0), end-top, cols, t.n-end)
		}
		t.substitute(b, end-1, -1, end-top, cols)
	}
}

// forwardVec replaces x by T^-1 x for a lower triangle.
func (t triangle) forwardVec(x []float64) {
	for i := range t.n {
		if t.across == 1 {
			x[i] = (x[i] - vec.Dot(x[:i], t.data[i*t.down:])) * t.scale(i)
			continue
		}
		x[i] *= t.scale(i)
		vec.Axpy(x[i+1:t.n], -x[i], t.data[i*t.across+i+1:])
	}
}

// backwardVec does the same for an upper triangle.
func (t triangle) backwardVec(x []float64) {
	for i := t.n - 1; i >= 0; i-- {
		if t.across == 1 {
			x[i] = (x[i] - vec.Dot(x[i+1:t.n], t.data[i*t.down+i+1:])) * t.scale(i)
			continue
		}
		x[i] *= t.scale(i)
		vec.Axpy(x[:i], -x[i], t.data[i*t.across:])
	}
}

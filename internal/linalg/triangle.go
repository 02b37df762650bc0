package linalg

import "github.com/covlab/covlab/internal/vec"

// triangle is a triangular matrix of order n, with the reciprocals of its diagonal.
type triangle struct {
	operand
	n          int
	reciprocal []float64 // nil for a diagonal of ones
	band       int       // entries farther than this from the diagonal are 0
}

// side is the half that a triangle fills, as the direction in which its rows are solved.
type side int

const (
	lower side = 1
	upper side = -1
)

func (t *triangle) scale(i int) float64 {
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

// start returns where the first group of step rows to be solved begins.
func (d side) start(n, step int) int {
	if d == lower {
		return 0
	}
	return (n - 1) / step * step
}

// before returns the rows that are solved before rows [top, end), and that bear on them.
func (t *triangle) before(d side, top, end int) (from, to int) {
	if d == lower {
		return max(0, top-t.band), top
	}
	return end, min(t.n, end+t.band)
}

// solveMatrix replaces b, which has cols columns, by T^-1 b.
func (t triangle) solveMatrix(d side, b vec.Rows, cols int, s *Scratch) {
	step := stepFor(t.n)
	if step == lane && cols > panel && t.n > lane {
		t.solveChunks(d, b, cols, s)
		return
	}
	for top := d.start(t.n, step); top >= 0 && top < t.n && cols > 0; top += int(d) * step {
		end := min(top+step, t.n)
		if from, to := t.before(d, top, end); from < to {
			product{c: b.From(top, 0), sign: -1, a: t.from(top, from), b: b.From(from, 0), m: end - top, n: cols, k: to - from}.add(s)
		}
		if step == lane {
			t.substitute(d, b, top, end, cols)
		} else {
			t.part(top, end).solveMatrix(d, b.From(top, 0), cols, s)
		}
	}
}

func (t triangle) solveChunks(d side, b vec.Rows, cols int, s *Scratch) {
	s.eachChunk(cols, func(from, to int) { t.solveMatrix(d, b.From(0, from), to-from, nil) })
}

// substitute finishes up to a tile's worth of rows of b.
func (t *triangle) substitute(d side, b vec.Rows, top, end, cols int) {
	first, step := top, int(d)
	if d == upper {
		first = end - 1
	}
	var tile vec.Tile
	for r := range end - top {
		i := first + r*step
		for p, at := 0, i*t.down+first*t.across; p < r; p, at = p+1, at+step*t.across {
			tile[p][r] = t.data[at]
		}
		tile[r][r] = t.scale(i)
	}
	vec.Substitute(b.Data, first*b.Stride, step*b.Stride, &tile, end-top, cols)
}

// solve replaces x by T^-1 x. It reads T in the order of memory, by rows or by columns.
func (t triangle) solve(d side, x []float64) {
	x = x[:t.n]
	for top := d.start(t.n, lane); top >= 0 && top < t.n; top += int(d) * lane {
		end := min(top+lane, t.n)
		part := x[top:end]
		if from, to := t.before(d, top, end); t.across == 1 && from < to {
			var known [lane]float64
			vec.Dots(known[:len(part)], vec.Rows{Data: t.data, Stride: t.down}.From(top, from), x[from:to])
			for i := range part {
				part[i] -= known[i]
			}
		}
		t.solveTile(d, x, top, end)
		if from, to := t.before(-d, top, end); t.across != 1 && from < to {
			columns := vec.Rows{Data: t.data, Stride: t.across}.From(top, from)
			vec.AddProduct(vec.Rows{Data: x[from:]}, -1, part, 0, 1, columns, 1, to-from, len(part))
		}
	}
}

func (t *triangle) solveTile(d side, x []float64, top, end int) {
	first, stop, step := top, end, int(d)
	if d == upper {
		first, stop = end-1, top-1
	}
	// The latest value stays in a register, since each row waits for it.
	data, move, latest := t.data, step*t.across, x[first]*t.scale(first)
	for last := first; last+step != stop; last += step {
		i := last + step
		sum, at := x[i], i*t.down+first*t.across
		for p := first; p != last; p, at = p+step, at+move {
			sum -= float64(data[at] * x[p])
		}
		x[last], latest = latest, (sum-float64(data[at]*latest))*t.scale(i)
	}
	x[stop-step] = latest
}

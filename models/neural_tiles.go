package models

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

const (
	// A tile of this size stays in the cache.
	tileRows, tileCols = 128, 256

	// widestExponent bounds a row's exponent. A column's factor then overflows or
	// underflows only where |2z| is above 100, and tanh is 1 or -1 in any case.
	widestExponent = 600
)

// tile is rows [top, bottom) and columns [left, right) of a matrix.
type tile struct{ top, bottom, left, right int }

// size returns a tile's sides, and where its columns start and end in a list of its rows and then its columns.
func (t tile) size() (rows, cols, from, to int) {
	rows, cols = t.bottom-t.top, t.right-t.left
	from = roundUp(rows, vec.Lanes)
	return rows, cols, from, from + roundUp(cols, vec.Lanes)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// together returns how many of the loaded tile's rows follow one another in the caller's matrices.
func (p *networkPass) together() int {
	if p.order != nil {
		return 1
	}
	return p.loaded.bottom - p.loaded.top
}

// from returns the part of a matrix that starts at row i of the loaded tile.
func (p *networkPass) from(m *mat.Dense, i int) vec.Rows {
	i += p.loaded.top
	if p.order != nil {
		i = int(p.order[i])
	}
	return linalg.RowsOf(m).From(i, p.loaded.left)
}

// arrangeRows centres the rows. If they are too far apart for one centre,
// it sorts them along their widest axis, so that few tiles have to be halved.
func (p *networkPass) arrangeRows() {
	n := p.rows.Len()
	if n == 0 || !p.centreOn(0, n) {
		return
	}
	p.order = make([]int32, n)
	for i := range p.order {
		p.order[i] = int32(i)
	}
	key := p.rows.Axes[max(0, slices.Index(p.span, slices.Max(p.span)))]
	slices.SortStableFunc(p.order, func(i, j int32) int { return cmp.Compare(key[i], key[j]) })
	sorted := data.Points{Axes: make([][]float64, len(p.rows.Axes))}
	for a, axis := range p.rows.Axes {
		sorted.Axes[a] = p.s.Floats(n)
		vec.Gather(sorted.Axes[a], axis, 0, p.order)
	}
	p.rows = sorted
}

// eachTile loads each tile in turn, and calls visit.
func (p *networkPass) eachTile(visit func()) {
	for top := 0; top < p.rows.Len(); top += tileRows {
		for left := 0; left < p.cols.Len(); left += tileCols {
			p.split(tile{top, min(top+tileRows, p.rows.Len()), left, min(left+tileCols, p.cols.Len())}, visit)
		}
	}
}

// split halves a tile's rows until they lie close enough together. A single row is
// its own centre, which makes this the direct form, with an exponential for each entry.
func (p *networkPass) split(t tile, visit func()) {
	if t != p.loaded {
		if p.order != nil && p.centreOn(t.top, t.bottom) && t.bottom-t.top > 1 {
			middle := (t.top + t.bottom) / 2
			p.split(tile{t.top, middle, t.left, t.right}, visit)
			p.split(tile{middle, t.bottom, t.left, t.right}, visit)
			return
		}
		p.load(t)
	}
	visit()
}

// centreOn moves the centre to the middle of some rows, and reports whether their exponents could still be too large.
func (p *networkPass) centreOn(top, bottom int) (tooWide bool) {
	for a, axis := range p.rows.Axes {
		low, high := vec.Range(axis[top:bottom])
		p.centre[a], p.span[a] = (low+high)/2, (high-low)/p.scales[a]
	}
	if low, high := vec.Range(p.weights); max(-low, high)*vec.Sum(p.span) < widestExponent/2 {
		return false // the usual case, which needs no bound for each unit
	}
	for unit := range slices.Chunk(p.weights, len(p.span)) {
		bound := 0.0
		for a, w := range unit {
			bound += float64(math.Abs(w) * p.span[a])
		}
		if bound > widestExponent {
			return true
		}
	}
	return false
}

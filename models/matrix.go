package models

import (
	"iter"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// A large matrix is evaluated in blocks, so that a kernel's working memory stays in the cache.
const (
	blockRows, blockCols = 32, 256

	// keptEntries is the largest matrix whose blocks keep their working memory for the
	// pullback. Past it, evaluating them again is cheaper than fetching that memory.
	keptEntries = 1 << 16
)

// block is rows [top, bottom) and columns [left, right) of a matrix.
type block struct{ top, bottom, left, right int }

// blocks covers a matrix, or only enough of it to hold the upper triangle.
func blocks(rows, cols int, upper bool) iter.Seq[block] {
	height := blockRows
	if !upper {
		height = max(blockRows, blockRows*blockCols/max(cols, 1))
	}
	return func(yield func(block) bool) {
		for top := 0; top < rows; top += height {
			left := 0
			if upper {
				left = top
			}
			for ; left < cols; left += blockCols {
				if !yield(block{top, min(top+height, rows), left, min(left+blockCols, cols)}) {
					return
				}
			}
		}
	}
}

// eval returns the kernel's values on the block.
func (t block) eval(m *Model, rows, cols data.Points, s *Scratch) (*mat.Dense, Pullback) {
	values := s.Matrix(t.bottom-t.top, t.right-t.left)
	if t.bottom-t.top < rows.Len() {
		rows = rows.Slice(t.top, t.bottom)
	}
	if t.right-t.left < cols.Len() {
		cols = cols.Slice(t.left, t.right)
	}
	return values, m.Kernel.Eval(values, m.Theta(), rows, cols, s)
}

func (t block) store(dst, values *mat.Dense, scale float64) {
	vec.ScaleRows(linalg.RowsOf(dst).From(t.top, t.left), vec.Rows{Data: []float64{scale}}, linalg.RowsOf(values), t.bottom-t.top, t.right-t.left)
}

// weights returns the block's part of all the weights. If only upper blocks are
// visited, entries to the right of the diagonal block stand for their mirror images too.
func (t block) weights(all *mat.Dense, scale float64, upper bool, s *Scratch) *mat.Dense {
	part, once := s.Matrix(t.bottom-t.top, t.right-t.left), t.right-t.left
	if upper {
		once = max(t.bottom-t.left, 0)
	}
	for i := t.top; i < t.bottom; i++ {
		to, from := part.RawRowView(i-t.top), all.RawRowView(i)[t.left:t.right]
		vec.ScaleTo(to[:once], scale, from[:once])
		vec.ScaleTo(to[once:], 2*scale, from[once:])
	}
	return part
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// eachBlock evaluates one block after another in the same working memory.
func eachBlock(m *Model, rows, cols data.Points, upper bool, use func(block, *mat.Dense, Pullback, *Scratch)) {
	s := scratches.Get().(*Scratch)
	defer scratches.Put(s)
	for t := range blocks(rows.Len(), cols.Len(), upper) {
		s.Reset()
		values, pullback := t.eval(m, rows, cols, s)
		use(t, values, pullback, s)
	}
}

func fill(dst *mat.Dense, m *Model, rows, cols data.Points, upper bool) {
	eachBlock(m, rows, cols, upper, func(t block, values *mat.Dense, _ Pullback, _ *Scratch) {
		t.store(dst, values, m.Scale)
	})
}

// Cross sets dst[i][j] to Scale k(rows[i], cols[j]), with no nugget and as the kernel stands.
func (m *Model) Cross(dst *mat.Dense, rows, cols data.Points) { fill(dst, m, rows, cols, false) }

// SymmetricCross is Cross for the symmetrised kernel, (k(x, z) + k(z, x))/2.
func (m *Model) SymmetricCross(dst *mat.Dense, rows, cols data.Points) {
	m.Cross(dst, rows, cols)
	if m.Traits.Definite {
		return
	}
	s := scratches.Get().(*Scratch)
	defer scratches.Put(s)
	s.Reset()
	reversed, transposed := s.Matrix(cols.Len(), rows.Len()), s.Matrix(rows.Len(), cols.Len())
	m.Cross(reversed, cols, rows)
	linalg.Transpose(transposed, reversed)
	for i := range rows.Len() {
		row := dst.RawRowView(i)
		vec.AddTo(row, row, transposed.RawRowView(i))
		vec.ScaleTo(row, 0.5, row)
	}
}

// Matrix returns Cross in a new matrix.
func (m *Model) Matrix(rows, cols data.Points) *mat.Dense {
	k := mat.NewDense(rows.Len(), cols.Len(), nil)
	m.Cross(k, rows, cols)
	return k
}

// Covariance sets the UPPER triangle of dst to the covariance of observations at the points,
// Scale (k + nugget I). A kernel that is not definite is symmetrised. The rest of dst is undefined.
func (m *Model) Covariance(dst *mat.Dense, points data.Points) {
	fill(dst, m, points, points, m.Traits.Definite)
	finishCovariance(dst, m, points)
}

func finishCovariance(dst *mat.Dense, m *Model, points data.Points) {
	if !m.Traits.Definite {
		linalg.Symmetrise(dst)
	}
	linalg.AddDiagonal(dst, m.Noise())
	for i, share := range m.averagedAway(points) {
		dst.Set(i, i, dst.At(i, i)-float64(share*m.Noise()))
	}
}

// OfMeans returns a view of the model, with the same Values, for data in which the value at site s is the mean of
// counts[s] observations. In Covariance and CovariancePullback, the nugget is then divided by that count.
func (m *Model) OfMeans(counts []float64) *Model {
	view := *m
	view.counts = counts
	return &view
}

// Noises returns what Covariance adds to the diagonal at each point.
func (m *Model) Noises(points data.Points) []float64 {
	noises := slices.Repeat([]float64{m.Noise()}, points.Len())
	for i, share := range m.averagedAway(points) {
		noises[i] -= float64(share * m.Noise())
	}
	return noises
}

// averagedAway yields each point whose value is a mean of replicates, with the share of the nugget that it lacks.
func (m *Model) averagedAway(points data.Points) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		if m.counts == nil {
			return
		}
		for i, site := range points.Site {
			if site != data.NewSite && m.counts[site] > 1 && !yield(i, 1-1/m.counts[site]) {
				return
			}
		}
	}
}

// CrossPullback is Cross, and returns its pullback, whose grad lines up with m.Values.
// dst may be overwritten before the pullback is called; the scratch must not be reset.
func (m *Model) CrossPullback(dst *mat.Dense, rows, cols data.Points, s *Scratch) Pullback {
	return fillPullback(dst, m, rows, cols, false, s)
}

// CovariancePullback is Covariance, and returns its pullback as CrossPullback does.
// That takes symmetric weights, in both triangles.
func (m *Model) CovariancePullback(dst *mat.Dense, points data.Points, s *Scratch) Pullback {
	pullback := fillPullback(dst, m, points, points, m.Traits.Definite, s)
	finishCovariance(dst, m, points)
	return func(grad []float64, weights *mat.Dense) {
		m.PullNugget(grad, weights)
		for i, share := range m.averagedAway(points) {
			*m.Split(grad).Nugget -= float64(m.Scale * share * weights.At(i, i))
		}
		pullback(grad, weights)
	}
}

// PullNugget adds to grad the nugget's part, for weights on a matrix that has it on its diagonal.
func (m *Model) PullNugget(grad []float64, weights *mat.Dense) {
	raw, trace := weights.RawMatrix(), 0.0
	for i := range min(raw.Rows, raw.Cols) {
		trace += raw.Data[i*raw.Stride+i]
	}
	*m.Split(grad).Nugget += float64(m.Scale * trace)
}

func fillPullback(dst *mat.Dense, m *Model, rows, cols data.Points, upper bool, s *Scratch) Pullback {
	if rows.Len()*cols.Len() > keptEntries {
		fill(dst, m, rows, cols, upper)
		return func(grad []float64, weights *mat.Dense) {
			eachBlock(m, rows, cols, upper, func(t block, _ *mat.Dense, pullback Pullback, s *Scratch) {
				pullback(m.Split(grad).Kernel, t.weights(weights, m.Scale, upper, s))
			})
		}
	}
	type kept struct {
		block
		pullback Pullback
	}
	list := s.Object[[]kept]()
	*list = (*list)[:0]
	for t := range blocks(rows.Len(), cols.Len(), upper) {
		values, pullback := t.eval(m, rows, cols, s)
		t.store(dst, values, m.Scale)
		*list = append(*list, kept{t, pullback})
	}
	all := *list
	return func(grad []float64, weights *mat.Dense) {
		for _, k := range all {
			if len(all) == 1 && m.Scale == 1 {
				k.pullback(m.Split(grad).Kernel, weights)
			} else {
				k.pullback(m.Split(grad).Kernel, k.weights(weights, m.Scale, upper, s))
			}
		}
	}
}

// Package nearest finds nearest neighbours and coarse-to-fine orders with a k-d tree.
// Ties go to the lower index, so an answer depends on the points alone.
package nearest

import "slices"

// leafSize is the most points that a leaf holds.
const leafSize = 24

// Tree indexes points whose axes are divided by lengths. Goroutines may share it.
//
// Node 1 is the root. Node i covers a span of positions, and nodes 2i and 2i+1 cover its halves.
type Tree struct {
	dims   int
	scale  []float64 // reciprocals of the lengths
	index  []int32   // of the point at each position; ascending within a leaf
	coords []float64 // by position and then axis
	boxes  []float64 // by node and then axis, the lowest and highest coordinate
	least  []int32   // by node, the lowest index
}

// span is a node with its positions [from, to).
type span struct{ node, from, to int }

func (s span) leaf() bool { return s.to-s.from <= leafSize }

func (s span) halves() (span, span) {
	middle := (s.from + s.to) / 2
	return span{2 * s.node, s.from, middle}, span{2*s.node + 1, middle, s.to}
}

func (t *Tree) root() span { return span{1, 0, len(t.index)} }

// New indexes the points with coordinates axes[a][i], which it copies. Lengths are positive, one an axis.
func New(axes [][]float64, lengths []float64) *Tree {
	n, nodes := len(axes[0]), 2
	for size := n; size > leafSize; size = (size + 1) / 2 {
		nodes *= 2
	}
	t := &Tree{
		dims: len(axes), index: make([]int32, n), coords: make([]float64, n*len(axes)),
		boxes: make([]float64, 2*nodes*len(axes)), least: make([]int32, nodes),
	}
	for _, length := range lengths {
		t.scale = append(t.scale, 1/length)
	}
	for i := range t.index {
		t.index[i] = int32(i)
		for a, axis := range axes {
			t.coords[i*t.dims+a] = axis[i]
		}
	}
	if n > 0 {
		t.build(t.root())
		t.sortLeaves(t.root())
	}
	return t
}

// Layout lists all indices so that near points are mostly near in the list.
// Searching in this order keeps the tree in the cache. The caller must not change it.
func (t *Tree) Layout() []int32 { return t.index }

// Bisection lists the indices of points so that each half of the list, split at len/2, lies on one side
// of a plane, and so on within each half down to single points. The arguments are those of [New].
func Bisection(axes [][]float64, lengths []float64) []int32 {
	t := New(axes, lengths)
	t.bisectLeaves(t.root(), make([]float64, 2*t.dims))
	return t.index
}

func (t *Tree) bisectLeaves(s span, box []float64) {
	if s.to-s.from <= 2 {
		return
	}
	left, right := s.halves()
	if s.leaf() {
		t.partition(s.from, s.to-1, right.from, t.measure(box, s))
	}
	t.bisectLeaves(left, box)
	t.bisectLeaves(right, box)
}

func (t *Tree) point(position int) []float64 { return t.coords[position*t.dims:][:t.dims] }

func (t *Tree) box(node int) []float64 { return t.boxes[2*node*t.dims:][:2*t.dims] }

// measure sets box to the bounds of a span's points, and returns the axis along which they spread the most.
func (t *Tree) measure(box []float64, s span) (widest int) {
	width, coords := 0.0, t.coords[s.from*t.dims:s.to*t.dims]
	for a, scale := range t.scale {
		low, high := coords[a], coords[a]
		for i := a; i < len(coords); i += t.dims {
			if x := coords[i]; x < low {
				low = x
			} else if x > high {
				high = x
			}
		}
		box[2*a], box[2*a+1] = low, high
		if w := (high - low) * scale; w > width {
			widest, width = a, w
		}
	}
	return widest
}

func (t *Tree) build(s span) {
	widest := t.measure(t.box(s.node), s)
	if s.leaf() {
		return
	}
	left, right := s.halves()
	t.partition(s.from, s.to-1, right.from, widest)
	t.build(left)
	t.build(right)
}

// Renumber gives point order[i] the index i, at a fraction of the cost of a new tree. No search may be in progress.
func (t *Tree) Renumber(order []int) {
	renumbered := make([]int32, len(order))
	for i, old := range order {
		renumbered[old] = int32(i)
	}
	for position, old := range t.index {
		t.index[position] = renumbered[old]
	}
	if len(order) > 0 {
		t.sortLeaves(t.root())
	}
}

// sortLeaves puts the points of each leaf in order of index, and notes each node's least.
func (t *Tree) sortLeaves(s span) {
	if !s.leaf() {
		left, right := s.halves()
		t.sortLeaves(left)
		t.sortLeaves(right)
		t.least[s.node] = min(t.least[left.node], t.least[right.node])
		return
	}
	for i := s.from; i < s.to; i++ {
		t.swap(i, i+slices.Index(t.index[i:s.to], slices.Min(t.index[i:s.to])))
	}
	t.least[s.node] = t.index[s.from]
}

// partition rearranges positions first to last so that none before middle exceeds any from it on, along an axis.
// It is Hoare's selection, with pivots drawn by a congruential generator so that no pattern in the points slows it.
func (t *Tree) partition(first, last, middle, axis int) {
	along, dims := t.coords[axis:], t.dims
	for draw := uint64(middle); first < last; {
		draw = draw*6364136223846793005 + 1442695040888963407
		pivot, i, j := along[(first+int(draw>>33)%(last-first+1))*dims], first, last
		for i <= j {
			for along[i*dims] < pivot {
				i++
			}
			for along[j*dims] > pivot {
				j--
			}
			if i <= j {
				t.swap(i, j)
				i, j = i+1, j-1
			}
		}
		if j < middle {
			first = i
		}
		if middle < i {
			last = j
		}
	}
}

func (t *Tree) swap(i, j int) {
	t.index[i], t.index[j] = t.index[j], t.index[i]
	x, y := t.point(i), t.point(j)
	for a := range x {
		x[a], y[a] = y[a], x[a]
	}
}

// distance returns the squared scaled distance between two points.
func (t *Tree) distance(x, y []float64) (sum float64) {
	for a, scale := range t.scale {
		d := (x[a] - y[a]) * scale
		sum += float64(d * d)
	}
	return sum
}

// gap returns a lower bound on the distance from x to each of a node's points.
func (t *Tree) gap(x []float64, node int) (sum float64) {
	box := t.box(node)
	for a, scale := range t.scale {
		d := 0.0
		if low, high := box[2*a], box[2*a+1]; x[a] < low {
			d = (low - x[a]) * scale
		} else if x[a] > high {
			d = (x[a] - high) * scale
		}
		sum += float64(d * d)
	}
	return sum
}

package nearest

import "slices"

// Search is one goroutine's working memory for searching a Tree.
type Search struct {
	tree      *Tree
	at        []float64
	k, before int
	found     []int
	distances []float64
}

// Search returns working memory for one goroutine.
func (t *Tree) Search() *Search { return &Search{tree: t} }

// Nearest returns the indices of up to k points nearest to a place, the nearest first.
// They are valid until the next search.
func (s *Search) Nearest(at []float64, k int) []int { return s.Before(at, k, len(s.tree.index)) }

// Before is Nearest among the points whose index is below a limit.
func (s *Search) Before(at []float64, k, limit int) []int {
	s.at, s.k, s.before = at, k, limit
	room := min(k, limit) + 1 // a caller may append one more
	s.found, s.distances = slices.Grow(s.found[:0], room), slices.Grow(s.distances[:0], room)
	if k > 0 {
		s.visit(s.tree.root(), 0)
	}
	return s.found
}

// beats reports whether a point comes before the one found at a rank.
func (s *Search) beats(distance float64, index, rank int) bool {
	return distance < s.distances[rank] || distance == s.distances[rank] && index < s.found[rank]
}

func (s *Search) wanted(distance float64, index int) bool {
	return len(s.found) < s.k || s.beats(distance, index, s.k-1)
}

func (s *Search) visit(here span, gap float64) {
	t := s.tree
	if least := int(t.least[here.node]); least >= s.before || !s.wanted(gap, least) {
		return
	}
	if here.leaf() {
		s.scan(here)
		return
	}
	near, far := here.halves()
	nearGap, farGap := t.gap(s.at, near.node), t.gap(s.at, far.node)
	if farGap < nearGap || farGap == nearGap && t.least[far.node] < t.least[near.node] {
		near, far, nearGap, farGap = far, near, farGap, nearGap
	}
	s.visit(near, nearGap)
	s.visit(far, farGap)
}

func (s *Search) scan(leaf span) {
	t := s.tree
	for position := leaf.from; position < leaf.to && int(t.index[position]) < s.before; position++ {
		index, distance := int(t.index[position]), t.distance(s.at, t.point(position))
		if !s.wanted(distance, index) {
			continue
		}
		if len(s.found) < s.k {
			s.found, s.distances = append(s.found, 0), append(s.distances, 0)
		}
		s.insert(distance, index)
	}
}

// insert puts a point in its place among those found, and drops the last.
func (s *Search) insert(distance float64, index int) {
	const stride = 32 // past so many places, one copy is quicker than a move at a time
	last := len(s.found) - 1
	rank := last
	for rank >= stride && s.beats(distance, index, rank-stride) {
		rank -= stride
	}
	if rank < last {
		copy(s.found[rank+1:], s.found[rank:last])
		copy(s.distances[rank+1:], s.distances[rank:last])
	}
	for ; rank > 0 && s.beats(distance, index, rank-1); rank-- {
		s.found[rank], s.distances[rank] = s.found[rank-1], s.distances[rank-1]
	}
	s.found[rank], s.distances[rank] = index, distance
}

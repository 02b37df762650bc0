package nearest

import (
	"math"
	"slices"
)

// Search is one goroutine's working memory for searching a Tree.
//
// It collects candidates unsorted, and now and then sorts them and keeps the k best. The last of those is the bound.
type Search struct {
	tree      *Tree
	at        []float64
	k, before int
	bound     candidate
	full      int // the number of candidates at which they are next sorted

	candidates, spare []candidate
	starts            []int32 // of the buckets
	found             []int
}

type candidate struct {
	distance float64
	index    int32
}

func (c candidate) beats(other candidate) bool {
	return c.distance < other.distance || c.distance == other.distance && c.index < other.index
}

// Search returns working memory for one goroutine.
func (t *Tree) Search() *Search { return &Search{tree: t} }

// Nearest returns the indices of up to k points nearest to a place, the nearest first.
// They are valid until the next search.
func (s *Search) Nearest(at []float64, k int) []int { return s.Before(at, k, len(s.tree.index)) }

// Before is Nearest among the points whose index is below a limit.
func (s *Search) Before(at []float64, k, limit int) []int {
	k = min(k, limit)
	s.at, s.k, s.before, s.bound, s.full = at, k, limit, candidate{math.Inf(1), math.MaxInt32}, k
	s.candidates, s.spare = slices.Grow(s.candidates[:0], 2*k+leafSize), slices.Grow(s.spare[:0], 2*k+leafSize)
	s.found = slices.Grow(s.found[:0], k+1) // a caller may append one more
	if k > 0 {
		s.visit(s.tree.root(), 0)
		s.keepBest()
	}
	for _, c := range s.candidates {
		s.found = append(s.found, int(c.index))
	}
	return s.found
}

func (s *Search) visit(here span, gap float64) {
	t := s.tree
	if least := t.least[here.node]; int(least) >= s.before || s.bound.beats(candidate{gap, least}) {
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

// scan writes down every point and then counts it or not, since a branch here would often be mispredicted.
func (s *Search) scan(leaf span) {
	t, count, all := s.tree, len(s.candidates), s.candidates[:cap(s.candidates)]
	for position := leaf.from; position < leaf.to && int(t.index[position]) < s.before; position++ {
		distance, counted := t.distance(s.at, t.point(position)), 1
		if distance > s.bound.distance {
			counted = 0
		}
		all[count] = candidate{distance, t.index[position]}
		count += counted
	}
	s.candidates = all[:count]
	if count >= s.full {
		s.keepBest()
		s.bound, s.full = s.candidates[s.k-1], s.k+(s.k+1)/2
	}
}

// keepBest sorts the candidates, and drops those past the k-th.
func (s *Search) keepBest() {
	s.bucket()
	all := s.candidates
	for i, c := range all {
		for ; i > 0 && c.beats(all[i-1]); i-- {
			all[i] = all[i-1]
		}
		all[i] = c
	}
	s.candidates = all[:min(s.k, len(all))]
}

// bucket nearly sorts the candidates, by counting them into equal stretches of distance.
func (s *Search) bucket() {
	farthest := 0.0
	for _, c := range s.candidates {
		farthest = max(farthest, c.distance)
	}
	buckets := 2 * len(s.candidates)
	scale := float64(buckets-1) / farthest
	if !(scale > 0 && scale < math.Inf(1)) {
		return
	}
	s.starts = slices.Grow(s.starts[:0], buckets+1)[:buckets+1]
	starts, sorted := s.starts, s.spare[:len(s.candidates)]
	clear(starts)
	for _, c := range s.candidates {
		starts[int(c.distance*scale)+1]++
	}
	total := int32(0)
	for b, count := range starts {
		total += count
		starts[b] = total
	}
	for _, c := range s.candidates {
		start := &starts[int(c.distance*scale)]
		sorted[*start] = c
		*start++
	}
	s.candidates, s.spare = sorted, s.candidates
}

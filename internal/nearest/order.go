package nearest

import (
	"context"
	"math"
	"slices"
)

// taken stands for the distance of a point that is already in the order.
const taken = -1

// spread is the state of a maximin ordering.
type spread struct {
	*Tree
	clear    []float64 // by position, the distance to the nearest point taken
	farthest []float64 // by node, the largest of those
}

// slack is the share of the largest squared distance that is far enough. It lets many
// points be taken in one sweep through the tree, which then stays in the cache.
const slack = 0.81

// Maximin lists all indices from coarse to fine: it starts nearest the middle, and each later
// point is at least 0.9 times as far from all before it as any that is left.
func (t *Tree) Maximin(ctx context.Context) ([]int, error) {
	s := spread{t, make([]float64, len(t.index)), make([]float64, len(t.least))}
	middle, box := make([]float64, t.dims), t.box(1)
	for a := range middle {
		middle[a] = (box[2*a] + box[2*a+1]) / 2
	}
	next := 0
	for position := range s.clear {
		s.clear[position] = math.Inf(1)
		if t.distance(middle, t.point(position)) < t.distance(middle, t.point(next)) {
			next = position
		}
	}
	for node := range s.farthest {
		s.farthest[node] = math.Inf(1)
	}
	order, enough := make([]int, len(t.index)), math.Inf(1)
	for i := range order {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		order[i], s.clear[next] = int(t.index[next]), taken
		s.approach(t.root(), next)
		if s.farthest[1] < enough {
			enough = slack * s.farthest[1]
		}
		next = s.firstBeyond(enough)
	}
	return order, nil
}

// approach lowers the distances within a node to those from the point just taken.
func (s spread) approach(here span, position int) {
	x := s.point(position)
	if outside := position < here.from || position >= here.to; outside && s.gap(x, here.node) >= s.farthest[here.node] {
		return
	}
	if !here.leaf() {
		left, right := here.halves()
		s.approach(left, position)
		s.approach(right, position)
		s.farthest[here.node] = max(s.farthest[left.node], s.farthest[right.node])
		return
	}
	farthest := float64(taken)
	for other := here.from; other < here.to; other++ {
		s.clear[other] = min(s.clear[other], s.distance(x, s.point(other)))
		farthest = max(farthest, s.clear[other])
	}
	s.farthest[here.node] = farthest
}

// firstBeyond returns the first position at no less than a distance from all that are taken.
func (s spread) firstBeyond(distance float64) int {
	here := s.root()
	for !here.leaf() {
		left, right := here.halves()
		if here = left; s.farthest[left.node] < distance {
			here = right
		}
	}
	return here.from + slices.IndexFunc(s.clear[here.from:here.to], func(d float64) bool { return d >= distance })
}

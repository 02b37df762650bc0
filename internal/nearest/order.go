package nearest

import (
	"context"
	"math"
)

// taken stands for the distance of a point that is already in the order.
const taken = -1

// spread is the state of a maximin ordering.
type spread struct {
	*Tree
	clear    []float64 // by position, the distance to the nearest point taken
	farthest []float64 // by node, the largest of those
}

// Maximin lists all indices from coarse to fine: it starts nearest the middle, and
// each later point is one that lies farthest from all before it.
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
	order := make([]int, len(t.index))
	for i := range order {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		order[i], s.clear[next] = int(t.index[next]), taken
		s.approach(t.root(), next)
		next = s.loneliest()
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

// loneliest returns the position of a point farthest from all that are taken.
func (s spread) loneliest() int {
	here := s.root()
	for !here.leaf() {
		left, right := here.halves()
		if here = left; s.farthest[right.node] > s.farthest[left.node] {
			here = right
		}
	}
	best := here.from
	for position := here.from; position < here.to; position++ {
		if s.clear[position] > s.clear[best] {
			best = position
		}
	}
	return best
}

package likelihood

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// tile is a set of targets that lie close together, and share one factorisation.
type tile struct {
	targets []int
	given   []int // observations, taken in turn from each target's nearest
	halfway int   // how many of them had been taken when each target had half of its nearest
}

const (
	maxTileTargets = 512
	maxShared      = 4096 // observations in a tile, whose matrix takes 134 MB
)

// index finds the observations near a place, by the metric of each part of a kernel.
type index struct {
	whole metric // in which targets are grouped
	parts []metric
	trees []*nearest.Tree // by part
	scans []*scan         // by part; nil for one that knows its own distance
	size  int

	// If there are several parts.
	observed  [][][]float64 // by part and axis
	variances []float64     // by part
}

func newIndex(whole metric, parts []metric, observed data.Points) *index {
	x := &index{whole: whole, parts: parts, size: observed.Len()}
	for _, part := range parts {
		var all *scan
		if !models.HasEmbedding(part.of.Kernel) {
			all = newScan(part.of, observed)
		}
		x.trees, x.scans = append(x.trees, part.tree(observed)), append(x.scans, all)
		if len(parts) > 1 {
			var few data.Points
			observed.Gather(&few, evenly(16, observed.Len()))
			x.observed, x.variances = append(x.observed, part.place(observed)), append(x.variances, vec.Sum(priorVariances(part.of, few, new(Scratch))))
		}
	}
	return x
}

// tiling groups targets into tiles. At a depth of k, each target is given at least its k nearest observations.
// A tile is as large as it can be for the arithmetic that its targets would take one by one.
type tiling struct {
	*index
	at     data.Points
	placed [][][]float64 // the targets, by part and axis

	// earlier says that the targets are the observations themselves, and each is given only those before it.
	earlier bool
}

func (x *index) tiling(at data.Points) *tiling {
	t := &tiling{index: x, at: at}
	for _, part := range x.parts {
		t.placed = append(t.placed, part.place(at))
	}
	return t
}

// blocks divides the listed targets into compact sets, each in the order of [nearest.Bisection].
func (t *tiling) blocks(targets []int) [][]int {
	var points data.Points
	t.at.Gather(&points, targets)
	blocks := [][]int{data.Pick(nil, targets, nearest.Bisection(t.whole.place(points), t.whole.lengths))}
	for len(blocks[len(blocks)-1]) > maxTileTargets {
		var halves [][]int
		for _, block := range blocks {
			halves = append(halves, block[:len(block)/2], block[len(block)/2:])
		}
		blocks = halves
	}
	return blocks
}

// lists returns the number of lists of neighbours that a target has: one for each part and, in a sum, one of companions for each.
func (x *index) lists() int { return len(x.parts) + len(x.observed) }

// share returns the length of part p's list at a depth. The parts divide the depth as they do the variance, so that the targets
// of a tile have most of their neighbours in common, but each has at least leastShare.
func (x *index) share(p, depth int) int {
	if total := vec.Sum(x.variances); total > 0 {
		depth = max(int(float64(depth)*x.variances[p]/total), x.leastShare(depth))
	}
	return min(depth, x.size)
}

// leastShare is also the length of a list of companions. All those together add at most half the depth.
func (x *index) leastShare(depth int) int {
	return max(1, min(int(2*math.Sqrt(float64(depth))), depth/(2*x.lists())))
}

// neededScans returns each part's scan, if a probe shows that its tree misses the most correlated observations, or else nil.
func (t *tiling) neededScans(targets []int, depth int) []*scan {
	const probed = 16
	needed := make([]*scan, len(t.parts))
	for p, all := range t.scans {
		if all != nil && !t.earlier && t.size > 0 &&
			all.beats(t.trees[p].Search(), t.at, t.placed[p], data.Pick(nil, targets, evenly(probed, len(targets))), t.share(p, depth)) {
			needed[p] = all
		}
	}
	return needed
}

// each calls visit with the tiles of each block, on all cores.
func (t *tiling) each(ctx context.Context, blocks [][]int, depth int, visit func(block int, tiles []tile) error) error {
	failures, scans := make([]error, len(blocks)), t.neededScans(slices.Concat(blocks...), depth)
	err := parallel.For(ctx, len(blocks), func() func(int) error {
		c := &cutter{tiling: t, depth: depth, needed: scans, taken: make([]int32, t.size)}
		for _, tree := range t.trees {
			c.searches = append(c.searches, tree.Search())
		}
		return func(b int) error {
			failures[b] = visit(b, c.cut(nil, blocks[b], c.search(&c.own, blocks[b], depth)))
			return failures[b]
		}
	})
	return firstFailure(ctx, failures, err)
}

// cutter is one goroutine's working memory for cutting blocks into tiles.
type cutter struct {
	*tiling
	depth      int
	searches   []*nearest.Search // by part
	needed     []*scan           // by part; nil where the search serves
	scratch    Scratch
	own, extra []int32 // memory for lists of neighbours

	given []int   // of the tile in hand
	taken []int32 // by observation, the turn in which it was last added to given
	turn  int32
}

// search lists each target's nearest by each part, which share the depth. The lists are kept in memory.
func (c *cutter) search(memory *[]int32, targets []int, depth int) [][]int32 {
	parts := c.lists()
	*memory = slices.Grow((*memory)[:0], (min(depth, c.size)+2*len(c.observed)*c.leastShare(depth))*len(targets))
	lists := make([][]int32, parts*len(targets))
	keep := func(found []int) []int32 {
		start := len(*memory)
		*memory = converted(*memory, found)
		return (*memory)[start:]
	}
	var place []float64
	for p, search := range c.searches {
		each := c.share(p, depth)
		if all := c.needed[p]; all != nil {
			for k, distances := range all.distances(c.at, targets, &c.scratch) {
				lists[k*parts+p] = keep(smallest(distances, each))
			}
			continue
		}
		for k, i := range targets {
			place = coordinates(place, c.placed[p], i)
			lists[k*parts+p] = keep(search.Before(place, each, c.limit(i)))
		}
	}
	for p := range c.observed {
		for k, i := range targets {
			lists[k*parts+len(c.parts)+p] = keep(c.companions(p, lists[k*parts+p], c.leastShare(depth), c.limit(i)))
		}
	}
	return lists
}

// limit returns the index below which observations may be given to a target.
func (t *tiling) limit(target int) int {
	if t.earlier {
		return target
	}
	return t.size
}

// companions returns so many observations: the nearest, by the other parts, to the first of a list of part p.
// An observation tells of one part only once the others are known there. So a station's values on either side
// of a long gap tell of its own slow part only beside the other stations' values of those days.
func (c *cutter) companions(p int, list []int32, wanted, limit int) []int {
	count := int(math.Sqrt(float64(wanted))) + 1
	var found []int
	var place []float64
	for _, j := range list {
		for other, search := range c.searches {
			if other != p && len(found) < wanted {
				place = coordinates(place, c.observed[other], int(j))
				found = append(found, search.Before(place, count, limit)...)
			}
		}
	}
	return found[:min(len(found), wanted)]
}

// cut appends the targets to tiles as one, if that is affordable, and otherwise each half of them in the same way.
func (c *cutter) cut(tiles []tile, targets []int, lists [][]int32) []tile {
	budget := float64(len(targets)) * krigingCost(c.depth, 1)
	affordable := sort.Search(maxShared, func(size int) bool { return krigingCost(size+1, len(targets)) > budget })
	most := affordable + 1
	if len(targets) == 1 {
		most = c.size + 1
	}
	c.given, c.turn = c.given[:0], c.turn+1
	if c.earlier {
		for _, i := range targets {
			c.take(int32(i))
		}
	}
	each := min(c.depth, c.size)
	c.takeInTurn(lists, 0, each/2, each, most)
	halfway := len(c.given)
	c.takeInTurn(lists, each/2, each, each, most)
	if len(c.given) >= most {
		half := len(targets) / 2
		tiles = c.cut(tiles, targets[:half], lists[:half*c.lists()])
		return c.cut(tiles, targets[half:], lists[half*c.lists():])
	}
	if !c.earlier {
		c.topUp(targets, min(affordable, c.size))
	}
	return append(tiles, tile{targets, slices.Clone(c.given), max(halfway, len(c.given)/2)})
}

// topUp adds further neighbours of a few of the targets, up to a size. It matters most inside a gap,
// where all the targets have much the same nearest, and those lie on one side.
func (c *cutter) topUp(targets []int, size int) {
	const searched = 8
	few := data.Pick(nil, targets, evenly(searched, len(targets)))
	for depth := 2 * c.depth; len(c.given) < size; depth *= 2 {
		c.takeInTurn(c.search(&c.extra, few, depth), 0, depth, depth, size)
	}
}

// takeInTurn goes through all the lists in so many turns, each at its own pace. It takes turns [from, to), until it has the most observations.
func (c *cutter) takeInTurn(lists [][]int32, from, to, turns, most int) {
	for turn := from; turn < to; turn++ {
		for _, list := range lists {
			if len(c.given) >= most {
				return
			}
			if place := turn * len(list) / turns; place < len(list) {
				c.take(list[place])
			}
		}
	}
}

func (c *cutter) take(observation int32) {
	if c.taken[observation] != c.turn {
		c.taken[observation], c.given = c.turn, append(c.given, int(observation))
	}
}

// upTo returns the numbers below n.
func upTo(n int) []int { return evenly(n, n) }

package nearest

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/covlab/covlab/internal/rng"
)

// lattice holds points with whole coordinates and lengths that are powers of two, so that ties are many and exact.
type lattice struct {
	axes    [][]float64
	lengths []float64
}

func drawLattice(t *rapid.T) lattice {
	var l lattice
	n, side := rapid.IntRange(0, 150).Draw(t, "points"), rapid.IntRange(1, 40).Draw(t, "side")
	random := rng.New(rapid.Int64().Draw(t, "seed"), rng.Diagnostics, 0)
	for range rapid.IntRange(1, 4).Draw(t, "axes") {
		axis := make([]float64, n)
		for i := range axis {
			axis[i] = float64(random.IntN(side))
		}
		l.axes, l.lengths = append(l.axes, axis), append(l.lengths, math.Ldexp(1, random.IntN(5)-2))
	}
	return l
}

func (l lattice) distance(i, j int) (sum float64) {
	for a, axis := range l.axes {
		d := (axis[i] - axis[j]) / l.lengths[a]
		sum += d * d
	}
	return sum
}

func TestSearchEqualsSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, k := drawLattice(t), rapid.IntRange(0, 100).Draw(t, "k")
		search := New(l.axes, l.lengths).Search()
		for i := range l.axes[0] {
			var at []float64
			for _, axis := range l.axes {
				at = append(at, axis[i])
			}
			var want []int
			for j := range i {
				want = append(want, j)
			}
			slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(l.distance(i, a), l.distance(i, b)) })
			if got, want := search.Before(at, k, i), want[:min(k, len(want))]; !slices.Equal(got, want) {
				t.Fatalf("point %d: got %v, want %v", i, got, want)
			}
		}
	})
}

func TestRenumberingEqualsANewTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := drawLattice(t)
		order := rng.New(1, rng.Diagnostics, 0).Perm(len(l.axes[0]))
		tree, reordered := New(l.axes, l.lengths), make([][]float64, len(l.axes))
		tree.Renumber(order)
		for a, axis := range l.axes {
			for _, i := range order {
				reordered[a] = append(reordered[a], axis[i])
			}
		}
		search, fresh := tree.Search(), New(reordered, l.lengths).Search()
		for i := range order {
			if got, want := search.Before(tree.point(i), 7, i), fresh.Before(tree.point(i), 7, i); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}

func TestBisectionSeparatesEveryPairOfHalves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := drawLattice(t)
		order := Bisection(l.axes, l.lengths)
		if len(slices.Compact(slices.Sorted(slices.Values(order)))) != len(l.axes[0]) {
			t.Fatalf("%v does not list each point once", order)
		}
		for lists := [][]int32{order}; len(lists) > 0; lists = lists[1:] {
			if len(lists[0]) <= 2 {
				continue
			}
			left, right := lists[0][:len(lists[0])/2], lists[0][len(lists[0])/2:]
			separates := func(axis []float64) bool {
				along := func(i, j int32) int { return cmp.Compare(axis[i], axis[j]) }
				return along(slices.MaxFunc(left, along), slices.MinFunc(right, along)) <= 0
			}
			if !slices.ContainsFunc(l.axes, separates) {
				t.Fatalf("no axis separates %v from %v", left, right)
			}
			lists = append(lists, left, right)
		}
	})
}

func TestMaximinTakesFarPointsFirst(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		l := drawLattice(t)
		order, err := New(l.axes, l.lengths).Maximin(ctx)
		if err != nil || len(order) != len(l.axes[0]) {
			t.Fatalf("%d points, error %v", len(order), err)
		}
		distances := slices.Repeat([]float64{math.Inf(1)}, len(order))
		for rank, i := range order {
			if distances[i] < 0 || distances[i] < 0.81*slices.Max(distances) {
				t.Fatalf("rank %d is at %v, but the farthest at %v", rank, distances[i], slices.Max(distances))
			}
			for j := range distances {
				distances[j] = min(distances[j], l.distance(i, j))
			}
			distances[i] = -1
		}
	})
}

func TestRepeatedSearchesAllocateNothing(t *testing.T) {
	axis := make([]float64, 2000)
	for i := range axis {
		axis[i] = float64(i)
	}
	search := New([][]float64{axis}, []float64{1}).Search()
	searchAll := func() {
		for _, k := range []int{5, 300, 40} {
			search.Nearest(axis[700:701], k)
		}
	}
	searchAll()
	if allocations := testing.AllocsPerRun(5, searchAll); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

package likelihood

import (
	"cmp"
	"context"
	"sync"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// Workspace is what one goroutine needs to draw a few observations and work on them.
type Workspace struct {
	Scratch
	Stream models.Stream
	Draw   data.Draw

	points        data.Points
	targets       data.Points
	values        [][]float64
	ranks         []int
	rows, columns []int32 // an entry of a lagTable lies at the sum of the two
	tree          *nearest.Tree
	search        *nearest.Search // of tree
}

// searchOf returns the workspace's search of a tree.
func (w *Workspace) searchOf(tree *nearest.Tree) *nearest.Search {
	if w.tree != tree {
		w.tree, w.search = tree, tree.Search()
	}
	return w.search
}

var workspaces = sync.Pool{New: func() any { return new(Workspace) }}

// ForEach calls body for each i below n, on all cores, with a workspace for each call.
// Of several errors it returns that of the least i, whichever came first.
func ForEach(ctx context.Context, n int, body func(i int, w *Workspace) error) error {
	failures := make([]error, n)
	err := parallel.For(ctx, n, func() func(int) error {
		return func(i int) error {
			w := workspaces.Get().(*Workspace)
			defer workspaces.Put(w)
			failures[i] = body(i, w)
			return cmp.Or(ctx.Err(), failures[i])
		}
	})
	return firstFailure(ctx, failures, err)
}

// firstFailure returns the error of a loop that does not depend on which of its bodies failed first.
func firstFailure(ctx context.Context, failures []error, err error) error {
	return cmp.Or(ctx.Err(), cmp.Or(failures...), err)
}

// Sum adds up a vector for each of many items, in an order that does not depend on the number of cores.
type Sum struct {
	count    int
	partials [][]float64 // each over a stretch of the items
	own      Workspace   // for a single item, which may then use all the cores itself
}

// NewSum prepares for count vectors of one size, added in at most so many stretches.
func NewSum(ctx context.Context, size, count, stretches int) *Sum {
	s := &Sum{count: count, partials: make([][]float64, min(count, stretches))}
	for i := range s.partials {
		s.partials[i] = make([]float64, size)
	}
	s.own.Share(ctx)
	return s
}

// Of returns the total, which is valid until the next call. add adds item i's vector to sum, with a workspace that has been reset.
func (s *Sum) Of(ctx context.Context, add func(sum []float64, i int, w *Workspace) error) ([]float64, error) {
	addStretch := func(k int, w *Workspace) error {
		clear(s.partials[k])
		for i := k * s.count / len(s.partials); i < (k+1)*s.count/len(s.partials); i++ {
			w.Reset()
			if err := cmp.Or(add(s.partials[k], i, w), ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	}
	total := s.partials[0]
	if s.count == 1 {
		return total, addStretch(0, &s.own)
	}
	err := ForEach(ctx, len(s.partials), addStretch)
	for _, partial := range s.partials[1:] {
		vec.AddTo(total, total, partial)
	}
	return total, err
}

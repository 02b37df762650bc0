package likelihood

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/models"
)

// neighbours is the solver that conditions each point on a fixed number of its nearest.
type neighbours struct {
	*vecchia
	note string // on its predictions
	tree func() *nearest.Tree
}

func newNeighbours(m *models.Model, obs *data.Observations, p Policy, note string) *neighbours {
	n := &neighbours{vecchia: newVecchia(m, obs, p), note: note}
	n.tree = sync.OnceValue(func() *nearest.Tree { return n.metric.tree(obs.Points()) })
	return n
}

func (n *neighbours) Predict(ctx context.Context, at data.Points, columns [][]float64) (Kriged, error) {
	kriged := newKriged(n.model, at.Len(), len(columns))
	kriged.Notes = []string{n.note}
	if at.Len() == 0 {
		return kriged, nil
	}
	return kriged, kriged.fromNearest(ctx, n.model, n.obs, n.metric, n.tree(), n.count, at, columns)
}

// fromNearest kriges each point from so many of the observations, which the tree holds.
func (kriged Kriged) fromNearest(ctx context.Context, m *models.Model, obs *data.Observations, by metric, tree *nearest.Tree, count int, at data.Points, columns [][]float64) error {
	const stretch = 64
	placed := by.place(at)
	return ForEach(ctx, (at.Len()+stretch-1)/stretch, func(b int, w *Workspace) error {
		defer countKriging(ctx, m, count, 1, min(stretch, at.Len()-b*stretch))
		for i := b * stretch; i < min((b+1)*stretch, at.Len()); i++ {
			w.Reset()
			from := w.searchOf(tree).Nearest(coordinates(w.Floats(len(placed)), placed, i), count)
			obs.Gather(&w.points, from)
			k, err := newKriging(m, w.points, at.Slice(i, i+1), &w.Scratch)
			if err != nil {
				return err
			}
			values := picked(columns, from, &w.Scratch)
			for _, column := range values {
				k.weigh(column)
			}
			if err := kriged.fill(i, i+1, k, values); err != nil {
				return err
			}
		}
		return nil
	})
}

func (n *neighbours) Joint(ctx context.Context, at data.Points, columns [][]float64) (Kriged, *mat.Dense, error) {
	kriged, err := n.Predict(ctx, at, columns)
	if err != nil {
		return Kriged{}, nil, err
	}
	search, placed, tiles := n.tree().Search(), n.metric.place(at), make([]tile, at.Len())
	for i := range tiles {
		tiles[i] = tile{targets: []int{i}, given: append([]int(nil), search.Nearest(coordinates(nil, placed, i), n.count)...)}
	}
	return jointOfTiles(ctx, n.model, n.obs, tiles, at, columns, kriged)
}

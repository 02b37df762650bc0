package likelihood

import (
	"context"
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/models"
)

// neighbours is the solver that conditions each point on its nearest. Distances follow the model's
// correlation lengths as they are when the solver is made, so that its likelihood is smooth in the parameters.
type neighbours struct {
	*vecchia
	reason string // why it is used, as the start of a sentence
	tree   func() *nearest.Tree
}

func newNeighbours(m *models.Model, obs *data.Observations, count int, reason string) *neighbours {
	n := &neighbours{vecchia: newVecchia(m, obs, count), reason: reason}
	n.tree = sync.OnceValue(func() *nearest.Tree { return nearest.New(obs.Points().Axes, n.lengths) })
	return n
}

func (n *neighbours) notes() []string {
	return []string{fmt.Sprintf("%s, so each prediction uses its %d nearest observations (eval.neighbours).", n.reason, n.count)}
}

func (n *neighbours) Predict(ctx context.Context, at data.Points, columns [][]float64) (Kriged, error) {
	const stretch = 64
	tree := n.tree()
	kriged := newKriged(n.model, at.Len(), len(columns))
	kriged.Notes = n.notes()
	return kriged, ForEach(ctx, (at.Len()+stretch-1)/stretch, func(k int, w *Workspace) error {
		var place []float64
		for i := k * stretch; i < min((k+1)*stretch, at.Len()); i++ {
			place = at.Coordinates(place, i)
			if err := kriged.fillOne(i, at, n.model, n.obs, w.searchOf(tree).Nearest(place, n.count), columns, w); err != nil {
				return err
			}
		}
		return nil
	})
}

// fillOne kriges point i from the listed observations.
func (kriged Kriged) fillOne(i int, at data.Points, m *models.Model, obs *data.Observations, from []int, columns [][]float64, w *Workspace) error {
	w.Reset()
	obs.Gather(&w.points, from)
	k, err := newKriging(m, w.points, at.Slice(i, i+1), &w.Scratch)
	if err != nil {
		return err
	}
	weighed := make([][]float64, len(columns))
	for c, column := range columns {
		weighed[c] = k.weigh(data.Pick(w.Floats(len(from)), column, from))
	}
	return kriged.fill(i, i+1, k, weighed)
}

// Joint conditions on the observations that are among the nearest of any of the points.
func (n *neighbours) Joint(ctx context.Context, at data.Points, columns [][]float64) (Kriged, *mat.Dense, error) {
	tree := n.tree()
	search, wanted := tree.Search(), make([]bool, n.obs.Len())
	for i := range at.Len() {
		for _, j := range search.Nearest(at.Coordinates(nil, i), n.count) {
			wanted[j] = true
		}
	}
	var near []int
	for j := range wanted {
		if wanted[j] {
			near = append(near, j)
		}
	}
	if len(near) > maxConditioned {
		return Kriged{}, nil, fmt.Errorf("joint samples at these points depend on %d observations, past the limit of %d; ask for fewer points, or lower eval.neighbours", len(near), maxConditioned)
	}
	var inputs data.Points
	n.obs.Gather(&inputs, near)
	kept := make([][]float64, len(columns))
	for c, column := range columns {
		kept[c] = data.Pick(nil, column, near)
	}
	kriged, covariance, err := NewDense(n.model, inputs, 0).Joint(ctx, at, kept)
	kriged.Notes = n.notes()
	return kriged, covariance, err
}

package eval

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
)

// fieldMaps grids the predictions of a plain regression on two inputs. Other data have none.
func fieldMaps(protocol string, set *data.Set, targets *data.Observations, predicted data.Normals) []result.FieldMaps {
	if set.All.Timed || len(set.All.Sites) != 2 {
		return nil
	}
	axes := set.All.Sites
	m := result.FieldMaps{Protocol: protocol}
	m.X, m.Y = gridOver(axes[0], axes[1])
	layer := func(sites []int32, values []float64) result.Layer {
		sums, counts := make([]float64, m.X.Count*m.Y.Count), make([]float64, m.X.Count*m.Y.Count)
		for i, site := range sites {
			cell := m.Y.Of(axes[1][site])*m.X.Count + m.X.Of(axes[0][site])
			sums[cell], counts[cell] = sums[cell]+values[i], counts[cell]+1
		}
		vec.DivTo(sums, sums, counts)
		return result.NewLayer(sums)
	}
	truths := set.Originals(targets)
	means, sds, errs := make([]float64, len(truths)), make([]float64, len(truths)), make([]float64, len(truths))
	for i, truth := range truths {
		e := predicted.At(i).Estimate()
		means[i], sds[i], errs[i] = e.Mean, e.SD, e.Mean-truth
	}
	m.Data = layer(slices.Concat(set.Train.Site, targets.Site), slices.Concat(set.Originals(set.Train), truths))
	m.Mean, m.Error = layer(targets.Site, means), layer(targets.Site, errs)
	if predicted.SD != nil {
		m.SD = layer(targets.Site, sds)
	}
	return []result.FieldMaps{m}
}

// gridOver returns cells that cover points, about three to a cell. Few points get cells that look like square marks.
// The cells are square, unless the extents are too unlike for one map. Points on a coarser lattice get a cell each.
func gridOver(x, y []float64) (across, up result.Bins) {
	const fewest, most, pointsInCell, mostAspect = 1600, 40_000, 3, 2.5
	across.First, across.Last = vec.Range(x)
	up.First, up.Last = vec.Range(y)
	cells, aspect := float64(min(max(len(x)/pointsInCell, fewest), most)), 1.0
	if up.Last > up.First {
		aspect = min(max((across.Last-across.First)/(up.Last-up.First), 1/mostAspect), mostAspect)
	}
	across.Count, up.Count = latticeWithin(x, int(math.Sqrt(cells*aspect))), latticeWithin(y, int(math.Sqrt(cells/aspect)))
	return across, up
}

// latticeWithin returns the number of distinct coordinates if they are fewer than most and evenly spaced, and otherwise most.
func latticeWithin(x []float64, most int) int {
	distinct := slices.Compact(slices.Sorted(slices.Values(x)))
	if len(distinct) >= most {
		return most
	}
	lattice := result.Bins{First: distinct[0], Last: distinct[len(distinct)-1], Count: len(distinct)}
	for i, at := range distinct {
		if lattice.Of(at) != i {
			return most
		}
	}
	return lattice.Count
}

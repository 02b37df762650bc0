package likelihood

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// jointOfTiles returns the joint distribution at points that were kriged in tiles. If all the tiles' observations fit in
// one dense matrix, it conditions on them together. Otherwise it gives the covariance of the kriged means' errors.
func jointOfTiles(ctx context.Context, m *models.Model, obs *data.Observations, tiles []tile, at data.Points, columns [][]float64, kriged Kriged) (Kriged, *mat.Dense, error) {
	if !m.Traits.Definite {
		return Kriged{}, nil, ErrNoCovariance
	}
	near := unionOf(tiles)
	if len(near) > maxConditioned {
		covariance, err := errorCovariance(ctx, m, obs, tiles, at, kriged.Variance)
		return kriged, covariance, err
	}
	var inputs data.Points
	obs.Gather(&inputs, near)
	joint, covariance, err := NewDense(m, inputs, 0).Joint(ctx, at, picked(columns, near, new(Scratch)))
	joint.Notes, joint.Error = kriged.Notes, kriged.Error
	return joint, covariance, err
}

// unionOf lists the tiles' observations in order.
func unionOf(tiles []tile) (all []int) {
	for _, t := range tiles {
		all = append(all, t.given...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// maxJointEntries bounds the kernel's values in an error covariance: about half a minute's worth.
const maxJointEntries = 2e10

// errorCovariance returns, in its upper triangle, the covariance of the errors f(z) - w'y of kriging in tiles.
// Errors in different tiles are correlated as the model says, so the matrix is positive semi-definite.
//
// Where that is too much work, the correlations are those from each tile's nearer observations. The variances stay as given.
func errorCovariance(ctx context.Context, m *models.Model, obs *data.Observations, tiles []tile, at data.Points, variance []float64) (*mat.Dense, error) {
	near := unionOf(tiles)
	for {
		total := 0
		for _, t := range tiles {
			total += len(t.given)
		}
		if float64(total)*float64(len(near)) <= maxJointEntries {
			break
		}
		for k, t := range tiles {
			tiles[k].given = t.given[:(3*len(t.given)+1)/4]
		}
		near = unionOf(tiles)
	}

	// The errors are combinations of the values at all these points: the targets, and then the observations.
	var all data.Points
	obs.Gather(&all, near)
	all = joined(at, all)
	errs := make([]combination, len(tiles))
	err := ForEach(ctx, len(tiles), func(k int, w *Workspace) (err error) {
		rows := slices.Clone(tiles[k].targets)
		for _, j := range tiles[k].given {
			row, _ := slices.BinarySearch(near, j)
			rows = append(rows, at.Len()+row)
		}
		errs[k], err = krigingErrors(m, all, rows, len(tiles[k].targets), w)
		return err
	})
	if err != nil {
		return nil, err
	}
	covariance := mat.NewDense(at.Len(), at.Len(), nil)
	err = ForEach(ctx, len(tiles), func(k int, w *Workspace) error {
		errs[k].covariances(covariance, errs[:k+1], m, all, w)
		return nil
	})
	rescale(covariance, variance)
	return covariance, err
}

// joined lists two sets of points one after the other.
func joined(a, b data.Points) data.Points {
	all := data.Points{Timed: b.Timed}
	for axis := range a.Axes {
		all.Axes = append(all.Axes, slices.Concat(a.Axes[axis], b.Axes[axis]))
	}
	for i := range a.Len() {
		all.Site = append(all.Site, a.SiteOf(i))
	}
	all.Site = append(all.Site, b.Site...)
	return all
}

// combination is one tile's errors: a column of weights for each target, on the values at some rows of all the points.
type combination struct {
	rows    []int // the targets, and then the observations
	weights *mat.Dense
	noise   []float64 // by observation, the variance of its noise
}

// krigingErrors returns the weights [I; -A^-1 K(x, z)], given the rows and how many of them are targets.
func krigingErrors(m *models.Model, all data.Points, rows []int, targets int, w *Workspace) (combination, error) {
	w.Reset()
	all.Gather(&w.targets, rows[:targets])
	all.Gather(&w.points, rows[targets:])
	sys, err := newSystem(m, w.points, &w.Scratch)
	if err != nil {
		return combination{}, err
	}
	k, err := sys.krige(w.targets, &w.Scratch)
	if err != nil {
		return combination{}, err
	}
	sys.factor.(cholesky).BackwardMatrix(k.left, &w.Scratch)
	c := combination{rows, mat.NewDense(len(rows), targets, nil), m.Noises(w.points)}
	linalg.AddDiagonal(c.weights, 1)
	for j := range w.points.Len() {
		vec.ScaleTo(c.weights.RawRowView(targets+j), -1, k.left.RawRowView(j))
	}
	return c, nil
}

// covariances sets the entries of dst between this tile's targets and those of the others, which include it.
func (c combination) covariances(dst *mat.Dense, others []combination, m *models.Model, all data.Points, w *Workspace) {
	w.Reset()
	_, targets := c.weights.Dims()
	// place numbers the points that the other tiles use. Row place[i] of with will hold the covariances of value i with the errors.
	var used []int
	place := slices.Repeat([]int32{-1}, all.Len())
	for _, other := range others {
		for _, row := range other.rows {
			if place[row] < 0 {
				place[row], used = int32(len(used)), append(used, row)
			}
		}
	}
	const stretch, width = 256, 64 // of the points and of the targets that are taken at a time, which bounds the memory
	all.Gather(&w.points, c.rows)
	var s Scratch
	for first := 0; first < targets; first += width {
		w.Reset()
		own := c.rows[first:min(first+width, targets)]
		weights := c.weights.Slice(0, len(c.rows), first, first+len(own)).(*mat.Dense)
		with := w.Matrix(len(used), len(own))
		with.Zero()
		for from := 0; from < len(used); from += stretch {
			s.Reset()
			all.Gather(&w.targets, used[from:min(from+stretch, len(used))])
			cross := s.Matrix(w.targets.Len(), len(c.rows))
			m.Cross(cross, w.targets, w.points)
			linalg.AddMul(s.Rows(with, from, from+w.targets.Len()), 1, cross, linalg.Plain, weights, linalg.Plain, &s)
		}
		for j, noise := range c.noise {
			vec.Axpy(with.RawRowView(int(place[c.rows[targets+j]])), noise, weights.RawRowView(targets+j))
		}
		for _, other := range others {
			s.Reset()
			_, theirs := other.weights.Dims()
			gathered, block := s.Matrix(len(other.rows), len(own)), s.Matrix(theirs, len(own))
			for r, row := range other.rows {
				copy(gathered.RawRowView(r), with.RawRowView(int(place[row])))
			}
			block.Zero()
			linalg.AddMul(block, 1, other.weights, linalg.Transposed, gathered, linalg.Plain, &s)
			for a, i := range other.rows[:theirs] {
				for b, j := range own {
					dst.Set(min(i, j), max(i, j), block.At(a, b))
				}
			}
		}
	}
}

// rescale gives a covariance, in its upper triangle, other variances and the same correlations.
func rescale(covariance *mat.Dense, variance []float64) {
	factors := make([]float64, len(variance))
	for i, wanted := range variance {
		if own := covariance.At(i, i); own > 0 {
			factors[i] = math.Sqrt(min(wanted/own, 1))
		}
	}
	for i, factor := range factors {
		row := covariance.RawRowView(i)
		vec.MulTo(row, row, factors)
		vec.ScaleTo(row, factor, row)
		row[i] = variance[i]
	}
}

package likelihood

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

const (
	// densityTolerance is the error for each value at which a log density has settled.
	densityTolerance = 0.002

	// solveWork is the number of operations, about a quarter of a second, up to which Solve takes more neighbours.
	solveWork = 1e10
)

// Settled reports whether the error is small, for the number of values.
func (d Density) Settled() bool { return d.Error <= densityTolerance*float64(d.N) }

// automatic is the solver that works in tiles, checks its own error, and takes more neighbours until that is small.
// The kernel must be a covariance.
type automatic struct {
	*vecchia
	index func() *index
	exact Solver // for when neighbours turn out to be the greater work; nil if the matrix is too large
}

func newAutomatic(m *models.Model, obs *data.Observations, p Policy) *automatic {
	a := &automatic{vecchia: newVecchia(m, obs, p)}
	a.index = sync.OnceValue(func() *index { return newIndex(a.metric, metricsOfParts(m, obs), obs.Points()) })
	if obs.Len() <= maxLastResort {
		a.exact = NewDense(m, obs.Points(), 0)
	}
	return a
}

// exactWork returns the operations in a pass from which the exact solver is the better buy. More passes would follow it.
func (a *automatic) exactWork(targets int) float64 {
	if a.exact == nil {
		return math.Inf(1)
	}
	return krigingCost(a.obs.Len(), targets) / 8
}

func (a *automatic) Predict(ctx context.Context, at data.Points, columns [][]float64) (Kriged, error) {
	if at.Len() == 0 {
		return newKriged(a.model, 0, len(columns)), nil
	}
	s, err := a.settle(ctx, at, columns, false)
	if s.wantsExact {
		return a.exact.Predict(ctx, at, columns)
	}
	return s.kriged, err
}

func (a *automatic) settle(ctx context.Context, at data.Points, columns [][]float64, keepTiles bool) (*settling, error) {
	s := newSettling(a.model, a.obs, a.index(), at, columns, newKriged(a.model, at.Len(), len(columns)))
	s.keep, s.exactWork = keepTiles, a.exactWork(at.Len())
	err := s.run(ctx, a.count, 1)
	s.kriged.setError("The observations are too many for the exact posterior", s.squares)
	return s, err
}

func (a *automatic) Joint(ctx context.Context, at data.Points, columns [][]float64) (Kriged, *mat.Dense, error) {
	s, err := a.settle(ctx, at, columns, true)
	if err != nil {
		return Kriged{}, nil, err
	}
	if s.wantsExact {
		return a.exact.Joint(ctx, at, columns)
	}
	// Each target belongs to the last tile that predicted it.
	var tiles []tile
	done := make([]bool, at.Len())
	for _, t := range slices.Backward(slices.Concat(s.tiles...)) {
		t.targets = slices.DeleteFunc(slices.Clone(t.targets), func(i int) bool { return done[i] })
		for _, i := range t.targets {
			done[i] = true
		}
		if len(t.targets) > 0 {
			tiles = append(tiles, t)
		}
	}
	return jointOfTiles(ctx, a.model, a.obs, tiles, at, columns, s.kriged)
}

// LogDensity doubles the neighbours until the density settles. It allows for twice the last change.
func (a *automatic) LogDensity(ctx context.Context, y []float64) (Density, error) {
	at := func(depth int) (Density, error) {
		logDet, gram, err := a.whiten(ctx, depth, [][]float64{y})
		if err != nil {
			return Density{}, err
		}
		return a.density(logDet, gram.At(0, 0), depth), nil
	}
	depth, deepest := max(a.count, leastDepth), depthWithin(maxWork/float64(len(y))+maxWorkEach)
	last, err := at(depth / 2)
	for first := true; err == nil && last.Neighbours > 0 && (first || !last.Settled() && depth <= deepest); first = false {
		if !first && float64(len(y))*krigingCost(depth, 1) > a.exactWork(0) {
			return a.exact.LogDensity(ctx, y)
		}
		var next Density
		next, err = at(depth)
		if !first && errors.Is(err, linalg.ErrNotDefinite) {
			return last, nil
		}
		if next.Neighbours > 0 {
			// The change in the determinant is what the model expects. It shows an error that chance hides in the total.
			next.Error = max(2*math.Abs(next.LogDensity()-last.LogDensity()), math.Abs(next.LogDet-last.LogDet))
		}
		last, depth = next, 2*depth
	}
	return last, err
}

func (a *automatic) Solve(ctx context.Context, columns [][]float64) (*mat.Dense, error) {
	if tiles := slabs(a.obs); tiles != nil {
		n, points := len(columns), a.obs.Points()
		sum, err := NewSum(ctx, n*n+1, len(tiles), stretches).Of(ctx, func(sum []float64, k int, w *Workspace) error {
			return a.addTile(sum, tiles[k], points, columns, w)
		})
		if err == nil {
			return mat.NewDense(n, n, sum[:n*n]), nil
		} else if !errors.Is(err, linalg.ErrNotDefinite) {
			return nil, err
		}
	}
	parts := float64(max(1, len(a.model.Summands()))) // each has its own values to work out, and its own neighbours
	_, gram, err := a.whiten(ctx, max(a.count, depthWithin(solveWork/(parts*parts*float64(a.obs.Len())))), columns)
	if errors.Is(err, linalg.ErrNotDefinite) {
		return a.vecchia.Solve(ctx, columns)
	}
	return gram, err
}

// slabs cuts the record of a small network into tiles of consecutive observations, each given the two steps before it, or more.
// Those need no search, and share far more than tiles of nearest neighbours do. It returns nil for any other data.
func slabs(obs *data.Observations) (tiles []tile) {
	const targets, mostInStep = 96, 128
	if !obs.Timed || len(obs.ObservedSites()) > mostInStep {
		return nil
	}
	all := upTo(obs.Len())
	for from := 0; from < obs.Len(); from += targets {
		to := min(from+targets, obs.Len())
		first, _ := obs.Span(int(obs.Step[from])-2, 0)
		tiles = append(tiles, tile{targets: all[from:to], given: slices.Clone(all[max(0, min(first, from-targets)):to])})
	}
	return tiles
}

// whiten returns log det A and C'A^-1 C by Vecchia's approximation in tiles (Guinness's grouping).
// Each value is conditioned on all of its tile's observations that rank before it.
func (a *automatic) whiten(ctx context.Context, depth int, columns [][]float64) (logDet float64, gram *mat.Dense, err error) {
	r, err := a.ranked(ctx)
	if err != nil {
		return 0, nil, err
	}
	t := newIndex(a.metric, metricsOfParts(a.model, a.obs), r.points).tiling(r.points)
	t.earlier = true
	n, ranked, blocks := len(columns), picked(columns, r.order, new(Scratch)), t.blocks(upTo(a.obs.Len()))
	sums := make([][]float64, len(blocks)) // the matrix, and then the determinant
	err = t.each(ctx, blocks, depth, func(block int, tiles []tile) (err error) {
		sums[block], err = NewSum(ctx, n*n+1, len(tiles), stretches).Of(ctx, func(sum []float64, k int, w *Workspace) error {
			defer countKriging(ctx, a.model, len(tiles[k].given), 0, 1)
			return a.addTile(sum, tiles[k], r.points, ranked, w)
		})
		return err
	})
	if err != nil {
		return 0, nil, err
	}
	for _, sum := range sums[1:] {
		vec.AddTo(sums[0], sums[0], sum)
	}
	return sums[0][n*n], mat.NewDense(n, n, sums[0][:n*n]), nil
}

// addTile adds the products of the standardised prediction errors of a tile's targets, and then their log variances.
func (a *automatic) addTile(sum []float64, t tile, points data.Points, columns [][]float64, w *Workspace) error {
	slices.Sort(t.given)
	points.Gather(&w.points, t.given)
	k := w.Matrix(len(t.given), len(t.given))
	a.model.Covariance(k, w.points)
	factor, err := linalg.NewCholesky(k, &w.Scratch)
	if err != nil {
		return err
	}
	n, white := len(columns), picked(columns, t.given, &w.Scratch)
	for _, column := range white {
		factor.Forward(column)
	}
	errs := w.Floats(n)
	for _, rank := range t.targets {
		row, _ := slices.BinarySearch(t.given, rank)
		errs = coordinates(errs, white, row)
		for c, e := range errs {
			vec.Axpy(sum[c*n:][:n], e, errs)
		}
		sum[n*n] += float64(2 * vec.Log(factor.U.At(row, row)))
	}
	return nil
}

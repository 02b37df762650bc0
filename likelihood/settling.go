package likelihood

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

const (
	// Tolerance is the [Kriged.Error] at which predictions have settled.
	Tolerance = 0.1

	// allowance multiplies the estimate of an error, which assumes that its square falls as one over the neighbours.
	allowance = 1.5

	// The depth of tiles lies between these.
	leastDepth, maxDepth = 16, 2048

	// Predictions take at least the first number of operations, about 50 ms, since so few cost nothing.
	// One pass over them takes at most the second, about a minute, and the third for each target.
	leastWork, maxWork, maxWorkEach = 2e9, 3e12, 1e7
)

// depthWithin returns the greatest depth at which a target takes at most so many operations.
func depthWithin(work float64) int {
	return sort.Search(maxDepth, func(depth int) bool { return krigingCost(depth+1, 1) > work })
}

// settling predicts in tiles, and deepens those whose means still move.
type settling struct {
	*tiling
	model   *models.Model
	obs     *data.Observations
	columns [][]float64
	kriged  Kriged

	squares []float64 // by target, its tile's mean squared error, in variances of an observation
	tiles   [][]tile  // by pass, if keep is set
	keep    bool

	exactWork  float64 // run stops before a pass that would take more operations, and sets wantsExact
	wantsExact bool
}

// newSettling prepares to fill kriged, at one or more points.
func newSettling(m *models.Model, obs *data.Observations, x *index, at data.Points, columns [][]float64, kriged Kriged) *settling {
	return &settling{tiling: x.tiling(at), model: m, obs: obs, columns: columns, kriged: kriged, squares: make([]float64, at.Len()), exactWork: math.Inf(1)}
}

// run starts from a depth. share is these targets' part of all that are being predicted, and so of the work.
func (s *settling) run(ctx context.Context, depth int, share float64) error {
	targets := upTo(s.at.Len())
	depth = max(depth, leastDepth)
	if err := s.pass(ctx, targets, depth, true); err != nil {
		return err
	}
	next := depthWithin(share * leastWork / float64(len(targets)))
	if next < 2*depth {
		targets, next = s.unsettled(depth)
	}
	for len(targets) > 0 {
		next = min(next, depthWithin(share*maxWork/float64(len(targets))+maxWorkEach))
		s.wantsExact = float64(len(targets))*krigingCost(next, 1) > s.exactWork
		if s.wantsExact || 4*next < 5*depth {
			break
		}
		depth = next
		if err := s.pass(ctx, targets, depth, false); err != nil {
			return err
		}
		targets, next = s.unsettled(depth)
	}
	return nil
}

// unsettled returns the targets to predict again, and the depth that should settle them.
// Once the whole has settled, those are only the tiles that are far worse than the rest.
func (s *settling) unsettled(depth int) (targets []int, next int) {
	const settled = Tolerance * Tolerance
	excess, limit := vec.Sum(s.squares)/float64(len(s.squares))/settled, settled/4
	if excess <= 1 {
		excess, limit = 2, 9*settled
	}
	for i, square := range s.squares {
		if square > limit {
			targets = append(targets, i)
		}
	}
	return targets, int(float64(depth) * min(max(1.2*excess, 1.4), 2))
}

// pass predicts the listed targets. After the first, a tile whose matrix has become singular keeps the predictions that it has.
func (s *settling) pass(ctx context.Context, targets []int, depth int, first bool) error {
	blocks := s.blocks(targets)
	kept := make([][]tile, len(blocks))
	err := s.each(ctx, blocks, depth, func(block int, tiles []tile) error {
		failed := make([]bool, len(tiles))
		err := ForEach(ctx, len(tiles), func(k int, w *Workspace) error {
			err := s.predict(tiles[k], w)
			countKriging(ctx, s.model, len(tiles[k].given), len(tiles[k].targets), 1)
			if failed[k] = err != nil; first {
				return err
			}
			return nil
		})
		for k, t := range tiles {
			if s.keep && !failed[k] {
				kept[block] = append(kept[block], t)
			}
		}
		return err
	})
	s.tiles = append(s.tiles, slices.Concat(kept...))
	return err
}

// predict kriges a tile's targets, and estimates their error.
func (s *settling) predict(t tile, w *Workspace) error {
	w.Reset()
	s.obs.Gather(&w.points, t.given)
	s.at.Gather(&w.targets, t.targets)
	sys, err := newSystem(s.model, w.points, &w.Scratch)
	if err != nil {
		return err
	}
	k, err := sys.krige(w.targets, &w.Scratch)
	if err != nil {
		return err
	}
	values, means := picked(s.columns, t.given, &w.Scratch), w.Floats(len(t.targets))
	square := 0.0
	if len(t.given) < s.obs.Len() {
		square = s.squaredError(t, sys.factor.(cholesky), k, values[0], &w.Scratch)
	}
	for c, column := range values {
		if err := k.means(means, k.weigh(column)); err != nil {
			return err
		}
		for j, i := range t.targets {
			s.kriged.Means[c][i] = means[j]
		}
	}
	for j, i := range t.targets {
		s.kriged.Variance[i], s.squares[i] = k.variance[j], square
	}
	return nil
}

// squaredError estimates the mean squared distance of a tile's means from the exact ones, in variances of an observation.
//
// With A = U'U, W = U'^-1 K(x, z) and e = U'^-1 y, a mean is the sum over the observations j of W[j] e[j], and the first
// terms of that sum are the mean from the first observations. So the terms past halfway are how far they moved it, and
// the sum of their W[j]^2 is the square that the model expects of that move. The larger of the two is taken.
func (s *settling) squaredError(t tile, factor cholesky, k kriging, y []float64, scratch *Scratch) float64 {
	const rounding = 1e-12 // of a variance, where a target is an observation and there is no nugget
	size, halfway := len(t.given), min(t.halfway, len(t.given)-1)
	innovations, later := scratch.Floats(size), scratch.Rows(k.left, halfway, size)
	copy(innovations, y)
	factor.Forward(innovations)
	moves, expected := scratch.Floats(len(t.targets)), scratch.Zeros(len(t.targets))
	linalg.MulVec(moves, later, linalg.Transposed, innovations[halfway:])
	linalg.AddColumnProducts(expected, later, later)

	var seen, foreseen float64
	least := float64(rounding * factor.U.At(0, 0) * factor.U.At(0, 0))
	for j, move := range moves {
		variance := max(k.variance[j]+s.model.Noise(), least)
		seen, foreseen = seen+move*move/variance, foreseen+expected[j]/variance
	}
	// If the square falls as c/m with m observations, the step from h to m removes (m - h)/h times what is left.
	return allowance * allowance * max(seen, foreseen) / float64(len(moves)) * float64(halfway) / float64(size-halfway)
}

// setError pools the targets' squared errors, and words the result. The reason is the start of a sentence.
// The figure is rounded up coarsely, so that the folds of one run mostly say the same.
func (kriged *Kriged) setError(reason string, squares []float64) {
	kriged.Error = math.Sqrt(vec.Sum(squares) / float64(len(squares)))
	figure, until := math.Ceil(kriged.Error*10)/10, "They had not settled at the limit of the solver's work: their means may be as far as"
	for _, step := range []float64{Tolerance, 0.05, 0.01} {
		if kriged.Error <= step {
			figure, until = step, "Those were added until the means settled, at an estimated distance of at most"
		}
	}
	kriged.Notes = []string{fmt.Sprintf("%s, so predictions use the observations near them. %s %g sd from the exact ones (root mean square).", reason, until, figure)}
}

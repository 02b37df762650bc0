package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

// subset returns the objective on a quarter of the values, if those are too many to explore on.
// Half of the subset is scattered, to show the long scales, and half lies in small clusters, to show the short ones.
func (o Objective) subset(m *models.Model) (cheap Objective, isSubset bool) {
	const fewest, clusterSize = 400, 10
	if o.Solver.Quick(m, o.Train) {
		return o, false
	}
	size := max(fewest, o.Train.Len()/4)
	if o.approximate(m) {
		size = fewest // since a gradient on all the rows is then cheap too
	}
	order := canonicalOrder(o.Train)
	var points data.Points
	o.Train.Gather(&points, order)
	search := nearest.New(points.Axes, o.context.Scales.Spacing).Search()
	chosen := map[int]bool{}
	for _, k := range rng.New(0, rng.Training, 0).Perm(len(order)) {
		if len(chosen) >= size {
			break
		}
		chosen[order[k]] = true
		if len(chosen) < size/2 {
			for _, near := range search.Nearest(points.Coordinates(nil, k), clusterSize) {
				chosen[order[near]] = true
			}
		}
	}
	o.Train = o.Train.Filter(func(i int) bool { return chosen[i] })
	return o, true
}

// canonicalOrder lists the observations by their coordinates, so that their own order does not matter.
// Replicates are ordered by a hash of their values, which favours neither high nor low ones.
func canonicalOrder(o *data.Observations) []int {
	const scramble = 0x9e3779b97f4a7c15
	order, axes := make([]int, o.Len()), o.Points().Axes
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		for _, axis := range axes {
			if axis[i] != axis[j] {
				return cmp.Compare(axis[i], axis[j])
			}
		}
		// Single precision forgets the rounding of a preparation that summed the values in another order.
		return cmp.Compare(uint64(math.Float32bits(float32(o.Value[i])))*scramble, uint64(math.Float32bits(float32(o.Value[j])))*scramble)
	})
	return order
}

// finishOnAll compares the optima of a subset on all the values, and takes the best to the optimum there.
// It also returns the function that it minimised.
func (e *explorer) finishOnAll(ctx context.Context, o Objective, tolerance float64) (fit.Minimum, fit.Objective, error) {
	const finalists = 3
	m, searches := e.model, e.distinct(finalists)
	losses := make([]float64, len(searches))
	if len(searches) > 1 {
		err := parallel.ForLarge(ctx, len(searches), int64(o.evaluationCost(m).Bytes), func(k int) error {
			finalist := m.Clone()
			finalist.SetFree(searches[k].X)
			losses[k] = o.value(ctx, finalist)
			return nil
		})
		if err != nil {
			return fit.Minimum{}, nil, err
		}
	}
	m.SetFree(searches[slices.Index(losses, slices.Min(losses))].X)
	e.revive(o.context.Scales.Variance)
	return o.warmFrom(ctx, m, e.objective, e.steps, tolerance)
}

// warmFrom moves a model from the minimum of a cheap objective to that of o. It also returns the function that it minimised.
func (o Objective) warmFrom(ctx context.Context, m *models.Model, cheap fit.Objective, steps int, tolerance float64) (fit.Minimum, fit.Objective, error) {
	f, _, err := o.Func(ctx, m)
	if err != nil {
		return fit.Minimum{}, nil, err
	}
	x := m.Free()
	minimum, err := fit.WarmLBFGS(ctx, x, f, cheap, steps, tolerance)
	m.SetFree(x)
	return minimum, f, err
}

// revive brings back to where it has a gradient each axis or part that has faded, since more data may have a use for it.
func (e *explorer) revive(variance float64) {
	const leastShare = 1e-4
	m := e.model
	for i, p := range m.Parameters {
		switch {
		case p.Held:
		case p.Variance:
			m.Values[i] = max(m.Values[i], min(p.Start, leastShare*variance))
		case p.Span[1] > 0:
			m.Values[i] = min(m.Values[i], max(p.Start, farPast*farPast*p.Span[1]))
		case i == len(m.Theta()):
			m.Values[i] = max(m.Values[i], 2*p.Least)
		}
	}
}

package likelihood

import (
	"context"
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/internal/work"
	"github.com/covlab/covlab/models"
)

// The estimates in this file follow the policy's choices. Their constants are from the machine of docs/performance.md.

// arithmetic returns the seconds that so many kernel values and floating-point operations take.
func arithmetic(m *models.Model, entries, operations float64) float64 {
	// An entry's time grows about as the root of the number of parameters, and with each further term that has a variance.
	const entry, byTerm, operation = 0.7e-9, 3, 1 / 100e9
	terms := 0
	for _, p := range m.Parameters {
		if p.Variance {
			terms++
		}
	}
	size := math.Sqrt(float64(len(m.Values))) + byTerm*float64(max(terms-1, 0))
	return vec.Slowness() * (entries*entry*size + operations*operation)
}

// countKriging adds to the progress of the context's step: so many times, some targets have been kriged from some inputs.
func countKriging(ctx context.Context, m *models.Model, inputs, targets, times int) {
	n, t := float64(inputs), float64(targets)
	work.MeterOf(ctx).Add(float64(times) * arithmetic(m, n*(n/2+t), n*n*(n/3+t)))
}

// MatrixCost is that of a dense matrix of n points and its log density, with or without the gradient.
func MatrixCost(m *models.Model, points int, gradient bool) work.Cost {
	const overhead = 1e-6
	n := float64(points)
	entries, operations, matrices := n*n/2, n*n*n/3, 1.1
	if !m.Traits.Definite {
		operations, matrices = 5*operations, 3.5
	}
	if gradient {
		entries, operations, matrices = 2.5*entries, 3*operations, matrices+1.1
	}
	return work.Cost{Seconds: overhead + arithmetic(m, entries, operations), Bytes: 8 * n * n * matrices}
}

// ExactCost is that of a log density from the solver that Exact returns.
func (p Policy) ExactCost(m *models.Model, obs *data.Observations, gradient bool) work.Cost {
	sites, steps, whyNot := panelShape(m, obs)
	if whyNot != nil || obs.Len() <= MaxDense && steps <= fewSteps {
		return MatrixCost(m, obs.Len(), gradient)
	}
	const bytesByEntry, shiftsTried = 200, 60
	entries := float64(len(sites) * obs.Len())
	operations := entries * (10*float64(len(sites)) + 100) * math.Log2(float64(steps+1))
	if !m.Traits.Definite {
		operations *= shiftsTried
	}
	return work.Cost{Seconds: arithmetic(m, entries, operations), Bytes: bytesByEntry * entries}
}

// NeighbourCost is that of conditioning so many points on their nearest observations.
func (p Policy) NeighbourCost(m *models.Model, obs *data.Observations, points int, gradient bool) work.Cost {
	const search = 4e-6
	each := MatrixCost(m, min(p.Neighbours, obs.Len())+1, gradient)
	each.Seconds += search
	each.Bytes += float64(obs.Len()) * float64(64+16*obs.Dims()+4*p.Neighbours)
	return each.Times(points)
}

// FittingCost is that of one gradient from the solver that Fitting returns.
func (p Policy) FittingCost(m *models.Model, obs *data.Observations) work.Cost {
	if obs.Len() <= MaxDense {
		return p.ExactCost(m, obs, true)
	}
	if p.blockSize > 0 {
		return MatrixCost(m, p.blockSize, true).Times(balls + 1)
	}
	return p.NeighbourCost(m, obs, min(obs.Len(), p.mostConditionals()), true)
}

// PredictingCost is that of predicting so many targets from the observations, or from those in a window about each.
func (p Policy) PredictingCost(m *models.Model, obs *data.Observations, window *data.Window, targets int) work.Cost {
	order := p.LargestMatrix(obs, window)
	if order <= p.Neighbours && obs.Len() > order || window == nil && !m.Traits.Definite {
		return p.NeighbourCost(m, obs, targets, false)
	}
	const overhead = 1e-6
	n, cost := float64(order), MatrixCost(m, order, window != nil) // a window's matrix is inverted
	if window == nil {
		cost.Seconds += (arithmetic(m, n, n*n) + p.settlingSeconds(m, obs, order, targets)) * float64(targets)
	} else {
		cost.Seconds += (overhead + arithmetic(m, 0, 500*n)) * float64(targets)
	}
	return cost
}

// SolvingCost is that of Solve, from the solver that Predicting returns. The automatic one keeps to small tiles for it.
func (p Policy) SolvingCost(m *models.Model, obs *data.Observations) work.Cost {
	largestTile := min(max(1000, 8*p.count()), maxShared) // 512 targets can share 8 times the neighbours of one
	cost := p.PredictingCost(m, obs, nil, 1)
	if obs.Len() > maxLastResort && p.checks(m) && p.Choice.Solver != Dense {
		cost.Bytes = p.NeighbourCost(m, obs, 1, false).Bytes + MatrixCost(m, largestTile, false).Bytes
	}
	return cost
}

// settlingSeconds is what each target takes in tiles that deepen, or 0 if one matrix of that order holds all the observations.
// The depth at which they settle about doubles with each axis past two.
func (p Policy) settlingSeconds(m *models.Model, obs *data.Observations, order, targets int) float64 {
	const passes = 1.5 // the last, and all those before it
	if obs.Len() <= order {
		return 0
	}
	depth := min(float64(p.count())*math.Exp2(float64(obs.Dims()-2)), float64(depthWithin(maxWork/float64(max(targets, 1))+maxWorkEach)))
	return passes * arithmetic(m, 0, krigingCost(int(depth), 1))
}

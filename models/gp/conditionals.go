package gp

import (
	"context"

	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
)

// The optimum of m of the n conditional densities in Vecchia's approximation falls short of the optimum of all by about
// n/2m in log-likelihood for each parameter. So a sample only leads the way, and gives the curvature for the last steps.

// sampleTolerance is the fall in the loss at which a search on the sample stops. It is far below the sample's own error.
const sampleTolerance = 1e-6

// onFewConditionals returns the objective on a sample that grows with the rows and the parameters.
func (o Objective) onFewConditionals(m *models.Model) Objective {
	const fewest, forEachParameter, share = 2000, 400, 50
	o.Solver = o.Solver.WithConditionals(max(fewest, forEachParameter*len(m.Free()), o.Train.Len()/share))
	return o
}

func (o Objective) onAllConditionals() Objective {
	o.Solver = o.Solver.WithConditionals(o.Train.Len())
	return o
}

func (o Objective) onBlocks(size int) Objective {
	o.Solver = o.Solver.WithBlocks(size)
	return o
}

// finishLarge goes on from the minimum of a sample, with the neighbours that the fitted lengths choose: on all the conditionals or,
// where those miss much, on exact blocks. It returns the objective that it ended on.
func (l *lbfgs) finishLarge(ctx context.Context, o Objective, m *models.Model, sampled fit.Objective) (Objective, fit.Minimum, error) {
	if o.Solver.WantsBlocks(ctx, m, o.Train) {
		start, last := m.Free(), o.onBlocks(likelihood.BlockSize)
		minimum, small, err := l.goOn(ctx, o.onBlocks(likelihood.BlockSize/3), m, sampled)
		if err == nil {
			minimum, _, err = l.goOn(ctx, last, m, small)
		}
		if err == nil || ctx.Err() != nil {
			return last, minimum, err
		}
		m.SetFree(start) // with no noise, a block can be singular where a few neighbours are not
	}
	o = o.onAllConditionals()
	minimum, _, err := l.goOn(ctx, o, m, sampled)
	return o, minimum, err
}

// goOn moves a model from the minimum of a cheap objective, which gives the curvature, until Newton's step would gain less
// in log-likelihood than the data can tell. It also returns the function that it minimised.
func (l *lbfgs) goOn(ctx context.Context, o Objective, m *models.Model, cheap fit.Objective) (fit.Minimum, fit.Objective, error) {
	const leastGain = 1.0 // a 95% interval of one parameter spans a fall of 1.92
	return o.warmFrom(ctx, m, cheap, l.Steps, leastGain/float64(o.Solver.FittedValues(o.Train)))
}

package gp

import (
	"context"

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

// finishOnAllConditionals goes on from the minimum of a sample, with the neighbours that the fitted lengths choose.
// It stops once Newton's step would gain less in log-likelihood than the data can tell.
func (l *lbfgs) finishOnAllConditionals(ctx context.Context, o Objective, m *models.Model, sampled fit.Objective) (fit.Minimum, error) {
	const leastGain = 1.0 // a 95% interval of one parameter spans a fall of 1.92
	f, _, err := o.onAllConditionals().Func(ctx, m)
	if err != nil {
		return fit.Minimum{}, err
	}
	x := m.Free()
	minimum, err := fit.WarmLBFGS(ctx, x, f, sampled, l.Steps, leastGain/float64(o.Train.Len()))
	m.SetFree(x)
	return minimum, err
}

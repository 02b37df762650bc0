package likelihood

import (
	"errors"
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
)

// Policy chooses between exact and approximate solvers. Its choices depend on the data
// and the kernel's traits, never on the machine.
type Policy struct {
	Neighbours int     // that each point is conditioned on, where the data are too many
	EigenFloor float64 // the smallest eigenvalue of a matrix that has to be shifted
}

// DefaultPolicy returns that of an experiment with no [eval] table.
func DefaultPolicy() Policy { return Policy{Neighbours: 30, EigenFloor: 1e-4} }

// The limits of exact work.
const (
	// MaxDense is the most points whose dense matrix is factorised for a likelihood. Its gradient takes a second matrix.
	MaxDense = 5000

	// maxConditioned is the most observations that one dense posterior conditions on. Their matrix takes 512 MB.
	maxConditioned = 8000

	// maxWindow is the most inputs of an exact prediction in a rolling window, whose stencil takes about 400 MB.
	maxWindow = 4096

	// maxUnstable is the most observations for a kernel that is unsound on many: about as many as a network is trained on.
	maxUnstable = 64

	// maxPanelEntries limits stations^2 x steps. A kernel with long memory takes about 160 bytes for each.
	maxPanelEntries = 1 << 24

	// fewSteps is the length of panel up to which a dense matrix is the quicker.
	fewSteps = 16

	// maxConditionals bounds the work in one gradient of Vecchia's approximation.
	maxConditionals = 10000

	// Rolling predictions are exact within so many operations in all, about a second,
	// and so many for each target, a few times what its nearest neighbours would take.
	rollingBudget, rollingBudgetEach = 3e10, 1e6
)

// Exact returns a solver that makes no approximation, or says why none is affordable.
func (p Policy) Exact(m *models.Model, obs *data.Observations) (Solver, error) {
	small := obs.Len() <= MaxDense
	sites, steps, whyNot := panelShape(m, obs)
	switch isPanel := whyNot == nil; {
	case !isPanel && !small:
		return nil, fmt.Errorf("a dense matrix takes at most %d, and %w", MaxDense, whyNot)
	case !isPanel || small && steps <= fewSteps:
		return NewDense(m, obs.Points(), p.EigenFloor), nil
	}
	solver := newToeplitzSolver(m, obs, sites, steps, p.EigenFloor)
	if small {
		solver.fallback = NewDense(m, obs.Points(), p.EigenFloor)
	}
	return solver, nil
}

// panelShape returns the stations and the steps of a complete panel, or says why the matrix is not block Toeplitz.
func panelShape(m *models.Model, obs *data.Observations) (sites []int32, steps int, err error) {
	if !obs.Timed {
		return nil, 0, errors.New("they are scattered points")
	}
	sites, steps = obs.ObservedSites(), int(obs.Step[obs.Len()-1]-obs.Step[0])+1
	switch n := len(sites); {
	case n*steps > obs.Len():
		err = fmt.Errorf("they have gaps (%d of %d stations x %d steps are missing)", n*steps-obs.Len(), n, steps)
	case !m.Traits.Stationary:
		err = errors.New("the kernel is not stationary in time")
	case n*obs.Len() > maxPanelEntries:
		err = fmt.Errorf("%d stations squared x %d steps is past the limit of %d for a panel", n, steps, maxPanelEntries)
	}
	return sites, steps, err
}

// Approximate returns the neighbour solver, whatever the size of the data.
func (p Policy) Approximate(m *models.Model, obs *data.Observations) Solver {
	return newNeighbours(m, obs, p.Neighbours, "The solver is not exact")
}

// Fitting returns the solver for the likelihood of all the observations, and a sentence on any approximation.
// It returns nil for a kernel that is not a covariance, if they are too many.
func (p Policy) Fitting(m *models.Model, obs *data.Observations) (solver Solver, note string) {
	n := obs.Len()
	switch {
	case n <= MaxDense && m.Traits.Definite:
		solver, _ = p.Exact(m, obs) // which cannot fail at this size
		return solver, ""
	case n <= MaxDense:
		return NewDense(m, obs.Points(), p.EigenFloor), ""
	case !m.Traits.Definite:
		return nil, ""
	}
	note = fmt.Sprintf("The %d training rows are too many for the exact likelihood, so the fit maximised Vecchia's approximation with %d neighbours (eval.neighbours)", n, p.Neighbours)
	if n > maxConditionals {
		note += fmt.Sprintf(", estimated from the conditional densities of %d rows", maxConditionals)
	}
	return p.Approximate(m, obs), note + "."
}

// Predicting returns the solver that conditions on all the observations where that is sound and affordable,
// and otherwise on each target's nearest.
func (p Policy) Predicting(m *models.Model, obs *data.Observations) Solver {
	var reason string
	switch n := obs.Len(); {
	case n <= max(maxUnstable, p.Neighbours):
	case !m.Traits.Definite:
		reason = "A kernel that is not a covariance is unstable on many more points than it was trained on"
	case !m.Traits.NewSites:
		reason = "A kernel that is a table of the data's own covariances is singular on the whole of them"
	case n > maxConditioned:
		reason = fmt.Sprintf("The %d observations are too many for the exact posterior", n)
	}
	if reason == "" {
		return NewDense(m, obs.Points(), p.EigenFloor)
	}
	return newNeighbours(m, obs, p.Neighbours, reason)
}

// Rolling returns the predictor that conditions each target on the observations in a window about its own step.
// Targets must lie on whole steps, in order of time.
func (p Policy) Rolling(m *models.Model, obs *data.Observations, window data.Window) Predictor {
	return &rolling{model: m, given: obs, window: window, neighbours: p.Neighbours}
}

// LargestMatrix bounds the order of any matrix that Predicting factorises or, if there is a window, that Rolling does.
func (p Policy) LargestMatrix(obs *data.Observations, window *data.Window) int {
	switch {
	case window != nil:
		return min((window.Last-window.First+1)*obs.SiteCount(), maxWindow)
	case obs.Len() > maxConditioned:
		return p.Neighbours
	}
	return obs.Len()
}

// rollingMethod is how the targets of a step are predicted from its window.
type rollingMethod int

const (
	byFactorising rollingMethod = iota // exactly, with a factorisation for each pattern of gaps
	byDowndating                       // exactly, from the inverse of the full window
	byNeighbours
)

// method chooses the cheapest exact one, if that is affordable.
func (r *rollingPass) method() rollingMethod {
	factorising, downdating, most := r.costs()
	budget, traits := rollingBudget+rollingBudgetEach*float64(r.targets.Len()), r.model.Traits
	switch {
	case traits.Stationary && traits.Definite && r.slots() <= maxWindow && downdating < min(factorising, budget):
		return byDowndating
	case most <= maxWindow && factorising <= budget:
		return byFactorising
	}
	return byNeighbours
}

package likelihood

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/models"
)

// Policy chooses between exact and approximate solvers. Its choices depend on the data
// and the kernel's traits, never on the machine.
type Policy struct {
	Neighbours int     // that each point is conditioned on, where the data are too many
	EigenFloor float64 // the smallest eigenvalue of a matrix that has to be shifted
	Choice     Choice

	conditionals int  // see WithConditionals
	blockSize    int  // see WithBlocks
	version1     bool // see AsVersion1
}

// AsVersion1 returns the policy with which a model file of version 1 predicts. Past the exact posterior's limit,
// it takes a fixed number of neighbours, by the kernel's lengths along the data's own axes.
func (p Policy) AsVersion1() Policy {
	p.version1 = true
	return p
}

// WithConditionals returns the policy under which a gradient of Vecchia's approximation sums
// at most so many of its factors, which then stand for the rest. By default that is 10,000.
func (p Policy) WithConditionals(most int) Policy {
	p.conditionals = most
	return p
}

func (p Policy) mostConditionals() int { return cmp.Or(p.conditionals, maxConditionals) }

// Choice is a model's own say in its solver. The zero value is automatic.
type Choice struct {
	Solver     string `toml:"solver" oneof:"auto dense neighbours" help:"auto is exact where it can be, and otherwise adds neighbours until its results settle"`
	Neighbours int    `toml:"neighbours" min:"0" max:"1000" help:"points that each point is conditioned on, which auto starts from; 0 for eval.neighbours"`
}

// The values of Choice.Solver.
const (
	Auto       = "auto"
	Dense      = "dense"
	Neighbours = "neighbours"
)

// count returns the number of neighbours.
func (p Policy) count() int { return cmp.Or(p.Choice.Neighbours, p.Neighbours) }

// countKey returns the setting that gives it.
func (p Policy) countKey() string {
	if p.Choice.Neighbours > 0 {
		return "neighbours"
	}
	return "eval.neighbours"
}

// checks reports whether an approximation is refined until it settles. A kernel that is unsound on many points is not given more.
func (p Policy) checks(m *models.Model) bool {
	return p.Choice.Solver != Neighbours && m.Traits.Definite && m.Traits.NewSites
}

// nearestNote says that predictions use a fixed number of neighbours. The reason is the start of a sentence.
func (p Policy) nearestNote(reason string) string {
	if p.Choice.Solver == Neighbours {
		reason = `The model has solver = "neighbours"`
	}
	return fmt.Sprintf("%s, so each prediction uses its %d nearest observations (%s).", reason, p.count(), p.countKey())
}

// DefaultPolicy returns that of an experiment with no [eval] table.
func DefaultPolicy() Policy { return Policy{Neighbours: 30, EigenFloor: 1e-4} }

// The limits of exact work.
const (
	// MaxDense is the most points whose dense matrix is factorised for a likelihood. Its gradient takes a second matrix.
	MaxDense = 5000

	// maxConditioned is the most observations that one dense posterior conditions on. Their matrix takes 512 MB.
	maxConditioned = 8000

	// maxUnpooled is the most observations whose replicates are not averaged first, since their matrix costs little.
	maxUnpooled = 500

	// maxLastResort is the most that the automatic solver conditions on at once, when neighbours do not settle. They take 1.2 GB.
	maxLastResort = 12000

	// maxAskedDense is the most points of a dense solver that was asked for by name. Their matrix takes 7.2 GB.
	maxAskedDense = 30000

	// maxWindow is the most inputs of an exact prediction in a rolling window, whose stencil takes about 400 MB.
	maxWindow = 4096

	// maxUnstable is the most observations for a kernel that is unsound on many: about as many as a network is trained on.
	maxUnstable = 64

	// maxPanelEntries limits stations^2 x steps. A kernel with long memory takes about 160 bytes for each.
	maxPanelEntries = 1 << 24

	// cheapPanelEntries is the size of panel up to which the automatic solver's density is exact.
	cheapPanelEntries = 1 << 21

	// fewSteps is the length of panel up to which a dense matrix is the quicker.
	fewSteps = 16

	// maxConditionals bounds the work in one gradient of Vecchia's approximation, by default.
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

// Approximate returns the neighbour solver, whatever the size of the data. It does not check itself.
func (p Policy) Approximate(m *models.Model, obs *data.Observations) Solver {
	return newNeighbours(m, obs, p, p.nearestNote("The solver is not exact"))
}

// LogDensity returns that of any number of observations under a covariance, by the chosen solver.
func (p Policy) LogDensity(ctx context.Context, m *models.Model, obs *data.Observations) (Density, error) {
	switch {
	case !m.Traits.Definite:
		return Density{}, ErrNoCovariance
	case p.Choice.Solver == Dense:
		return NewDense(m, obs.Points(), 0).LogDensity(ctx, obs.Value)
	case !p.checks(m):
		return p.Approximate(m, obs).LogDensity(ctx, obs.Value)
	}
	exact, err := p.Exact(m, obs)
	if err == nil && (obs.Len() <= MaxDense || len(obs.ObservedSites())*obs.Len() <= cheapPanelEntries) {
		density, err := exact.LogDensity(ctx, obs.Value)
		if !errors.Is(err, ErrInaccurate) && !errors.Is(err, linalg.ErrNotDefinite) {
			return density, err
		}
	}
	return p.large(m, obs, MaxDense).LogDensity(ctx, obs.Value)
}

// large returns the automatic solver. It averages any replicates, and is dense if that leaves at most so many points.
func (p Policy) large(m *models.Model, obs *data.Observations, mostDense int) Solver {
	solverOf := func(m *models.Model, points *data.Observations) Solver {
		if points.Len() <= mostDense {
			return NewDense(m, points.Points(), 0)
		}
		if p.blockSize > 0 {
			return &composite{automatic: newAutomatic(m, points, p), size: p.blockSize}
		}
		return newAutomatic(m, points, p)
	}
	solver := newReplicated(m, obs, solverOf)
	if solver == nil {
		return solverOf(m, obs)
	}
	return solver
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
	switch {
	case p.Choice.Solver == Dense:
		return NewDense(m, obs.Points(), 0), ""
	case p.checks(m):
		solver = p.large(m, obs, MaxDense)
	default:
		solver = p.Approximate(m, obs)
	}
	if pooled, ok := solver.(*replicated); ok {
		if n = len(pooled.counts); n <= MaxDense {
			return solver, ""
		}
	}
	note = fmt.Sprintf("The %d training rows are too many for the exact likelihood", obs.Len())
	if p.blockSize > 0 {
		return solver, note + fmt.Sprintf(", and %d neighbours too few to approximate it, so the fit maximised that of %d blocks of %d rows.", p.count(), balls+1, p.blockSize)
	}
	note += fmt.Sprintf(", so the fit maximised Vecchia's approximation with %d neighbours (%s)", p.count(), p.countKey())
	if n > p.mostConditionals() {
		note += fmt.Sprintf(", estimated from the conditional densities of %d rows", p.mostConditionals())
	}
	return solver, note + "."
}

// Quick reports whether the exact likelihood of the observations costs little enough to be evaluated hundreds of times.
func (Policy) Quick(m *models.Model, obs *data.Observations) bool {
	const mostPoints, mostPanelEntries = 800, 1 << 15
	sites, steps, whyNot := panelShape(m, obs)
	return obs.Len() <= mostPoints || whyNot == nil && steps > fewSteps && len(sites)*obs.Len() <= mostPanelEntries
}

// Predicting returns the solver that conditions on all the observations where that is sound and affordable,
// and otherwise on those near each target.
func (p Policy) Predicting(m *models.Model, obs *data.Observations) Solver {
	var reason string
	switch n := obs.Len(); {
	case p.Choice.Solver == Dense, n <= p.count():
		return NewDense(m, obs.Points(), p.EigenFloor)
	case p.Choice.Solver == Neighbours:
	case n <= maxUnstable, n <= maxUnpooled && p.checks(m), n <= maxConditioned && p.checks(m) && p.version1:
		return NewDense(m, obs.Points(), p.EigenFloor)
	case !m.Traits.Definite:
		reason = "A kernel that is not a covariance is unstable on many more points than it was trained on"
	case !m.Traits.NewSites:
		reason = "A kernel that is a table of the data's own covariances is singular on the whole of them"
	case p.version1:
		reason = "The observations are too many for the exact posterior, and the model file is of version 1"
	default:
		return p.large(m, obs, maxConditioned)
	}
	return newNeighbours(m, obs, p, p.nearestNote(reason))
}

// Rolling returns the predictor that conditions each target on the observations in a window about its own step.
// Targets must lie on whole steps, in order of time.
func (p Policy) Rolling(m *models.Model, obs *data.Observations, window data.Window) Predictor {
	return &rolling{model: m, given: obs, window: window, policy: p}
}

// LargestMatrix bounds the order of any matrix that Predicting factorises or, if there is a window, that Rolling does.
func (p Policy) LargestMatrix(obs *data.Observations, window *data.Window) int {
	n, most := obs.Len(), maxLastResort
	if window != nil {
		n, most = (window.Last-window.First+1)*obs.SiteCount(), maxWindow
	}
	switch {
	case p.Choice.Solver == Dense:
		return min(n, maxAskedDense)
	case p.Choice.Solver == Neighbours:
		return min(n, p.count())
	case n > most:
		return maxShared
	}
	return n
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
	if r.policy.Choice.Solver == Dense {
		budget = math.Inf(1)
	}
	switch {
	case r.policy.Choice.Solver == Neighbours:
		return byNeighbours
	case traits.Stationary && traits.Definite && r.slots() <= maxWindow && downdating < min(factorising, budget):
		return byDowndating
	case most <= maxWindow && factorising <= budget, r.policy.Choice.Solver == Dense && most <= maxAskedDense:
		return byFactorising
	}
	return byNeighbours
}

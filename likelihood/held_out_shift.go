package likelihood

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/models"
)

// ShiftSample returns the training data that choose a shift: all, if they have an exact method, and otherwise
// the latest values, or an even selection of rows.
func (p Policy) ShiftSample(m *models.Model, train *data.Observations) *data.Observations {
	const size = 2000
	if _, err := p.Exact(m, train); err == nil {
		return train
	}
	n := train.Len()
	if train.Timed {
		return train.Filter(func(i int) bool { return i >= n-size })
	}
	return train.Filter(func(i int) bool { return i*size%n < size })
}

// TrainingShift returns the density of the ShiftSample at its best shift.
func (p Policy) TrainingShift(ctx context.Context, m *models.Model, train *data.Observations) (Density, error) {
	sample := p.ShiftSample(m, train)
	solver, err := p.Exact(m, sample)
	if err != nil {
		return Density{}, err
	}
	return solver.LogDensity(ctx, sample.Value)
}

// WithShiftOf makes a solver from [Policy.Exact] take its density at the shift that training data chose, and returns it.
func WithShiftOf(solver Solver, trained Density, floor float64) Solver {
	a := trainedShift{indefinite{floor}, trained}
	switch s := solver.(type) {
	case *dense:
		s.algebra = a
	case *toeplitzSolver:
		s.algebra, s.fallback = a, WithShiftOf(s.fallback, trained, floor)
	}
	return solver
}

// trainedShift is the algebra of a kernel that is not a covariance, on held-out data.
type trainedShift struct {
	indefinite
	trained Density
}

// shift is the training data's, raised by as much as the held-out matrix needs more than theirs.
func (a trainedShift) shift(least float64) float64 {
	return a.trained.Shift + max(0, least-a.trained.Least)
}

func (a trainedShift) whole(k *mat.Dense, y []float64, s *Scratch) (Density, error) {
	reduced, err := linalg.NewTridiagonal(k, s)
	if err != nil {
		return Density{}, err
	}
	least := max(0, a.floor-reduced.Smallest())
	terms := Terms{N: len(y), Shift: a.shift(least)}
	terms.LogDet, terms.Quad, err = reduced.Shifted(terms.Shift, y, s)
	return Density{Terms: terms, Least: least}, err
}

func (a trainedShift) wholeToeplitz(ctx context.Context, t *Toeplitz, y []float64) (Density, error) {
	least, err := t.leastShift(ctx, a.floor)
	if err != nil {
		return Density{}, err
	}
	at, err := t.at(ctx, a.shift(least), y)
	return Density{Terms: at.Terms, Least: least}, err
}

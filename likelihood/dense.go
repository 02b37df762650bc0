package likelihood

import (
	"context"
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
)

// dense is the solver that forms the whole matrix. It takes time cubic in the points, and is the oracle for the others.
type dense struct {
	exact
	model   *models.Model
	points  data.Points
	algebra algebra
	scratch Scratch
}

// NewDense returns the dense solver, which takes up to 30,000 points.
// A kernel that is not a covariance has its eigenvalues raised to floor for a density.
func NewDense(m *models.Model, points data.Points, floor float64) Solver {
	d := &dense{model: m, points: points, algebra: algebraOf(m, floor)}
	d.factorise = func(ctx context.Context) (system, error) {
		if err := d.check(); err != nil {
			return system{}, err
		}
		s := new(Scratch)
		s.Share(ctx)
		return newSystem(m, points, s)
	}
	return d
}

func (d *dense) LogDensity(ctx context.Context, y []float64) (Density, error) {
	if err := d.check(); err != nil {
		return Density{}, err
	}
	s := d.freshScratch(ctx)
	k := s.Matrix(len(y), len(y))
	d.model.Covariance(k, d.points)
	return d.algebra.whole(k, y, s)
}

func (d *dense) Gradient(ctx context.Context, grad, y []float64, basis [][]float64) (Terms, error) {
	if err := d.check(); err != nil {
		return Terms{}, err
	}
	return denseGradient(grad, d.model, d.algebra, d.points, y, basis, d.freshScratch(ctx))
}

func (d *dense) check() error {
	if n := d.points.Len(); n > maxAskedDense {
		return fmt.Errorf(`the dense solver takes at most %d observations, not %d; use solver = "auto"`, maxAskedDense, n)
	}
	return nil
}

func (d *dense) freshScratch(ctx context.Context) *Scratch {
	d.scratch.Reset()
	d.scratch.Share(ctx)
	return &d.scratch
}

func denseGradient(grad []float64, m *models.Model, a algebra, points data.Points, y []float64, basis [][]float64, s *Scratch) (Terms, error) {
	k := s.Matrix(len(y), len(y))
	pullback := m.CovariancePullback(k, points, s)
	terms, err := a.gradient(k, y, basis, s)
	if err == nil {
		pullback(grad, k)
	}
	return terms, err
}

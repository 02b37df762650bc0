package likelihood

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// Subsamples is the dense solver on small draws from one set of observations. Its methods work on a
// workspace's Draw, and serve many goroutines. SGD and Adam rest on it, so it gives the same bits on every CPU.
type Subsamples struct {
	model   *models.Model
	obs     *data.Observations
	algebra algebra // solves
	density algebra // gives densities; definite where no subsample needs a shift
	table   *lagTable
}

// NewSubsamples reads the model's values at each call. With a floor of 0, no matrix is shifted.
func NewSubsamples(m *models.Model, obs *data.Observations, floor float64) *Subsamples {
	s := &Subsamples{model: m, obs: obs, algebra: algebraOf(m, floor), density: definite{}}
	if floor > 0 {
		s.density = s.algebra
	}
	return s
}

// Freeze promises that the model's values will not change during so many draws of about so many points,
// each from a window of so many steps. Work that the draws share is then done once, where that is cheaper.
func (s *Subsamples) Freeze(window, draws, points int) {
	if !s.obs.Timed || !s.model.Traits.Stationary {
		return
	}
	s.table = newLagTable(s.model, s.obs, window, float64(draws)*float64(points)*float64(points)/2)

	// If a whole window needs no shift, no subsample of it does.
	const largest = 2000
	n := s.obs.SiteCount() * window
	ratio := float64(n) / float64(points)
	if shifting, ok := s.density.(indefinite); ok && n <= largest && ratio*ratio*ratio <= float64(draws) {
		var scratch Scratch
		k := scratch.Matrix(n, n)
		s.model.Covariance(k, s.obs.Grid(s.obs.AllSites(), 0, window))
		if NeedsNoShift(k, shifting.floor, &scratch) {
			s.density = definite{}
		}
	}
}

func (s *Subsamples) values(w *Workspace) []float64 {
	return s.obs.Values(w.Floats(len(w.Draw.Index)), w.Draw.Index)
}

// LogDensity returns that of the draw.
func (s *Subsamples) LogDensity(w *Workspace) (Terms, error) {
	n, spare := len(w.Draw.Index), 0
	if s.density == (definite{}) {
		spare = 1 // for whiten
	}
	k := w.Matrix(n, n+spare)
	if s.table != nil {
		s.table.covariance(k, w)
	} else {
		s.obs.Gather(&w.points, w.Draw.Index)
		s.model.Covariance(k, w.points)
	}
	return s.density.density(k, s.values(w), &w.Scratch)
}

// DensityLoss returns minus the draw's log density, for each of its points, and adds the gradient of that to grad.
func (s *Subsamples) DensityLoss(grad []float64, w *Workspace) (float64, error) {
	s.obs.Gather(&w.points, w.Draw.Index)
	n, own := float64(w.points.Len()), w.Zeros(len(grad))
	terms, err := denseGradient(own, s.model, s.density, w.points, s.values(w), nil, &w.Scratch)
	if err != nil {
		return 0, err
	}
	vec.Axpy(grad, -1/n, own)
	return -terms.LogDensity() / n, nil
}

// SquaredError returns the mean squared error of the draw's outputs, predicted from its inputs.
func (s *Subsamples) SquaredError(w *Workspace) (float64, error) {
	k := w.Matrix(len(w.Draw.Index), w.Draw.Inputs)
	if s.table != nil {
		s.table.cross(k, w)
	} else {
		s.obs.Gather(&w.points, w.Draw.Index)
		s.model.Cross(k, w.points, w.points.Slice(0, w.Draw.Inputs))
	}
	return s.squaredError(k, false, w)
}

// ErrorLoss is SquaredError, and adds its gradient to grad.
func (s *Subsamples) ErrorLoss(grad []float64, w *Workspace) (float64, error) {
	s.obs.Gather(&w.points, w.Draw.Index)
	k := w.Matrix(w.points.Len(), w.Draw.Inputs)
	pullback := s.model.CrossPullback(k, w.points, w.points.Slice(0, w.Draw.Inputs), &w.Scratch)
	loss, err := s.squaredError(k, true, w)
	if err == nil {
		s.model.PullNugget(grad, k)
		pullback(grad, k)
	}
	return loss, err
}

// squaredError returns mean((K_oi (K_ii + nugget I)^-1 y_i - y_o)^2). The rows of k are the inputs and then the
// outputs, and its columns the inputs. k is overwritten: if differentiate, by the loss's derivative by each entry.
func (s *Subsamples) squaredError(k *mat.Dense, differentiate bool, w *Workspace) (float64, error) {
	all, inputs := k.Dims()
	square, cross, y := w.Rows(k, 0, inputs), w.Rows(k, inputs, all), s.values(w)
	linalg.AddDiagonal(square, s.model.Noise())
	f, err := s.algebra.factorise(square, &w.Scratch)
	if err != nil {
		return 0, err
	}
	alpha, left := y[:inputs], w.Floats(all)
	residual := left[inputs:]
	f.Solve(alpha)
	linalg.MulVec(residual, cross, linalg.Plain, alpha)
	vec.SubTo(residual, residual, y[inputs:])
	outputs := float64(all - inputs)
	loss := vec.Dot(residual, residual) / outputs
	if differentiate {
		// With e = 2 residual/outputs, the weights are e alpha' on K_oi and -(K_ii'^-1 K_oi' e) alpha' on K_ii.
		beta := left[:inputs]
		vec.ScaleTo(residual, 2/outputs, residual)
		linalg.MulVec(beta, cross, linalg.Transposed, residual)
		f.SolveTransposed(beta)
		vec.ScaleTo(beta, -1, beta)
		linalg.Outer(k, left, alpha)
	}
	return loss, nil
}

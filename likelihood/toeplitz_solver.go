package likelihood

import (
	"context"
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/poly"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// toeplitzSolver is the solver for a complete panel under a kernel that is stationary in time.
// For a kernel that is not a covariance it gives only LogDensity.
type toeplitzSolver struct {
	exact
	model    *models.Model
	obs      *data.Observations
	sites    []int32
	steps    int
	algebra  algebra
	fallback Solver // copes with a matrix that is nearer to singular; nil where the panel is too large for it
}

func newToeplitzSolver(m *models.Model, obs *data.Observations, sites []int32, steps int, floor float64) *toeplitzSolver {
	t := &toeplitzSolver{model: m, obs: obs, sites: sites, steps: steps, algebra: algebraOf(m, floor)}
	t.factorise = func(ctx context.Context) (system, error) {
		inverse, err := t.invert(ctx)
		return system{model: m, inputs: obs.Points(), factor: &toeplitzFactor{inverse: inverse}}, err
	}
	return t
}

// canFallBack reports whether the dense solver may succeed where this one failed.
func (t *toeplitzSolver) canFallBack(err error) bool {
	return t.fallback != nil && (errors.Is(err, ErrInaccurate) || errors.Is(err, linalg.ErrNotDefinite))
}

// matrix evaluates the covariances by time lag. The later points stay at the panel's start, and the earlier ones move back.
func (t *toeplitzSolver) matrix(ctx context.Context) (*Toeplitz, error) {
	start := int(t.obs.Step[0])
	var later data.Points
	return NewToeplitz(ctx, len(t.sites), t.steps, func(dst *mat.Dense, first int) {
		rows, cols := dst.Dims()
		if later.Len() < cols {
			later = t.obs.Grid(t.sites, start, start+cols/rows)
		}
		t.model.SymmetricCross(dst, t.obs.Grid(t.sites, start-first, start-first+1), later.Slice(0, cols))
		if first == 0 {
			linalg.AddDiagonal(dst, t.model.Noise())
		}
	})
}

func (t *toeplitzSolver) invert(ctx context.Context) (toeplitzInverse, error) {
	if !t.model.Traits.Definite {
		return toeplitzInverse{}, ErrNoCovariance
	}
	matrix, err := t.matrix(ctx)
	if err != nil {
		return toeplitzInverse{}, err
	}
	return matrix.invert(ctx, 0)
}

func (t *toeplitzSolver) LogDensity(ctx context.Context, y []float64) (Density, error) {
	matrix, err := t.matrix(ctx)
	if err != nil {
		return Density{}, err
	}
	density, err := t.algebra.wholeToeplitz(ctx, matrix, y)
	if t.canFallBack(err) {
		return t.fallback.LogDensity(ctx, y)
	}
	return density, err
}

func (t *toeplitzSolver) Gradient(ctx context.Context, grad, y []float64, basis [][]float64) (Terms, error) {
	terms, err := t.gradient(ctx, grad, y, basis)
	if t.canFallBack(err) {
		return t.fallback.Gradient(ctx, grad, y, basis)
	}
	return terms, err
}

func (t *toeplitzSolver) gradient(ctx context.Context, grad, y []float64, basis [][]float64) (Terms, error) {
	inverse, err := t.invert(ctx)
	if err != nil {
		return Terms{}, err
	}
	f, residuals := &toeplitzFactor{inverse: inverse}, slices.Clone(y)
	if len(basis) > 0 {
		columns := append(slices.Clip(basis), y)
		regression, err := linalg.NewRegression(innerProducts(columns, transformed(columns, f.Solve)))
		if err != nil {
			return Terms{}, err
		}
		regression.Subtract(residuals, basis)
	}
	density, err := inverse.density(0, residuals)
	if err != nil {
		return Terms{}, err
	}
	f.Solve(residuals)

	var s Scratch
	start, p := int(t.obs.Step[0]), len(t.sites)
	weights := s.Matrix(p, p*t.steps)
	pullback := t.model.CrossPullback(weights, t.obs.Grid(t.sites, start, start+1), t.obs.Grid(t.sites, start, start+t.steps), &s)
	inverse.lagWeights(weights, residuals)
	t.model.PullNugget(grad, weights)
	pullback(grad, weights)
	return density.Terms, nil
}

// lagWeights sets dst[i][u*sites+j] to the derivative of the log density by the covariance of site i with site j,
// u steps later. With a = T^-1 y, that is the sum along a block diagonal of a a' - T^-1, halved at lag zero.
// For the predictors [A B] of order n and N steps, the sum for T^-1 is that over k of
// (N - k - u) A[k+u] A[k]' - (n - k - u) B[k+u] B[k]'.
func (v toeplitzInverse) lagWeights(dst *mat.Dense, a []float64) {
	t, p := v.of, v.of.sites
	data := t.work.NewFilter(poly.Matrix{Rows: p, Cols: 1, Data: a}, t.steps)
	defer data.Release()
	counted, series, sums := make([]float64, 2*p*t.steps), make([]float64, t.steps), make([]float64, p*t.steps)
	for i := range p {
		for k := range v.order + 1 {
			row := v.coefficients.At(k).Row(i, 0, 2*p)
			vec.ScaleTo(counted[2*p*k:][:p], float64(k-t.steps), row[:p])
			vec.ScaleTo(counted[2*p*k+p:][:p], float64(v.order-k), row[p:])
		}
		v.predictors.Adjoint(dst.RawRowView(i), counted)
	}
	for j := range p {
		for step := range series {
			series[step] = a[step*p+j]
		}
		data.Adjoint(sums, series)
		for k, sum := range sums {
			dst.RawRowView(k % p)[k/p*p+j] += sum
		}
	}
	for i := range p {
		vec.ScaleTo(dst.RawRowView(i)[:p], 0.5, dst.RawRowView(i)[:p])
	}
}

// toeplitzFactor solves one vector at a time, since the matrix has one working memory.
type toeplitzFactor struct {
	mutex   sync.Mutex
	inverse toeplitzInverse
}

// Solve refines the solution once against the matrix itself.
func (f *toeplitzFactor) Solve(x []float64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	t := f.inverse.of
	solution, residual := t.vector(), t.vector()
	defer t.work.Release(solution, residual)
	f.inverse.apply(solution.Data, x)
	t.apply(residual.Data, solution.Data)
	vec.SubTo(residual.Data, x, residual.Data)
	f.inverse.apply(x, residual.Data)
	vec.AddTo(x, x, solution.Data)
}

func (f *toeplitzFactor) SolveTransposed(x []float64) { f.Solve(x) }

func (f *toeplitzFactor) explain(cross *mat.Dense, s *Scratch) (left, right *mat.Dense) {
	solved := s.Matrix(cross.Dims())
	solved.Copy(cross)
	for i := range solved.RawMatrix().Rows {
		f.Solve(solved.RawRowView(i))
	}
	return transposed(cross, s), transposed(solved, s)
}

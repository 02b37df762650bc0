package likelihood

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/poly"
	"github.com/covlab/covlab/internal/vec"
)

// Toeplitz is the symmetric matrix of a complete panel under a kernel that is stationary in time.
// Values are in order of step and then site. It takes memory linear in the steps, and belongs to one goroutine.
type Toeplitz struct {
	sites, steps int
	blocks       poly.Matrix // by lag; those beyond are zero to rounding
	lower        poly.Filter // L, where the matrix is L + L'
	work         poly.Work
}

// Lags sets dst[i][u*sites+j] to the covariance of site i with site j, first+u steps later, for all u that dst holds.
type Lags func(dst *mat.Dense, first int)

// NewToeplitz evaluates every lag, from the longest down. It keeps none of a tail
// whose norms add up to less than the rounding error of the diagonal.
func NewToeplitz(ctx context.Context, sites, steps int, lags Lags) (*Toeplitz, error) {
	t := &Toeplitz{sites: sites, steps: steps, blocks: poly.Matrix{Rows: sites, Cols: sites}}
	batch := max(1, 4096/(sites*sites))
	values, allowance := make([]float64, batch*sites*sites), math.Inf(1)
	evaluate := func(first, count int) *mat.Dense {
		dst := mat.NewDense(sites, count*sites, values[:count*sites*sites])
		lags(dst, first)
		return dst
	}
	for i, same := 0, evaluate(0, 1); i < sites; i++ {
		allowance = min(allowance, 0x1p-55*math.Abs(same.At(i, i)))
	}
	for first := (steps - 1) / batch * batch; first >= 0; first -= batch {
		count := min(batch, steps-first)
		wide := evaluate(first, count)
		norm := math.Sqrt(float64(count) * vec.Dot(values[:count*sites*sites], values))
		if !vec.Finite(norm) {
			return nil, linalg.ErrNotFinite
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if t.blocks.Data == nil {
			allowance -= norm
			if allowance >= 0 && first > 0 {
				continue
			}
			t.blocks.Data = make([]float64, (first+count)*sites*sites)
		}
		for i := range sites {
			for u, row := 0, wide.RawRowView(i); u < count; u++ {
				copy(t.blocks.At(first+u).Row(i, 0, sites), row[u*sites:])
			}
		}
	}
	halved := t.work.Copy(t.blocks, t.blocks.Len())
	vec.ScaleTo(halved.Slice(0, 1).Data, 0.5, halved.Data)
	t.lower = t.work.NewFilter(halved, steps)
	t.work.Release(halved)
	return t, nil
}

// vector returns working memory for one value a point.
func (t *Toeplitz) vector() poly.Matrix { return t.work.Take(t.steps, 1, t.sites) }

// apply sets dst to the matrix times x.
func (t *Toeplitz) apply(dst, x []float64) {
	later := t.vector()
	t.lower.Apply(dst, x)
	t.lower.Adjoint(later.Data, x)
	vec.AddTo(dst, dst, later.Data)
	t.work.Release(later)
}

// Definite returns the terms for a positive definite matrix.
func (t *Toeplitz) Definite(ctx context.Context, y []float64) (Terms, error) {
	at, err := t.at(ctx, 0, y)
	return at.Terms, err
}

// ErrInaccurate refuses a result that rounding has spoilt.
var ErrInaccurate = errors.New("the matrix is too near to singular for an accurate result")

// worstResidual is the largest relative error, in the matrix's own norm, that a solution may have before it is refined.
const worstResidual = 1e-5

// at evaluates the density with a shift on the diagonal.
func (t *Toeplitz) at(ctx context.Context, shift float64, y []float64) (shiftTrial, error) {
	inverse, err := t.invert(ctx, shift)
	if err != nil {
		return shiftTrial{}, err
	}
	defer inverse.release()
	return inverse.density(shift, y)
}

// density refines the quadratic form once against the matrix itself, which also measures the error of the factorisation.
func (v toeplitzInverse) density(shift float64, y []float64) (shiftTrial, error) {
	t := v.of
	x, residual := t.vector(), t.vector()
	defer t.work.Release(x, residual)
	v.apply(x.Data, y)
	t.apply(residual.Data, x.Data)
	vec.Axpy(residual.Data, shift, x.Data)
	vec.SubTo(residual.Data, y, residual.Data)
	quad := vec.Dot(x.Data, y) + vec.Dot(x.Data, residual.Data)
	// What is left is r'C^-1 r, which is at most |r|^2 trace C^-1.
	if !(vec.Dot(residual.Data, residual.Data)*math.Abs(v.trace) <= 0x1p-53*quad) {
		correction := t.vector()
		defer t.work.Release(correction)
		v.apply(correction.Data, residual.Data)
		rest := vec.Dot(residual.Data, correction.Data)
		quad += rest
		if !(math.Abs(rest) <= worstResidual*worstResidual*quad) {
			return shiftTrial{}, ErrInaccurate
		}
	}
	terms := Terms{N: len(y), LogDet: v.logDet, Quad: quad, Shift: shift}
	return shiftTrial{terms, vec.Dot(x.Data, x.Data), v.trace}, nil
}

// toeplitzInverse is the Gohberg-Semencul form: with predictors [A B] of order n, y'T^-1 y is
// the sum of squares of y*A over all steps, less that of y*B over the first n.
type toeplitzInverse struct {
	of            *Toeplitz
	predictors    poly.Filter
	coefficients  poly.Matrix // of the predictors
	order         int
	logDet, trace float64 // of the matrix, and of its inverse
}

// release ends the inverse's life.
func (v toeplitzInverse) release() {
	v.predictors.Release()
	v.of.work.Release(v.coefficients)
}

// apply sets dst to the inverse times x.
func (v toeplitzInverse) apply(dst, x []float64) {
	t := v.of
	errs := t.work.Take(t.steps, 1, 2*t.sites)
	v.predictors.Apply(errs.Data, x)
	for step := range t.steps {
		if backward := errs.At(step).Data[t.sites : 2*t.sites]; step < v.order {
			vec.ScaleTo(backward, -1, backward)
		} else {
			clear(backward)
		}
	}
	v.predictors.Adjoint(dst, errs.Data)
	t.work.Release(errs)
}

// invert doubles the order of the predictors until it is the last, or until more would change nothing.
// It fails with linalg.ErrNotDefinite if the shifted matrix is not positive definite.
func (t *Toeplitz) invert(ctx context.Context, shift float64) (toeplitzInverse, error) {
	p := t.sites
	s := schur{work: &t.work, sites: p}
	first := t.shiftedBlocks(shift, 1, 1)
	predictors, err := s.start(first.At(0), t.steps)
	t.work.Release(first)
	if err != nil {
		return toeplitzInverse{}, err
	}
	defer func() { t.work.Release(predictors) }()
	for predictors.Len() < t.steps {
		order, target := predictors.Len()-1, t.steps-1
		for target > leafSteps && target/2 > order {
			target /= 2
		}
		spectrum, generator := t.generator(predictors, shift, target)
		if t.settled(predictors, generator, shift) {
			t.work.Release(poly.Matrix(spectrum), generator)
			break
		}
		size := poly.Size(target + 1)
		steps, err := s.advance(ctx, t.work.Take(size, 2*p, 2*p), generator)
		t.work.Release(generator, predictors)
		predictors = poly.Matrix(spectrum)
		if err != nil {
			t.work.Release(steps)
			return toeplitzInverse{}, err
		}
		predictors = t.work.Multiply(predictors, spectrum, t.work.Transform(steps, size)).Slice(0, target+1)
		t.work.Release(steps)
	}
	v := toeplitzInverse{of: t, predictors: t.work.NewFilter(predictors, t.steps), coefficients: t.work.Copy(predictors, predictors.Len()), order: predictors.Len() - 1, logDet: s.logDet}
	for k := range predictors.Len() {
		v.trace += float64(float64(t.steps-k)*predictors.Squares(k, 0, p)) - float64(float64(v.order-k)*predictors.Squares(k, p, 2*p))
	}
	return v, nil
}

// shiftedBlocks returns a copy of the blocks at lags below count, with capacity for size of them.
func (t *Toeplitz) shiftedBlocks(shift float64, count, size int) poly.Matrix {
	blocks := t.work.Copy(t.blocks.Slice(0, min(count, t.blocks.Len())), size)
	for i := range t.sites {
		blocks.Data[i*t.sites+i] += shift
	}
	return blocks
}

// generator returns the spectrum of the predictors, and their generator from their order up to the lag last.
func (t *Toeplitz) generator(predictors poly.Matrix, shift float64, last int) (poly.Spectrum, poly.Matrix) {
	w, size, order := &t.work, poly.Size(last+1), predictors.Len()-1
	spectrum, blocks := w.Transform(w.Copy(predictors, size), size), t.shiftedBlocks(shift, last+1, size)
	all := w.Multiply(w.Take(size, t.sites, 2*t.sites), w.Transform(blocks, size), spectrum)
	w.Release(blocks)
	defer w.Release(all)
	return spectrum, w.Copy(all.Slice(order, last+1), last+1-order)
}

// settledBelow bounds the norm of E, below, at an early stop. Its square is under the rounding error of the result.
const settledBelow = 1e-8

// settled proves that predictors of a higher order would change nothing, given the start of their generator.
//
// Whitening with the present predictors turns the matrix into I + E, where E has zeros on its diagonal and a norm
// of at most e = 2 |A| |F|, and F is the left half of the generator at ALL later lags. So the matrix is positive
// definite, and the log determinant of each point and the refined quadratic form are right to about e^2.
func (t *Toeplitz) settled(predictors, generator poly.Matrix, shift float64) bool {
	allowed := settledBelow / (2 * predictors.Norm(t.sites))
	negligible := func(generator poly.Matrix) bool { return generator.Slice(1, generator.Len()).Norm(t.sites) <= allowed }
	if !negligible(generator) {
		return false
	}
	spectrum, whole := t.generator(predictors, shift, min(t.steps, t.blocks.Len()+predictors.Len())-1)
	defer t.work.Release(poly.Matrix(spectrum), whole)
	return negligible(whole)
}

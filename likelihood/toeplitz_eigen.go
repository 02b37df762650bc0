package likelihood

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// leastShift returns max(0, floor - smallest eigenvalue), to 1e-8 of the floor or to the rounding of the matrix.
//
// Lanczos' method bounds the eigenvalue from above, and a factorisation that succeeds bounds it from below. The
// eigenvalues at the end of a Toeplitz spectrum crowd together, so the method is repeated on the inverse at ever
// nearer shifts, which spreads them out.
func (t *Toeplitz) leastShift(ctx context.Context, floor float64) (float64, error) {
	tolerance := max(1e-8*floor, 1e-13*t.blocks.Norm(t.sites))
	above, margin, err := t.lanczos(ctx, t.apply, func(_, residual float64) bool { return residual <= tolerance })
	for below := math.Inf(-1); err == nil && above-below > tolerance; {
		trial := min(floor, max(above-max(margin, 100*tolerance), (above+below)/2))
		inverse, failure := t.invert(ctx, -trial)
		if errors.Is(failure, linalg.ErrNotDefinite) {
			above, margin = trial, 4*max(margin, 100*tolerance)
			continue
		}
		if failure != nil || trial == floor {
			return 0, failure
		}
		below = trial
		var estimate float64
		estimate, margin, err = t.smallestAbove(ctx, inverse, tolerance)
		inverse.release()
		if margin <= tolerance && below+estimate <= above+tolerance {
			return max(0, floor-below-estimate), err
		}
		above = min(above, below+estimate)
	}
	return max(0, floor-above), err
}

// smallestAbove estimates the smallest eigenvalue of a positive definite matrix from its inverse.
// The estimate is too high, and within margin of an eigenvalue.
func (t *Toeplitz) smallestAbove(ctx context.Context, inverse toeplitzInverse, tolerance float64) (estimate, margin float64, err error) {
	negated := func(dst, x []float64) {
		inverse.apply(dst, x)
		vec.ScaleTo(dst, -1, dst)
	}
	marginOf := func(value, residual float64) float64 { return 1/(value-residual) - 1/value }
	value, residual, err := t.lanczos(ctx, negated, func(value, residual float64) bool { return marginOf(value, residual) <= tolerance })
	return -1 / value, marginOf(value, residual), err
}

// lanczosSteps cost about as much as one factorisation.
const lanczosSteps = 40

// lanczos returns an upper bound on the smallest eigenvalue of a symmetric operator, and a distance from it within which
// an eigenvalue lies. It stops as soon as those are good enough, and so before the vectors lose their orthogonality.
func (t *Toeplitz) lanczos(ctx context.Context, apply func(dst, x []float64), enough func(value, residual float64) bool) (value, residual float64, err error) {
	vectors := t.work.Take(3, t.steps, t.sites)
	defer t.work.Release(vectors)
	var s Scratch
	l := linalg.NewLanczos(mat.NewDense(3, t.steps*t.sites, vectors.Data), lanczosSteps, &s)
	for ctx.Err() == nil {
		l.Step(apply)
		if value, residual, err = l.Ritz(&s); err != nil || enough(value, residual) || l.Steps() == lanczosSteps {
			return value, residual, err
		}
	}
	return 0, 0, ctx.Err()
}

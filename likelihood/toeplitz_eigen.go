package likelihood

import (
	"context"
	"errors"
	"math"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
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
	previous, current, next := vectors.Slice(0, 1).Data, vectors.Slice(1, 2).Data, vectors.Slice(2, 3).Data
	random := rng.New(0, rng.Diagnostics, 0)
	for i := range next {
		current[i], next[i] = 0, random.Float64()-0.5
	}
	var diagonal, lengths []float64
	var s Scratch
	for length := math.Sqrt(vec.Dot(next, next)); ctx.Err() == nil; {
		previous, current, next = current, next, previous
		vec.ScaleTo(current, 1/length, current)
		apply(next, current)
		vec.Axpy(next, -length, previous)
		along := vec.Dot(next, current)
		vec.Axpy(next, -along, current)
		length = math.Sqrt(vec.Dot(next, next))
		diagonal, lengths = append(diagonal, along), append(lengths, length)
		if value, residual, err = ritz(diagonal, lengths, &s); err != nil || enough(value, residual) || len(diagonal) == lanczosSteps {
			return value, residual, err
		}
	}
	return 0, 0, ctx.Err()
}

// ritz returns the smallest eigenvalue of Lanczos' tridiagonal matrix, and the residual of its vector.
func ritz(diagonal, lengths []float64, s *Scratch) (value, residual float64, err error) {
	s.Reset()
	n := len(diagonal)
	small := s.Matrix(n, n)
	small.Zero()
	for i, d := range diagonal {
		small.Set(i, i, d)
		if i > 0 {
			small.Set(i-1, i, lengths[i-1])
		}
	}
	reduced, err := linalg.NewTridiagonal(small, s)
	if err != nil {
		return 0, 0, err
	}
	value = reduced.Smallest()
	return value, math.Abs(lengths[n-1] * reduced.Vector(value, s)[n-1]), nil
}

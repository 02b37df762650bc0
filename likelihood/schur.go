package likelihood

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/poly"
	"github.com/covlab/covlab/internal/vec"
)

// schur is Schur's algorithm for a block Toeplitz matrix, with doubling (Ammar and Gragg's scheme, in blocks).
//
// Let y[t] be the row of values at step t, and G(z) the polynomial of the blocks. The predictors of order n are
// the polynomial P = [A B] for which y*A and y*B are the errors of predicting y[t] from the n steps before it and
// y[t-n] from the n after, scaled to unit covariance. The generator G P holds their covariances with earlier values.
// A step to the next order delays the right half of both by one power, and multiplies them by a rotation.
// So s steps multiply them by one polynomial of degree s, which s+1 coefficients of the generator determine.
type schur struct {
	work   *poly.Work
	sites  int
	left   int // blocks of the diagonal that the next step changes
	logDet float64

	scratch Scratch
}

// leafSteps is the most steps that are taken one by one.
const leafSteps = 32

// start returns the predictors of order 0, for so many steps with the covariance first, which it overwrites.
func (s *schur) start(first vec.Rows, steps int) (poly.Matrix, error) {
	p := s.sites
	root, logDet, err := s.inverseRoot(first)
	if err != nil {
		return poly.Matrix{}, err
	}
	s.left, s.logDet = steps-1, float64(float64(steps)*logDet)
	predictors := s.work.Take(1, p, 2*p)
	for i := range 2 * p {
		copy(predictors.Data[i*p:], root.Row(i/2, 0, p))
	}
	return predictors, nil
}

// inverseRoot returns U^-1 and log det a, for a block a = U'U. It overwrites a.
func (s *schur) inverseRoot(a vec.Rows) (root vec.Rows, logDet float64, err error) {
	p := s.sites
	factor, err := linalg.NewCholesky(mat.NewDense(p, p, a.Data[:p*p]), &s.scratch)
	if err != nil {
		return root, 0, err
	}
	root = s.identity(p)
	factor.BackwardMatrix(mat.NewDense(p, p, root.Data), &s.scratch)
	return root, factor.LogDet(), nil
}

func (s *schur) zeros(n int) vec.Rows { return vec.Rows{Data: s.scratch.Zeros(n * n), Stride: n} }

func (s *schur) identity(n int) vec.Rows {
	m := s.zeros(n)
	for i := range n {
		m.Data[i*n+i] = 1
	}
	return m
}

// advance takes one step fewer than the generator has coefficients, which start at the present order.
// It returns the polynomial of those steps in dst, which has capacity for its transform.
func (s *schur) advance(ctx context.Context, dst, generator poly.Matrix) (poly.Matrix, error) {
	w, n := s.work, generator.Len()
	if n-1 <= leafSteps {
		return dst.Slice(0, n), s.oneByOne(ctx, dst, generator)
	}
	half, size := n/2, poly.Size(n)
	first, err := s.advance(ctx, dst, generator.Slice(0, half+1))
	if err != nil {
		return dst, err
	}
	spectrum, moved, second := w.Transform(first, size), w.Copy(generator, size), w.Take(size, dst.Rows, dst.Cols)
	defer w.Release(moved, second)
	moved = w.Multiply(moved, w.Transform(moved, size), spectrum)
	if second, err = s.advance(ctx, second, moved.Slice(half, n)); err != nil {
		return dst, err
	}
	return w.Multiply(dst, spectrum, w.Transform(second, size)).Slice(0, n), nil
}

func (s *schur) oneByOne(ctx context.Context, dst, generator poly.Matrix) error {
	w, n, p := s.work, generator.Len(), s.sites
	now, next := w.Copy(generator, n), w.Take(n, p, 2*p)
	product, longer := w.Take(n, 2*p, 2*p), w.Take(n, 2*p, 2*p)
	defer w.Release(now, next, product, longer)
	copy(product.Data, s.identity(2*p).Data)
	for done := 1; done < n; done++ {
		rotation, err := s.step(now.At(0), now.At(1))
		if err != nil {
			return err
		}
		clear(next.Slice(0, n-done).Data)
		s.rotate(next.At(0), next.At(0), now.At(1), now.At(0), rotation, (n-done)*p)
		clear(longer.Slice(0, done+1).Data)
		s.rotate(longer.At(0), longer.At(1), product.At(0), product.At(0), rotation, done*2*p)
		now, next, product, longer = next, now, longer, product
	}
	copy(dst.Slice(0, n).Data, product.Data)
	return ctx.Err()
}

// rotate adds the left half of forward, times the rotation's upper half, to one destination,
// and the right half of backward, times its lower half, to another.
func (s *schur) rotate(forwardDst, backwardDst, forward, backward, rotation vec.Rows, rows int) {
	p := s.sites
	vec.AddProduct(forwardDst, 1, forward.Data, 2*p, 1, rotation, rows, 2*p, p)
	vec.AddProduct(backwardDst, 1, backward.Data[p:], 2*p, 1, rotation.From(p, 0), rows, 2*p, p)
}

// step raises the order by one. The right half of the generator's present coefficient is lower triangular, and its
// product with the partial correlation R is the left half of the next.
// With F'F = I - R'R and H'H = I - R R', the rotation is [F^-1, -R'H^-1; -R F^-1, H^-1].
// The matrix is positive definite exactly when every step finds those factors.
func (s *schur) step(present, next vec.Rows) (vec.Rows, error) {
	p := s.sites
	s.scratch.Reset()
	partial, turned, rotation := s.zeros(p), s.zeros(p), s.zeros(2*p)
	for i := range p {
		row, lower := partial.Row(i, 0, p), present.Row(i, p, 2*p)
		copy(row, next.Row(i, 0, p))
		vec.AddProduct(partial.From(i, 0), -1, lower, 0, 1, partial, 1, p, i)
		vec.ScaleTo(row, 1/lower[i], row)
		for j, x := range row {
			turned.Data[j*p+i] = x
		}
	}
	for side, r := range [2]vec.Rows{partial, turned} {
		rest := s.identity(p)
		vec.AddProduct(rest, -1, r.Data, 1, p, r, p, p, p)
		root, logDet, err := s.inverseRoot(rest)
		if err != nil {
			return rotation, err
		}
		for i := range p {
			copy(rotation.Row(side*p+i, side*p, side*p+p), root.Row(i, 0, p))
		}
		vec.AddProduct(rotation.From(p-side*p, side*p), -1, r.Data, p, 1, root, p, p, p)
		if side == 0 {
			s.logDet += float64(float64(s.left) * logDet)
		}
	}
	s.left--
	return rotation, nil
}

package likelihood

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// stencil is the kriging from a full set of inputs, from which that with a few inputs missing follows
// exactly and cheaply. It serves many goroutines at once.
type stencil struct {
	precision *mat.Dense // P = A^-1
	weights   *mat.Dense // W = K(targets, inputs) P
	variance  []float64
}

// newStencil inverts the matrix of one or more inputs. The kernel must be a covariance.
func newStencil(ctx context.Context, m *models.Model, inputs, targets data.Points) (*stencil, error) {
	var kept, s Scratch
	kept.Share(ctx)
	s.Share(ctx)
	sys, err := newSystem(m, inputs, &kept)
	if err != nil {
		return nil, err
	}
	k, err := sys.krige(targets, &s)
	if err != nil {
		return nil, err
	}
	factor := sys.factor.(cholesky)
	st := &stencil{precision: factor.U, weights: mat.NewDense(targets.Len(), inputs.Len(), nil), variance: slices.Clone(k.variance)}
	factor.BackwardMatrix(k.left, &s)
	linalg.Transpose(st.weights, k.left)
	s.Reset()
	factor.Inverse(st.precision, &s)
	return st, nil
}

// given returns the kriging at all the targets from the inputs whose numbers are listed, in rising order.
// With O those and M the rest, the gaps are filled by their own means, -P_MM^-1 P_MO y, and their
// uncertainty adds W_M P_MM^-1 W_M' to the covariance.
func (st *stencil) given(present []int32, s *Scratch) (kriging, error) {
	targets, n := st.weights.Dims()
	if len(present) == n {
		return kriging{variance: st.variance, rows: st.weights, weigh: func(y []float64) []float64 { return y }}, nil
	}
	present = slices.Clone(present)
	missing := complement(present, n)
	block, columns := s.Matrix(len(missing), len(missing)), s.Matrix(targets, len(missing))
	for r, i := range missing {
		vec.Gather(block.RawRowView(r)[r:], st.precision.RawRowView(int(i)), 0, missing[r:])
	}
	gaps, err := linalg.NewCholesky(block, s)
	if err != nil {
		return kriging{}, err
	}
	for t := range targets {
		vec.Gather(columns.RawRowView(t), st.weights.RawRowView(t), 0, missing)
	}
	variance := s.Floats(targets)
	copy(variance, st.variance)
	left, right := cholesky{gaps}.explain(columns, s)
	linalg.AddColumnProducts(variance, left, right)

	full, filled := s.Floats(n), s.Floats(len(missing))
	return kriging{variance: variance, rows: st.weights, weigh: func(y []float64) []float64 {
		clear(full)
		for k, i := range present {
			full[i] = y[k]
		}
		for r, i := range missing {
			filled[r] = -vec.Dot(st.precision.RawRowView(int(i)), full)
		}
		gaps.Solve(filled)
		for r, i := range missing {
			full[i] = filled[r]
		}
		return full
	}}, nil
}

// complement returns the numbers below n that are not in a rising list.
func complement(list []int32, n int) []int32 {
	rest := make([]int32, 0, n-len(list))
	for i := range int32(n) {
		if len(list) > 0 && list[0] == i {
			list = list[1:]
		} else {
			rest = append(rest, i)
		}
	}
	return rest
}

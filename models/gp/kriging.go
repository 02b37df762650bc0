package gp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// Kriging predicts at fixed targets from fixed inputs, with prior mean zero, for any values at the inputs.
// It lives as long as the scratch that it was made with, and belongs to one goroutine.
type Kriging struct {
	Variance []float64 // at each target; nil for a kernel that is not a covariance

	rows *mat.Dense // the means are rows times what transform makes of the values

	transform func(y []float64) []float64
}

// Mean sets dst to the means at the targets, given the values y at the inputs. It may overwrite y.
func (k Kriging) Mean(dst, y []float64) error {
	clear(dst)
	return addMeans(dst, k.rows, k.transform(y))
}

// NewKriging factorises the inputs' matrix. There may be no inputs, but there must be a target.
func NewKriging(m *models.Model, inputs, targets data.Points, of Quantity, s *models.Scratch) (Kriging, error) {
	sys, err := newSystem(m, inputs, s)
	if err != nil {
		return Kriging{}, err
	}
	k := Kriging{rows: sys.cross(targets, s), transform: func(y []float64) []float64 {
		sys.solve(y)
		return y
	}}
	if m.Traits.Definite {
		k.Variance = s.Floats(targets.Len())
		err = sys.variances(k.Variance, targets, sys.whiten(k.rows, s), of, s)
	}
	return k, err
}

// Stencil is the kriging of observations from a full set of inputs, from which that with
// a few inputs missing follows exactly and cheaply. It serves many goroutines at once.
type Stencil struct {
	precision *mat.Dense // P = A^-1
	weights   *mat.Dense // W = K(targets, inputs) P
	variance  []float64
}

// NewStencil inverts the matrix of one or more inputs. The kernel must be a covariance.
func NewStencil(ctx context.Context, m *models.Model, inputs, targets data.Points) (*Stencil, error) {
	if !m.Traits.Definite {
		return nil, ErrNoCovariance
	}
	var kept, s linalg.Scratch
	kept.Share(ctx)
	s.Share(ctx)
	sys, err := newSystem(m, inputs, &kept)
	if err != nil {
		return nil, err
	}
	st := &Stencil{
		precision: sys.cholesky.U,
		weights:   mat.NewDense(targets.Len(), inputs.Len(), nil), variance: make([]float64, targets.Len()),
	}
	white := sys.whiten(sys.cross(targets, &s), &s)
	if err := sys.variances(st.variance, targets, white, Observed, &s); err != nil {
		return nil, err
	}
	sys.cholesky.BackwardMatrix(white, &s)
	linalg.Transpose(st.weights, white)
	s.Reset()
	sys.cholesky.Inverse(st.precision, &s)
	return st, nil
}

// Given returns the kriging at all the targets from the inputs whose numbers are listed, in rising order.
// With O those and M the rest, the gaps are filled by their own means, -P_MM^-1 P_MO y, and their
// uncertainty adds W_M P_MM^-1 W_M' to the covariance.
func (st *Stencil) Given(present []int32, s *models.Scratch) (Kriging, error) {
	targets, n := st.weights.Dims()
	if len(present) == n {
		return Kriging{Variance: st.variance, rows: st.weights, transform: func(y []float64) []float64 { return y }}, nil
	}
	present = slices.Clone(present)
	missing := complement(present, n)
	block, white := s.Matrix(len(missing), len(missing)), s.Matrix(len(missing), targets)
	for r, i := range missing {
		vec.Gather(block.RawRowView(r)[r:], st.precision.RawRowView(int(i)), 0, missing[r:])
	}
	gaps, err := linalg.NewCholesky(block, s)
	if err != nil {
		return Kriging{}, err
	}
	columns := s.Matrix(targets, len(missing))
	for t := range targets {
		vec.Gather(columns.RawRowView(t), st.weights.RawRowView(t), 0, missing)
	}
	linalg.Transpose(white, columns)
	gaps.ForwardMatrix(white, s)
	variance := s.Floats(targets)
	copy(variance, st.variance)
	addColumnSquares(variance, white)

	full, filled := s.Floats(n), s.Floats(len(missing))
	return Kriging{Variance: variance, rows: st.weights, transform: func(y []float64) []float64 {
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

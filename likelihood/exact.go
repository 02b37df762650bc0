package likelihood

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/once"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/internal/work"
)

// exact gives Solve, Predict and Joint to a solver that factorises the whole matrix.
type exact struct {
	factorise func(context.Context) (system, error)
	system    once.Value[system]
}

// weights returns the system, and A^-1 times each column.
func (e *exact) weights(ctx context.Context, columns [][]float64) (system, [][]float64, error) {
	sys, err := e.system.Get(func() (system, error) { return e.factorise(ctx) })
	if err != nil {
		return sys, nil, err
	}
	return sys, transformed(columns, func(y []float64) { sys.weigh(y) }), nil
}

func (e *exact) Solve(ctx context.Context, columns [][]float64) (*mat.Dense, error) {
	_, weights, err := e.weights(ctx, columns)
	if err != nil {
		return nil, err
	}
	return innerProducts(columns, weights), nil
}

func innerProducts(left, right [][]float64) *mat.Dense {
	products := mat.NewDense(len(left), len(right), nil)
	products.Apply(func(i, j int, _ float64) float64 { return vec.Dot(left[i], right[j]) }, products)
	return products
}

func (e *exact) Predict(ctx context.Context, at data.Points, columns [][]float64) (Kriged, error) {
	const block = 192
	sys, weights, err := e.weights(ctx, columns)
	if err != nil {
		return Kriged{}, err
	}
	kriged, n := newKriged(sys.model, at.Len(), len(columns)), float64(sys.inputs.Len())
	return kriged, parallel.For(ctx, (at.Len()+block-1)/block, func() func(int) error {
		var s Scratch
		return func(b int) error {
			s.Reset()
			from, to := b*block, min((b+1)*block, at.Len())
			k, err := sys.krige(at.Slice(from, to), &s)
			if err != nil {
				return err
			}
			work.MeterOf(ctx).Add(arithmetic(sys.model, n, n*n) * float64(to-from))
			return kriged.fill(from, to, k, weights)
		}
	})
}

// fill sets the entries [from, to) from their kriging, and what its weigh made of each column.
func (kriged Kriged) fill(from, to int, k kriging, weighed [][]float64) error {
	if k.variance != nil {
		copy(kriged.Variance[from:to], k.variance)
	}
	for c, column := range weighed {
		if err := k.means(kriged.Means[c][from:to], column); err != nil {
			return err
		}
	}
	return nil
}

func (e *exact) Joint(ctx context.Context, at data.Points, columns [][]float64) (Kriged, *mat.Dense, error) {
	sys, weights, err := e.weights(ctx, columns)
	if err != nil {
		return Kriged{}, nil, err
	}
	var s Scratch
	s.Share(ctx)
	k, err := sys.krige(at, &s)
	if err != nil {
		return Kriged{}, nil, err
	}
	if k.variance == nil {
		return Kriged{}, nil, ErrNoCovariance
	}
	covariance := mat.NewDense(at.Len(), at.Len(), nil)
	sys.model.Covariance(covariance, at)
	if k.left != nil {
		linalg.AddMul(covariance, -1, k.left, linalg.Transposed, k.right, linalg.Plain, &s)
	}
	for i, variance := range k.variance {
		covariance.Set(i, i, variance)
	}
	kriged := newKriged(sys.model, at.Len(), len(columns))
	return kriged, covariance, kriged.fill(0, at.Len(), k, weights)
}

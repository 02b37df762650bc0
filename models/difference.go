package models

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// differentiable returns the kernel's own gradient for the points or, if it has none, one by central differences.
// The scales are those of the points that the kernel sees.
func differentiable(k Kernel, scales Scales) Differentiable {
	if own, ok := k.(Differentiable); ok {
		return own
	}
	return differenced{k, scales.Spacing}
}

// differenced gives any kernel a gradient for the points. An entry depends on one row and one column,
// so shifting all the rows at once, and then all the columns, gives every derivative along an axis.
type differenced struct {
	kernel  Kernel
	spacing []float64
}

// stepInSpacings balances the truncation error of a central difference against rounding.
const stepInSpacings = 1e-6

func (k differenced) EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) PointPullback {
	pullback := k.kernel.Eval(dst, theta, rows, cols, s)
	m, n := rows.Len(), cols.Len()
	// weighted returns weights[i][j] k(rows[i], cols[j]) for each pair.
	weighted := func(rows, cols data.Points, weights *mat.Dense) []float64 {
		values := s.Matrix(m, n)
		k.kernel.Eval(values, theta, rows, cols, s)
		return productOf(pairsOf(values, s), pairsOf(weights, s), s)
	}
	return func(grad []float64, byPoints [][]float64, weights *mat.Dense) {
		for a, byAxis := range byPoints {
			if byAxis == nil {
				continue
			}
			step := stepInSpacings * k.spacing[a]
			byRow := weighted(shifted(rows, a, step, s), cols, weights)
			vec.SubTo(byRow, byRow, weighted(shifted(rows, a, -step, s), cols, weights))
			vec.Axpy(byAxis[:m], 0.5/step, pointSums(byRow, m, 1, s)[:m])
			byCol := weighted(rows, shifted(cols, a, step, s), weights)
			vec.SubTo(byCol, byCol, weighted(rows, shifted(cols, a, -step, s), weights))
			vec.Axpy(byAxis[m:], 0.5/step, pointSums(byCol, m, 1, s)[m:])
		}
		pullback(grad, weights)
	}
}

package models

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
)

// Transform maps points to those that a kernel sees: a choice of axes, a rotation or a network.
// Like a kernel, it holds no parameter values and no working memory. It may be [Penalised].
type Transform interface {
	// Parameters lists the entries of the transform's theta, with their starting values.
	Parameters() []Parameter

	// Apply maps each point on its own. The result may share memory with the points.
	Apply(theta []float64, points data.Points, s *Scratch) (data.Points, TransformPullback)
}

// TransformPullback takes a loss's derivatives with respect to the mapped points, by axis, and may overwrite them.
// It adds the derivatives with respect to theta to grad, and those with respect to the original points to byPoints.
// An axis of byPoints that is not wanted is nil, or lies past the end.
type TransformPullback func(grad []float64, byPoints, byMapped [][]float64)

// Transformed returns the kernel k(t(x), t(x')), which is definite if k is. Its theta is k's and then t's.
// outer describes the points that t takes, and inner the points that it gives.
func Transformed(k Kernel, t Transform, outer Context, inner Scales) Kernel {
	whole := &transformed{
		kernel: k, points: differentiable(k, inner), transform: t, split: len(k.Parameters()),
		parameters: slices.Concat(k.Parameters(), t.Parameters()),
		fitted:     slices.ContainsFunc(t.Parameters(), func(p Parameter) bool { return !p.Held }),
	}
	if HasEmbedding(k) {
		return embeddedTransformed{whole, newProbes(outer)}
	}
	return whole
}

type transformed struct {
	kernel     Kernel
	points     Differentiable // the kernel, with a gradient for its points
	transform  Transform
	parameters []Parameter
	split      int  // where the transform's parameters start
	fitted     bool // some parameter of the transform is estimated
}

func (k *transformed) Parameters() []Parameter { return k.parameters }

func (k *transformed) Stages() []Stage { return stagesOf(k.kernel) }

func (k *transformed) Penalty(grad, theta []float64) float64 {
	return penaltyOf(k.kernel, grad[:k.split], theta[:k.split]) + penaltyOf(k.transform, grad[k.split:], theta[k.split:])
}

func (k *transformed) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	return k.EvalPoints(dst, theta, rows, cols, s).parametersOnly()
}

func (k *transformed) EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) PointPullback {
	m, n := rows.Len(), cols.Len()
	mapped, pullTransform := k.transform.Apply(theta[k.split:], joinPoints(rows, cols, s), s)
	pullKernel := k.points.EvalPoints(dst, theta[:k.split], mapped.Slice(0, m), mapped.Slice(m, m+n), s)
	return func(grad []float64, byPoints [][]float64, weights *mat.Dense) {
		if !k.fitted && len(byPoints) == 0 {
			pullKernel(grad[:k.split], nil, weights)
			return
		}
		byMapped := zeroLists(len(mapped.Axes), m+n, s)
		pullKernel(grad[:k.split], byMapped, weights)
		pullTransform(grad[k.split:], byPoints, byMapped)
	}
}

// embeddedTransformed is the transform of a kernel that has an embedding.
type embeddedTransformed struct {
	*transformed
	probes probes
}

func (k embeddedTransformed) Embed(theta []float64, points data.Points) [][]float64 {
	mapped, _ := k.transform.Apply(theta[k.split:], points, new(Scratch))
	return Embed(k.kernel, theta[:k.split], mapped)
}

func (k embeddedTransformed) Lengths(theta []float64) []float64 { return k.probes.lengths(k, theta) }

// joinPoints lists the rows and then the columns.
func joinPoints(rows, cols data.Points, s *Scratch) data.Points {
	m, n := rows.Len(), cols.Len()
	all := data.Points{Axes: make([][]float64, len(rows.Axes)), Timed: rows.Timed}
	for a := range all.Axes {
		all.Axes[a] = append(append(s.Floats(m + n)[:0], rows.Axes[a]...), cols.Axes[a]...)
	}
	if rows.Site != nil || cols.Site != nil {
		all.Site = slices.Repeat([]int32{data.NewSite}, m+n)
		copy(all.Site, rows.Site)
		copy(all.Site[m:], cols.Site)
	}
	return all
}

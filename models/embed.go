package models

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// longestInExtents stands for the length of an axis that a kernel ignores.
const longestInExtents = 1e6

// HasEmbedding reports whether a kernel is [Embedded] or a [Metric], and so can be given to [Embed].
func HasEmbedding(k Kernel) bool {
	switch k.(type) {
	case Embedded, Metric:
		return true
	}
	return false
}

// Embed returns the points' coordinates, by axis, in the space in which a kernel's correlation is
// isotropic: the nearest points there are the most correlated. It returns nil unless [HasEmbedding].
func Embed(k Kernel, theta []float64, points data.Points) [][]float64 {
	switch k := k.(type) {
	case Embedded:
		return k.Embed(theta, points)
	case Metric:
		axes := make([][]float64, len(points.Axes))
		for a, length := range k.Lengths(theta) {
			axes[a] = make([]float64, points.Len())
			vec.ScaleTo(axes[a], 1/length, points.Axes[a])
		}
		return axes
	}
	return nil
}

// probes are a few training points, at which a composite kernel measures its parts.
type probes struct {
	points data.Points
	scales Scales
}

func newProbes(c Context) probes {
	const count = 16
	index := make([]int, min(count, c.Train.Len()))
	for i := range index {
		index[i] = (2*i + 1) * c.Train.Len() / (2 * len(index))
	}
	p := probes{scales: c.Scales}
	c.Train.Gather(&p.points, index)
	return p
}

// lengths returns, for each axis, the lag that moves the probes by a root mean square of 1 in the embedding.
func (p probes) lengths(k Embedded, theta []float64) []float64 {
	from, lengths := k.Embed(theta, p.points), make([]float64, len(p.points.Axes))
	for a := range lengths {
		squares, lag := 0.0, make([]float64, p.points.Len())
		for b, moved := range k.Embed(theta, shifted(p.points, a, p.scales.Spacing[a], new(Scratch))) {
			vec.SubTo(lag, moved, from[b])
			squares += vec.Dot(lag, lag)
		}
		lengths[a] = min(p.scales.Spacing[a]/math.Sqrt(squares/float64(p.points.Len())), longestInExtents*p.scales.Extent[a])
	}
	return lengths
}

// variance returns the mean of k(x, x) over the probes.
func (p probes) variance(k Kernel, theta []float64) (mean float64) {
	var s Scratch
	n := p.points.Len()
	values := s.Matrix(n, n)
	k.Eval(values, theta, p.points, p.points, &s)
	for i := range n {
		mean += values.At(i, i) / float64(n)
	}
	return mean
}

// shifted returns the points moved along one axis.
func shifted(points data.Points, axis int, by float64, s *Scratch) data.Points {
	moved := s.Floats(points.Len())
	vec.AddConstTo(moved, by, points.Axes[axis])
	points.Axes = slices.Clone(points.Axes)
	points.Axes[axis] = moved
	return points
}

package likelihood

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/models"
)

// metric is a distance in which the nearest points are the most correlated. It follows
// the model's values as they are when it is made, so that a likelihood is smooth in them.
type metric struct {
	place   func(data.Points) [][]float64 // returns the points' coordinates, by axis
	lengths []float64                     // by which each of those axes is divided
	of      *models.Model
}

// newMetric takes the kernel's own embedding, where that does more than scale the axes.
// Otherwise it leaves the coordinates alone, so that equal distances on a grid stay equal.
func newMetric(m *models.Model, obs *data.Observations) metric {
	plain, theta, points := alongAxes(m, obs), slices.Clone(m.Theta()), probes(obs)
	if kernel, ok := m.Kernel.(models.Embedded); ok {
		if embedded := kernel.Embed(theta, points); !isScaled(embedded, points.Axes, plain.lengths) {
			return metric{func(p data.Points) [][]float64 { return kernel.Embed(theta, p) }, slices.Repeat([]float64{1}, len(embedded)), m}
		}
	}
	return plain
}

// alongAxes only divides each axis by the kernel's correlation length along it.
func alongAxes(m *models.Model, obs *data.Observations) metric {
	return metric{func(p data.Points) [][]float64 { return p.Axes }, correlationLengths(m, obs), m}
}

// isScaled reports whether embedded points lie as far apart as they do once their axes are divided by lengths.
func isScaled(embedded, axes [][]float64, lengths []float64) bool {
	for i := range axes[0] {
		for j := range i {
			var got, want float64
			for _, axis := range embedded {
				got = math.Hypot(got, axis[i]-axis[j])
			}
			for a, axis := range axes {
				want = math.Hypot(want, (axis[i]-axis[j])/lengths[a])
			}
			if !(math.Abs(got-want) <= 1e-6*want) {
				return false
			}
		}
	}
	return true
}

// metricsOfParts returns one for each part of a sum, or else the kernel's own.
func metricsOfParts(m *models.Model, obs *data.Observations) []metric {
	parts := m.Summands()
	if parts == nil {
		parts = []*models.Model{m}
	}
	metrics := make([]metric, len(parts))
	for i, part := range parts {
		metrics[i] = newMetric(part, obs)
	}
	return metrics
}

func (m metric) tree(points data.Points) *nearest.Tree {
	return nearest.New(m.place(points), m.lengths)
}

// coordinates sets dst to those of point i, and returns it.
func coordinates(dst []float64, axes [][]float64, i int) []float64 {
	return data.Points{Axes: axes}.Coordinates(dst, i)
}

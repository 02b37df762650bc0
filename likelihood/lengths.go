package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// correlationLengths returns the length by which to divide each axis before looking for neighbours among observations.
// A kernel that is no models.Metric is measured: from up to 16 of the observations, outwards along each axis.
func correlationLengths(m *models.Model, obs *data.Observations) []float64 {
	if metric, ok := m.Kernel.(models.Metric); ok {
		return metric.Lengths(m.Theta())
	}
	scales := models.ScalesOf(obs)
	from := probes(obs)
	lengths := make([]float64, obs.Dims())
	for a := range lengths {
		switch {
		case a == len(obs.Sites):
			lengths[a] = lengthAlong(m, from, a, 1, scales.Extent[a])
		case m.Traits.NewSites:
			lengths[a] = lengthAlong(m, from, a, scales.Spacing[a]/16, scales.Extent[a])
		case a == 0:
			lengths[a] = lengthAmongSites(m, obs, from)
		default:
			lengths[a] = lengths[0]
		}
	}
	return lengths
}

// probes returns a few of the observations' points, at which a kernel is measured.
func probes(obs *data.Observations) (points data.Points) {
	obs.Gather(&points, evenly(16, obs.Len()))
	return points
}

// evenly returns at most count of the numbers below n, evenly spaced.
func evenly(count, n int) []int {
	index := make([]int, min(count, n))
	for i := range index {
		index[i] = (2*i + 1) * n / (2 * len(index))
	}
	return index
}

// lengthAlong doubles a lag along one axis until the correlation has halved, or the lag spans the data.
func lengthAlong(m *models.Model, from data.Points, axis int, lag, extent float64) float64 {
	to := from
	to.Axes = slices.Clone(from.Axes)
	to.Axes[axis] = make([]float64, from.Len())
	if inTime := from.Timed && axis == len(from.Axes)-1; !inTime {
		to.Site = nil
	}
	for ; ; lag *= 2 {
		vec.AddConstTo(to.Axes[axis], lag, from.Axes[axis])
		if c := correlation(m, from, to); c <= 0.5 || 2*lag > extent {
			return decayLength(lag, c)
		}
	}
}

// lengthAmongSites serves a kernel that has values only at the sites: it steps from each to its third nearest.
func lengthAmongSites(m *models.Model, obs *data.Observations, from data.Points) float64 {
	search := nearest.New(obs.Sites, slices.Repeat([]float64{1}, len(obs.Sites))).Search()
	to := data.Points{Axes: make([][]float64, len(obs.Sites)), Timed: from.Timed}
	to.Axes = append(to.Axes, from.Axes[len(obs.Sites):]...)
	at, squares := make([]float64, len(obs.Sites)), 0.0
	for i := range from.Len() {
		for a := range at {
			at[a] = from.Axes[a][i]
		}
		found := search.Nearest(at, 4)
		site := found[len(found)-1]
		to.Site = append(to.Site, int32(site))
		for a, axis := range obs.Sites {
			to.Axes[a] = append(to.Axes[a], axis[site])
			squares = math.FMA(axis[site]-at[a], axis[site]-at[a], squares)
		}
	}
	if squares == 0 {
		return 1
	}
	return decayLength(math.Sqrt(squares/float64(from.Len())), correlation(m, from, to))
}

// correlation is 1 - |variogram|/variance between from[i] and to[i], pooled over i and both directions.
// In that form it also falls with distance for a kernel that rises.
func correlation(m *models.Model, from, to data.Points) float64 {
	values := mat.NewDense(from.Len(), from.Len(), nil)
	trace := func(rows, cols data.Points) (sum float64) {
		m.Cross(values, rows, cols)
		for i := range rows.Len() {
			sum += values.At(i, i)
		}
		return sum
	}
	return 1 - math.Abs(1-(trace(from, to)+trace(to, from))/(trace(from, from)+trace(to, to)))
}

// decayLength is that of the exponential with correlation c at a lag, kept finite and positive.
func decayLength(lag, c float64) float64 {
	if math.IsNaN(c) {
		return lag
	}
	return -lag / vec.Log(min(max(c, 0.01), 1-1e-6))
}

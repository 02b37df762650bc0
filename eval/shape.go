package eval

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

// Shape describes every fitted kernel: its basin, its drift, and how far it is from a covariance.
var Shape = Protocol{
	Name:   "shape",
	Extras: []string{"asymmetry", "smallest_eigenvalue", "drift_east", "drift_north", "drift_z", "drift_speed", "drift_bearing"},
	Reads:  splitKeys,
	Score:  scoreShape,
}

func scoreShape(_ context.Context, t Task) (result.Findings, error) {
	m, test := t.Model, t.Data.Test
	basin := basinOf(m, test)
	findings := result.Findings{Values: map[string]float64{}, Improper: basin == inverted}
	if basin != "" {
		findings.Tags = map[string]string{"basin": basin}
	}
	if sampler, err := data.NewSampler(test, t.Sampling); err == nil && !m.Traits.Definite {
		points := probePoints(test, sampler)
		if a := asymmetry(crossOf(m, points, points)); vec.Finite(a) {
			findings.Values["asymmetry"] = a
		}
		if smallest, ok := smallestEigenvalue(m, points); ok {
			findings.Values["smallest_eigenvalue"] = smallest
		}
	}
	if test.Timed && m.Traits.NewSites {
		addDrift(findings.Values, newViewpoint(m, models.ScalesOf(t.Data.Train)), basin, test)
	}
	return findings, nil
}

const peaked, inverted = "peaked", "inverted"

// basinLag is the time lag at which an inverted kernel exceeds its value at lag zero.
const basinLag = 10

// basinOf is empty for a definite kernel, which can only be peaked, and where there is no time.
func basinOf(m *models.Model, obs *data.Observations) string {
	if m.Traits.Definite || !obs.Timed {
		return ""
	}
	site := data.Observations{Sites: obs.Sites, Timed: true, Site: []int32{obs.Site[0], obs.Site[0]}, Step: []int32{obs.Step[0], obs.Step[0] + basinLag}}
	var points data.Points
	site.Gather(&points, []int{0, 1})
	if k := crossOf(m, points, points); k.At(0, 1) > k.At(0, 0) {
		return inverted
	}
	return peaked
}

// probePoints returns the points of one window, or 400 of them.
func probePoints(obs *data.Observations, sampler *data.Sampler) (points data.Points) {
	var draw data.Draw
	sampler.Subset(&draw, 400, rng.New(sharedSeed, rng.Diagnostics, 0))
	obs.Gather(&points, draw.Index)
	return points
}

func crossOf(m *models.Model, rows, cols data.Points) *mat.Dense {
	k := mat.NewDense(rows.Len(), cols.Len(), nil)
	m.Cross(k, rows, cols)
	return k
}

// asymmetry is |K - K'| / |K + K'| in the Frobenius norm.
func asymmetry(k *mat.Dense) float64 {
	var odd, even float64
	for i := range k.RawMatrix().Rows {
		for j, there := range k.RawRowView(i) {
			back := k.At(j, i)
			odd, even = math.FMA(there-back, there-back, odd), math.FMA(there+back, there+back, even)
		}
	}
	return math.Sqrt(odd / even)
}

// smallestEigenvalue is that of the symmetrised matrix, with its nugget.
func smallestEigenvalue(m *models.Model, points data.Points) (float64, bool) {
	var s models.Scratch
	k := s.Matrix(points.Len(), points.Len())
	m.Covariance(k, points)
	smallest, err := likelihood.SmallestEigenvalue(k, &s)
	return smallest, err == nil && vec.Finite(smallest)
}

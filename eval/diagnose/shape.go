// Package diagnose describes fitted kernels: their drift, their profiles, and how far they are from a covariance.
// Importing it registers its diagnostics with package eval.
package diagnose

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/result"
)

func init() {
	eval.RegisterProtocol(eval.Protocol{
		Name:      "shape",
		NewScorer: func() eval.Scorer { return new(shape) },
		Diagnoses: func(s eval.Subject) bool { return s.Data.All.Timed || !s.Fitted.Model.Traits.Definite },
		Values:    []string{"asymmetry", "smallest_eigenvalue", "drift_east", "drift_north", "drift_z", "drift_speed", "drift_bearing"},
		Tags:      []result.Tag{basinTag},
	})
}

// shape finds a kernel's basin, its drift, and how far it is from a covariance.
type shape struct{ eval.Splits }

func (*shape) Check(eval.Subject) error { return nil }

func (sh *shape) Score(_ context.Context, s eval.Subject) (result.Findings, error) {
	m, test := s.Fitted.Model, s.Data.Test
	basin := basinOf(m, test)
	findings := result.Findings{Values: map[string]float64{}, Improper: basin == inverted}
	if basin != "" {
		findings.Tags = map[string]string{basinTag.Name: basin}
	}
	if points, err := probePoints(test, sh.Splits); err == nil && !m.Traits.Definite {
		k := m.Matrix(points, points)
		if a := asymmetry(k); vec.Finite(a) {
			findings.Values["asymmetry"] = a
		}
		if smallest, ok := smallestEigenvalue(k, m.Noise()); ok {
			findings.Values["smallest_eigenvalue"] = smallest
		}
	}
	if test.Timed && m.Traits.NewSites {
		addDrift(findings.Values, newViewpoint(m, s.Data.Train), basin, m.Residuals(test))
	}
	return findings, nil
}

// probePoints returns the points of one window, or 400 of them.
func probePoints(obs *data.Observations, splits eval.Splits) (points data.Points, err error) {
	sampler, err := splits.Sampler(obs)
	if err != nil {
		return points, err
	}
	var draw data.Draw
	sampler.Subset(&draw, 400, rng.New(0, rng.Diagnostics, 0))
	obs.Gather(&points, draw.Index)
	return points, nil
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

// smallestEigenvalue is that of (K + K')/2 + noise I. It overwrites k.
func smallestEigenvalue(k *mat.Dense, noise float64) (float64, bool) {
	linalg.Symmetrise(k)
	linalg.AddDiagonal(k, noise)
	smallest, err := likelihood.SmallestEigenvalue(k, new(likelihood.Scratch))
	return smallest, err == nil && vec.Finite(smallest)
}

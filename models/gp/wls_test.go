package gp

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// withFreeNugget returns a kernel at its starting values.
func withFreeNugget(obs *data.Observations, keys string) *models.Model {
	m := fixture.Model(obs, keys, 0.05, 1)
	m.Parameters[len(m.Parameters)-1].Held = false
	return m
}

func TestWLSGradientMatchesFiniteDifferences(t *testing.T) {
	obs := fixture.WithGaps(fixture.Advected(1, 5, 60, [2]float64{0.3, 0}), 0.2)
	sample, err := newCorrelations(obs, 3)
	if err != nil {
		t.Fatal(err)
	}
	for _, keys := range []string{`kernel = "gneiting"`, `kernel = "matern", velocity = "fit"`, `kernel = "neural-mixture", hidden = 1, components = 2`} {
		for _, stage := range []*wlsStage{
			{Lags: [2]int{0, 3}, sample: sample, matchVariance: true},
			{Lags: [2]int{1, 2}, Auto: true, sample: sample},
		} {
			m := withFreeNugget(obs, keys)
			floats.AddConst(0.02, m.Values)
			got := make([]float64, len(m.Values))
			stage.loss(got, m)
			want := fd.Gradient(nil, func(x []float64) float64 {
				copy(m.Values, x)
				return stage.loss(make([]float64, len(x)), m)
			}, slices.Clone(m.Values), &fd.Settings{Formula: fd.Central, Step: 1e-6})
			if !approx.Slices(got, want, 1e-6) {
				t.Errorf("%s, %+v: the gradient is %v, want %v", keys, stage.Stage, got, want)
			}
		}
	}
}

func TestSampleCorrelationsHaveDivisorN(t *testing.T) {
	const sites, steps = 3, 50
	obs := fixture.Advected(2, sites, steps, [2]float64{0.3, 0})
	sample, err := newCorrelations(obs, 2)
	if err != nil {
		t.Fatal(err)
	}
	series := make([][]float64, sites)
	for i, value := range obs.Value {
		series[i%sites] = append(series[i%sites], value)
	}
	for _, x := range series {
		floats.AddConst(-stat.Mean(x, nil), x)
		floats.Scale(1/floats.Norm(x, 2), x)
	}
	for i := range sites {
		for j := range 3 * sites {
			lag := j / sites
			if want := floats.Dot(series[i][:steps-lag], series[j%sites][lag:]); i != j && !approx.Abs(sample.value.At(i, j), want, 1e-12) {
				t.Errorf("stations %d and %d at lag %d: got %v, want %v", i, j%sites, lag, sample.value.At(i, j), want)
			}
		}
	}
}

func TestWLSRecoversAKernelThroughGaps(t *testing.T) {
	obs := fixture.WithGaps(fixture.Advected(3, 12, 1500, [2]float64{-0.2, 0.15}), 0.3)
	vec.ScaleTo(obs.Value, 30, obs.Value)
	m := withFreeNugget(obs, `kernel = "product", parts = [
		{ kernel = "squared-exponential", velocity = "fit" },
		{ kernel = "exponential", variance = 1, length_scale = [1e9, 1e9, 2.8] }]`)
	if _, err := matchCorrelations(t.Context(), m, obs); err != nil {
		t.Fatal(err)
	}
	for i, want := range map[int]float64{0: 900, 1: 0.6, 2: 0.6, 4: -0.2, 5: 0.15, 10: 90} {
		if got := m.Values[i]; !approx.Rel(got, want, 0.2) {
			t.Errorf("%s is %v, want %v", m.Parameters[i].Name, got, want)
		}
	}
}

func TestGneitingFollowsTheDriftEitherWayInAnyUnits(t *testing.T) {
	for _, c := range []struct{ speed, unit float64 }{{0.4, 1e6}, {-0.4, 1e-3}} {
		obs := fixture.Advected(4, 10, 600, [2]float64{c.speed, 0})
		for _, axis := range obs.Sites {
			floats.Scale(c.unit, axis)
		}
		m := fixture.Model(obs, `kernel = "gneiting"`, 0, 1)
		if _, err := matchCorrelations(t.Context(), m, obs); err != nil {
			t.Fatal(err)
		}
		if lambda, v := m.Values[5], m.Values[6]/c.unit; !(lambda >= 0.1) || !approx.Rel(v, c.speed, 0.4) {
			t.Errorf("a speed of %v gave lambda = %v and v = %v", c.speed, lambda, v)
		}
	}
}

func TestWLSRefusals(t *testing.T) {
	for want, obs := range map[string]*data.Observations{"needs station data": fixture.WhiteNoise(1, 2, 30, 0), "5 or more training values": fixture.WhiteNoise(1, 2, 30, 4)} {
		if _, err := Fit(t.Context(), obs, Settings{Model: Keys{"kernel": "matern", "fit": "wls"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkWLS(b *testing.B) {
	for name, obs := range map[string]*data.Observations{"wind": fixture.Wind().All, "1000 stations": fixture.Advected(1, 1000, 1000, [2]float64{0.3, 0})} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := matchCorrelations(b.Context(), fixture.Model(obs, `kernel = "gneiting"`, 0, 1), obs); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

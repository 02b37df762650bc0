package gp_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/gp"
)

// recoversThreeSines fits the default spectral mixture to three random sines with a trend and noise, at 200 points over
// a span of 100: evenly spaced for an even seed, and otherwise at random. A frequency counts as recovered if a component
// with a quarter or more of its sine's variance lies within a fifth of a cycle over the span.
func recoversThreeSines(t testing.TB, seed int64) bool {
	const rows, span = 200, 100
	random := rng.New(seed, rng.Samples, 0)
	type sine struct{ frequency, amplitude, phase float64 }
	var sines []sine
	for len(sines) < 3 {
		s := sine{0.04 + 0.5*random.Float64(), 0.5 + random.Float64(), 2 * math.Pi * random.Float64()}
		if !slices.ContainsFunc(sines, func(other sine) bool { return math.Abs(other.frequency-s.frequency) < 2.0/span }) {
			sines = append(sines, s)
		}
	}
	slope, bend := 0.1*random.Normal(), 3*random.Normal()
	x, y := make([][]float64, rows), make([]float64, rows)
	for i := range x {
		at := span * float64(i) / rows
		if seed%2 == 1 {
			at = span * random.Float64()
		}
		x[i], y[i] = []float64{at}, slope*at+bend*math.Exp(-3*at/span)+0.3*random.Normal()
		for _, s := range sines {
			y[i] += s.amplitude * math.Sin(2*math.Pi*s.frequency*at+s.phase)
		}
	}
	fitted := fitRows(t, x, y, gp.Keys{"kernel": "spectral-mixture"})
	named, unit := fitted.Model.Named(), stat.PopVariance(y, nil)/stat.PopVariance(fitted.Train.Value, nil)
	for c := 1; c <= 6; c++ {
		frequency, variance := named[fmt.Sprintf("component%d_frequency_x1", c)], unit*named[fmt.Sprintf("component%d_variance", c)]
		sines = slices.DeleteFunc(sines, func(s sine) bool {
			return approx.Abs(math.Abs(frequency), s.frequency, 0.2/span) && variance >= s.amplitude*s.amplitude/8
		})
	}
	return len(sines) == 0
}

func TestSpectralMixtureRecoversFrequencies(t *testing.T) {
	var missed []int64
	for seed := range int64(10) {
		if !recoversThreeSines(t, seed) {
			missed = append(missed, seed)
		}
	}
	if len(missed) > 1 {
		t.Errorf("the seeds %v miss a frequency", missed)
	}
}

func BenchmarkSpectralMixtureRecovery(b *testing.B) {
	const seeds = 100
	for b.Loop() {
		recovered := 0.0
		for seed := range int64(seeds) {
			if recoversThreeSines(b, firstFreshSeed+seed) {
				recovered++
			}
		}
		b.ReportMetric(recovered/seeds, "recovered")
	}
}

// The lengths' start is round and at 90 degrees, so 135 is the hardest bearing to find.
func TestAngleIsRecovered(t *testing.T) {
	for _, bearing := range []float64{20, 135} {
		random, x := rng.New(1, rng.Samples, 0), make([][]float64, 200)
		sin, cos := math.Sincos(bearing * math.Pi / 180)
		var stretched [][]float64
		for i := range x {
			east, north := random.Float64(), random.Float64()
			x[i], stretched = []float64{east, north}, append(stretched, []float64{(east*sin + north*cos) / 5, north*sin - east*cos})
		}
		named := fitRows(t, x, maternDraw(1.5, 0.15)(stretched, random), gp.Keys{"kernel": "matern", "angle": "fit", "smoothness": "fit"}).Model.Named()
		longest := named["angle"]
		if named["length_scale_across"] > named["length_scale_along"] {
			longest += 90
		}
		if !approx.Abs(math.Remainder(longest-bearing, 180), 0, 5) || !approx.Abs(named["smoothness"], 1.5, 0.5) {
			t.Errorf("a bearing of %v and a smoothness of 1.5 were fitted as %v", bearing, named)
		}
	}
}

func BenchmarkAdditiveFit(b *testing.B) {
	for _, inputs := range []int{8, 13} {
		b.Run(fmt.Sprint("inputs=", inputs), func(b *testing.B) {
			p := madeUp{"", inputs, 450, 0.2, pointwise(func(x []float64, _ float64) float64 {
				return math.Sin(5*x[0]) + 4*x[1]*x[2]*x[3] + math.Abs(2*x[4]-1) + x[5]
			})}
			for b.Loop() {
				b.ReportMetric(p.score(b, gp.Keys{"kernel": "additive", "restarts": 5}, 1, 500).rmse, "rmse")
			}
		})
	}
}

package data

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
)

// line makes stations a unit apart. value returns NaN for a gap, and then any covariates.
func line(t *testing.T, stations, steps int, value func(site, step int) []float64, p Preparation) (raw, prepared *Observations) {
	t.Helper()
	var x [][]float64
	var y []float64
	for step := range steps {
		for site := range stations {
			if v := value(site, step); !math.IsNaN(v[0]) {
				x, y = append(x, append([]float64{float64(site), 0, float64(step)}, v[1:]...)), append(y, v[0])
			}
		}
	}
	raw, err := FromStations(x, y)
	if err == nil {
		prepared, err = raw.Prepare(p)
	}
	if err != nil {
		t.Fatal(err)
	}
	return raw, prepared
}

// climate is the prediction at a point where nothing is known of the anomaly.
func climate(t *testing.T, prepared *Observations, point ...float64) Estimate {
	t.Helper()
	at, err := prepared.Locate([][]float64{point})
	if err != nil {
		t.Fatal(err)
	}
	n, err := prepared.Pipeline.Invert(at, Normals{Mean: []float64{0}, SD: []float64{1}})
	if err != nil {
		t.Fatal(err)
	}
	return n.At(0).Estimate()
}

func TestShortRecordsBorrowAndLongOnesKeepTheirBits(t *testing.T) {
	const trials = 60
	for _, count := range []int{0, 1, 4, 5} {
		covered := 0.0
		for trial := range trials {
			random := rng.New(int64(trial), rng.Samples, count)
			levels := []float64{random.Normal(), random.Normal(), random.Normal(), random.Normal(), random.Normal(), random.Normal(), random.Normal()}
			raw, prepared := line(t, len(levels), 40, func(site, step int) []float64 {
				if site == 3 && step < 40-count {
					return []float64{math.NaN()}
				}
				return []float64{20 + levels[site] + 2*random.Normal()}
			}, DefaultPreparation())
			e := climate(t, prepared, 3, 0, 50)
			covered += (cdf((e.High-20-levels[3])/2) - cdf((e.Low-20-levels[3])/2)) / trials
			if own := pooledScale(raw.Filter(func(i int) bool { return raw.Site[i] == 0 }).Value); prepared.Value[0] != (raw.Value[0]-own.mean)/own.sd {
				t.Fatal("a long record lost its own mean or sd")
			}
		}
		if !approx.Abs(covered, 0.94, 0.04) {
			t.Errorf("with %d values the intervals cover %.3f", count, covered)
		}
	}
}

func TestARecordOfWarmStepsIsNotAWarmStation(t *testing.T) {
	random := rng.New(1, rng.Samples, 0)
	var weather float64
	_, prepared := line(t, 6, 100, func(site, step int) []float64 {
		if site == 0 {
			weather = 2*float64(step/90) + random.Normal()
		}
		if site == 2 && step < 90 {
			return []float64{math.NaN()}
		}
		return []float64{10 + weather + 0.3*random.Normal()}
	}, DefaultPreparation())
	near(t, "its level", climate(t, prepared, 2, 0, 0).Mean, climate(t, prepared, 1, 0, 0).Mean, 0.3)
}

func TestEachStationHasItsOwnSeason(t *testing.T) {
	p, random := DefaultPreparation(), rng.New(1, rng.Samples, 0)
	p.Season, p.SeasonPeriod, p.SeasonHarmonics = "harmonic", 12, 1
	curve := func(site float64, step int) float64 {
		return (5 + 20*site) * (1 + 0.6*math.Cos(float64(step)*math.Pi/6))
	}
	_, prepared := line(t, 8, 120, func(site, step int) []float64 {
		if site == 5 && step >= 4 {
			return []float64{math.NaN()}
		}
		return []float64{curve(float64(site), step) + 0.5*random.Normal()}
	}, p)
	for step := range 12 {
		near(t, "the smallest station", climate(t, prepared, 0, 0, float64(step)).Mean, curve(0, step), 0.3)
		if short := climate(t, prepared, 5, 0, float64(step)); !approx.Abs(short.Mean, curve(5, step), 3*short.SD) || !(short.SD < 8) {
			t.Errorf("a record of four steps gives %+v at step %d, for %v", short, step, curve(5, step))
		}
		near(t, "a new site", climate(t, prepared, 2.5, 0, float64(step)).Mean, curve(2.5, step), 3)
	}
}

func TestCovariatesInformLevelsOrAreRegressedOut(t *testing.T) {
	random := rng.New(1, rng.Samples, 0)
	_, prepared := line(t, 12, 60, func(site, _ int) []float64 {
		height, sun := float64(site*site%11*100), random.Normal()
		return []float64{25 - 0.0065*height + 3*sun + 0.2*random.Normal(), height, sun}
	}, DefaultPreparation())
	got := climate(t, prepared, 4.5, 0, 10, 2000, 1)
	near(t, "a high site on a sunny day", got.Mean, 25-13+3, 0.15)
	near(t, "its sd", got.SD, 0.2, 0.06)
}

func TestAStationWithNoTrainingValueIsNamed(t *testing.T) {
	long, _, sites := simulated(100, func(site, step int, value float64) float64 {
		if site == 2 && step < 80 {
			return math.NaN()
		}
		return value
	})
	set := mustLoad(t, long, sites, "")
	late := set.All.Filter(func(i int) bool { return set.All.Site[i] == 2 })
	if !slices.ContainsFunc(set.Warnings, func(w string) bool { return strings.HasSuffix(w, "from the others: C.") }) || !(math.Abs(stat.Mean(late.Value, nil)) < 5) {
		t.Error(set.Warnings, late.Value)
	}
}

package result

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestOneWildRunDoesNotHideALoss(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, wild := range []float64{0, 10, 30, 100, 1e3, 1e6} {
		const trials, blocks, loss = 200, 20, 6 // the loss is in standard errors of the data
		found := 0
		for range trials {
			noise := errorSeries(random, blocks, 0)
			mean, sd := stat.MeanStdDev(noise, nil)
			var model Sample
			for seed := range int64(5) {
				means := make([]float64, blocks)
				level := loss + random.NormFloat64()/2
				if seed == 0 {
					level += wild
				}
				for b := range means {
					means[b] = level + (noise[b]-mean)/sd*math.Sqrt(blocks)
				}
				model = append(model, NewReading(blocked(means...)[0].Whole(), &Run{Seed: &seed}))
			}
			rival := blocked(make([]float64, blocks)...)
			if e := model.Minus(rival, OtherPeriods); e.Differs(1) && e.Low > 0 && rival.Minus(model, OtherPeriods).High < 0 {
				found++
			}
		}
		if found < trials*95/100 {
			t.Errorf("with a run %v standard errors worse, the loss is clear in %d of %d trials", wild, found, trials)
		}
	}
}

func TestAWildRunIsNotForgiven(t *testing.T) {
	e := seeded(1, 1.1, 0.9, 1.05, 1000).Minus(blocked(2, 2), OtherPeriods)
	if e.Differs(1) || e.High < e.Value {
		t.Errorf("four good runs and a wild one give %+v", e)
	}
}

func TestNormalSamplesKeepTheirRuns(t *testing.T) {
	const trials = 4000
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{3, 5, 20} {
		trimmed := 0
		for range trials {
			if len(seeded(errorSeries(random, n, 0)...).WithoutOutliers(1)) < n {
				trimmed++
			}
		}
		if trimmed > trials/100 {
			t.Errorf("%d of %d samples of %d lost a run", trimmed, trials, n)
		}
	}
	if kept := seeded(1, 1.1, 0.9, -900, -1000).WithoutOutliers(-1); !slices.Equal(kept.Sorted(), []float64{0.9, 1, 1.1}) {
		t.Errorf("two outliers mask each other: %v are kept", kept.Sorted())
	}
}

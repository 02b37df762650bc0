package eval

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/models"
)

func TestVecchiaWithAllPredecessorsEqualsDense(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		obs := whiteNoise(rapid.Int64().Draw(t, "seed"), 2, rapid.IntRange(1, 12).Draw(t, "sites"), rapid.IntRange(0, 5).Draw(t, "steps"))
		kernel := `kernel = "matern"`
		if obs.Timed {
			obs, kernel = obs.Filter(func(i int) bool { return i%7 != 2 }), referenceKernels[1]
		}
		task := wholeTask(obs, kernel, 0.05, 0)
		task.Model.Scale, task.Settings.Neighbours = 2, 60
		wantTotal(t, vecchiaMetric, task, gonumDensity(task), 1e-10)
	})
}

func TestVecchiaIsNearExactOnTheWind(t *testing.T) {
	want := readReferenceTotals(t)
	for i, kernel := range referenceKernels[:2] {
		wantTotal(t, vecchiaMetric, wholeTask(wholeWind(), kernel, 1e-4, 0), want[i].All, 1e-3)
	}
}

func TestVecchiaIgnoresTheWorkerCount(t *testing.T) {
	task := wholeTask(whiteNoise(1, 3, 2000, 0), `kernel = "exponential"`, 0.1, 0)
	alone, err := scoreVecchia(parallel.WithJobs(t.Context(), 1), task)
	if err != nil || len(alone.Notes) != 1 {
		t.Fatal(alone, err)
	}
	if together, _ := scoreVecchia(parallel.WithJobs(t.Context(), 5), task); together.Scores[vecchiaMetric].Value != alone.Scores[vecchiaMetric].Value {
		t.Errorf("one worker gives %v, and five %v", alone.Scores, together.Scores)
	}
}

func TestVecchiaIsBlankForAKernelThatIsNoCovariance(t *testing.T) {
	findings, err := scoreVecchia(t.Context(), wholeTask(whiteNoise(1, 2, 3, 5), `kernel = "neural"`, 1e-4, 1))
	if err != nil || len(findings.Scores) > 0 || findings.Blank[vecchiaMetric] == "" {
		t.Errorf("%+v, error %v", findings, err)
	}
}

func TestReachIsMeasuredFromTheKernel(t *testing.T) {
	obs := whiteNoise(1, 2, 30, 40)
	for newSites, want := range map[bool][]float64{true: {0.1, 30, 4}, false: {0.4, 0.4, 4}} {
		m := wholeTask(obs, fmt.Sprintf(`kernel = "exponential", length_scale = [%v, %v, %v]`, want[0], want[1], want[2]), 0.1, 0).Model
		m.Kernel, m.Traits.NewSites = struct{ models.Kernel }{m.Kernel}, newSites
		if got := reach(m, obs); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a/b-1) < 0.15 }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// meanVecchiaLoss freezes the neighbours, and returns the mean loss and its gradient at the model's values when called.
func meanVecchiaLoss(t *testing.T, task Task) func() (float64, []float64) {
	l, count, _, err := Objective{Model: task.Model, Train: task.Data.Train, Settings: task.Settings}.vecchiaLoss(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return func() (mean float64, grad []float64) {
		w, grad := new(workspace), make([]float64, len(task.Model.Values))
		for i := range count {
			w.Reset()
			value, err := l(grad, i, w)
			if err != nil {
				t.Fatal(err)
			}
			mean += value / float64(count)
		}
		for i := range grad {
			grad[i] /= float64(count)
		}
		return mean, grad
	}
}

func TestVecchiaLossMatchesTheScoreAndFiniteDifferences(t *testing.T) {
	task := wholeTask(whiteNoise(1, 2, 120, 0), `kernel = "rational-quadratic"`, 0.3, 0)
	task.Settings.Neighbours, task.Model.Scale = 9, 1.5
	evaluate := meanVecchiaLoss(t, task)
	mean, grad := evaluate()
	wantTotal(t, vecchiaMetric, task, -120*mean, 1e-12)
	for i, value := range task.Model.Values {
		const h = 1e-6
		task.Model.Values[i] = value + h
		above, _ := evaluate()
		task.Model.Values[i] = value - h
		below, _ := evaluate()
		if task.Model.Values[i] = value; math.Abs((above-below)/(2*h)-grad[i]) > 1e-6 {
			t.Errorf("parameter %d: gradient %v, differences %v", i, grad[i], (above-below)/(2*h))
		}
	}
}

func TestThinnedVecchiaLossEstimatesTheScore(t *testing.T) {
	const n = 3 * maxConditionals
	obs := whiteNoise(1, 2, n, 0)
	clear(obs.Value) // which leaves the log variances: they fall with rank, so wrong weights would show
	task := wholeTask(obs, `kernel = "exponential", variance = 1`, 1e-6, 0)
	task.Settings.Neighbours = 3
	mean, _ := meanVecchiaLoss(t, task)()
	wantTotal(t, vecchiaMetric, task, -n*mean, 5e-3)
}

func BenchmarkVecchia(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			task := wholeTask(whiteNoise(1, 2, n, 0), `kernel = "matern"`, 0.1, 0)
			for b.Loop() {
				if findings, err := scoreVecchia(b.Context(), task); err != nil || findings.Blank != nil {
					b.Fatal(findings.Blank, err)
				}
			}
		})
	}
}

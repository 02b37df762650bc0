package likelihood

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/models"
)

func TestVecchiaIsNearExactOnTheWind(t *testing.T) {
	want, wind := readReferenceTotals(t), fixture.Wind().All
	for i, kernel := range referenceKernels[:2] {
		wantDensity(t, DefaultPolicy().Approximate(fixture.Model(wind, kernel, 1e-4, 0), wind), wind.Value, want[i].All, 1e-3)
	}
}

func TestVecchiaIgnoresTheWorkerCount(t *testing.T) {
	obs := fixture.WhiteNoise(1, 3, 2000, 0)
	density := func(jobs int) Density {
		solver := DefaultPolicy().Approximate(fixture.Model(obs, `kernel = "exponential"`, 0.1, 0), obs)
		return fixture.Must(solver.LogDensity(parallel.WithJobs(t.Context(), jobs), obs.Value))
	}
	if alone, together := density(1), density(5); alone != together {
		t.Errorf("one worker gives %v, and five %v", alone, together)
	}
}

func TestCorrelationLengthsAreMeasuredFromTheKernel(t *testing.T) {
	obs := fixture.WhiteNoise(1, 2, 30, 40)
	for newSites, want := range map[bool][]float64{true: {0.1, 30, 4}, false: {0.4, 0.4, 4}} {
		m := fixture.Model(obs, fmt.Sprintf(`kernel = "exponential", length_scale = [%v, %v, %v]`, want[0], want[1], want[2]), 0.1, 0)
		m.Kernel, m.Traits.NewSites = struct{ models.Kernel }{m.Kernel}, newSites
		if got := correlationLengths(m, obs); !slices.EqualFunc(got, want, func(a, b float64) bool { return approx.Rel(a, b, 0.15) }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestASampleOfConditionalsEstimatesTheDensity(t *testing.T) {
	obs := fixture.WhiteNoise(1, 2, 3*maxConditionals, 0)
	clear(obs.Value) // which leaves the log variances: they fall with rank, so wrong weights would show
	m := fixture.Model(obs, `kernel = "exponential", variance = 1`, 1e-6, 0)
	solver := Policy{Neighbours: 3}.Approximate(m, obs)
	wantDensity(t, solver, obs.Value, fixture.Must(solver.Gradient(t.Context(), make([]float64, len(m.Values)), obs.Value, nil)).LogDensity(), 5e-3)
}

// In one dimension the exponential kernel is Markov, so the neighbours screen off the rest.
func TestManyRowsArePredictedFromNeighbours(t *testing.T) {
	obs := fixture.WhiteNoise(1, 1, maxConditioned+1, 0)
	m, targets := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = 0.1`, 1e-6, 0), fixture.WhiteNoise(2, 1, 5, 0)
	want := plainKriging(m, obs, targets, func(i, j int) bool { return math.Abs(obs.Sites[0][j]-targets.Sites[0][i]) < 0.01 })
	solver := Policy{Neighbours: 30, Choice: Choice{Solver: Neighbours}}.Predicting(m, obs)
	joint, _, err := solver.Joint(t.Context(), targets.Points(), [][]float64{obs.Value})
	for _, got := range []Kriged{fixture.Must(solver.Predict(t.Context(), targets.Points(), [][]float64{obs.Value})), fixture.Must(joint, err)} {
		if !sameKriging(got, want) || len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "30 nearest") {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestANetworkIsNotConditionedOnAWholeRecord(t *testing.T) {
	for steps, wantNotes := range map[int]int{15: 0, 30: 1} {
		obs := fixture.WhiteNoise(1, 2, 4, steps)
		solver := DefaultPolicy().Predicting(fixture.Model(obs, `kernel = "neural"`, 0.1, 1), obs)
		if got := fixture.Must(solver.Predict(t.Context(), obs.Points(), [][]float64{obs.Value})); len(got.Notes) != wantNotes {
			t.Errorf("given %d observations, the notes are %q", obs.Len(), got.Notes)
		}
	}
}

func BenchmarkVecchia(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			obs := fixture.WhiteNoise(1, 2, n, 0)
			m := fixture.Model(obs, `kernel = "matern"`, 0.1, 0)
			for b.Loop() {
				fixture.Must(DefaultPolicy().Approximate(m, obs).LogDensity(b.Context(), obs.Value))
			}
		})
	}
}

package eval

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
)

func TestLeftOutStationsAreUnseen(t *testing.T) {
	for _, groups := range []int{3, 20} {
		task := heldTask(gappyStations(2, 7, 30, 0.2), driftingKernel)
		task.Settings.Folds = groups
		var mu sync.Mutex
		var absent []int
		task.Refit = func(_ context.Context, train *data.Observations) (*models.Model, error) {
			mu.Lock()
			defer mu.Unlock()
			for site, rank := range ranksOf(train.ObservedSites(), 7) {
				if rank < 0 {
					absent = append(absent, site)
				}
			}
			if int(slices.Max(train.Step)) >= task.Data.Test.From {
				t.Error("a refit sees the test period")
			}
			return task.Model, nil
		}
		got, f, test := surely(crossValidate(t.Context(), task)), surely(newFolds(task.Data, task.Settings)), task.Data.Test
		if slices.Sort(absent); !slices.Equal(absent, []int{0, 1, 2, 3, 4, 5, 6}) || len(f.groups) != min(groups, 7) {
			t.Errorf("%d groups left out %v", len(f.groups), absent)
		}
		want := f.exam().mark(plainPredictions(task.Model, test, test, func(i, j int) bool {
			return f.of[test.Site[i]] != f.of[test.Site[j]] && math.Abs(float64(test.Step[i]-test.Step[j])) <= 1
		}))
		for _, metric := range ruleNames(cvPrefix) {
			if len(got.Scores[metric].ByStation) != 7 || !floats.EqualApprox(got.Scores[metric].ByStation, want.Scores[metric].ByStation, 1e-10) {
				t.Errorf("%s is %v, want %v", metric, got.Scores[metric].ByStation, want.Scores[metric].ByStation)
			}
		}
	}
}

func TestAFoldIsPredictedFromTheOtherTrainingRowsAlone(t *testing.T) {
	task := heldTask(scatteredRows(60), unitExponential)
	task.Settings.Folds = 4
	f := surely(newFolds(task.Data, task.Settings))
	predict := func() Prediction {
		p := newPrediction(f.targets.Len(), true)
		surely(f.predictFold(t.Context(), task, 0, p))
		return p
	}
	want := predict()
	// A changed fold moves the preparation's mean and sd, and with them every prepared value.
	for _, i := range f.rows(0) {
		f.targets.Value[i] += 100
	}
	for _, values := range [][]float64{f.targets.Value, want.Mean} {
		floats.AddConst(-25, values)
		floats.Scale(0.1, values)
	}
	floats.Scale(0.1, want.SD)
	got := predict()
	for _, i := range f.rows(0) {
		if math.Abs(got.Mean[i]-want.Mean[i]) > 1e-12 || math.Abs(got.SD[i]-want.SD[i]) > 1e-12 || got.SD[i] == 0 {
			t.Errorf("row %d: %v ± %v, want %v ± %v", i, got.Mean[i], got.SD[i], want.Mean[i], want.SD[i])
		}
	}
}

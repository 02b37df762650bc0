package eval

import (
	"slices"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
)

func TestLeftOutStationsAreUnseen(t *testing.T) {
	set := halved(t, fixture.WithGaps(fixture.WhiteNoise(2, 2, 7, 30), 0.2))
	for _, folds := range []int{3, 20} {
		design := fixture.Must((&crossValidation{Folds: folds}).Split(set))
		var left []int32
		for k := range design.Tasks {
			task := design.Task(k)
			out := task.Targets.ObservedSites()
			left = append(left, out...)
			for _, seen := range []*data.Observations{task.Train, task.Given} {
				if sites := seen.ObservedSites(); len(sites) != 7-len(out) || slices.ContainsFunc(sites, func(s int32) bool { return slices.Contains(out, s) }) {
					t.Errorf("stations %v are predicted from %v", out, sites)
				}
			}
			if int(slices.Max(task.Train.Step)) >= set.Test.From {
				t.Error("a refit sees the test period")
			}
		}
		slices.Sort(left)
		if !slices.Equal(left, set.All.AllSites()) || design.Tasks != min(folds, 7) {
			t.Errorf("%d groups left out %v", design.Tasks, left)
		}
	}
}

func TestAFoldIsPredictedFromTheOtherTrainingRowsAlone(t *testing.T) {
	obs, settings := fixture.WhiteNoise(1, 1, 60, 0), DefaultSettings()
	settings.Folds = 4
	slices.Sort(obs.Sites[0])
	firstFold := func() (*data.Observations, []float64) {
		design, p := predicted(t.Context(), "cv_rmse", held(halved(t, obs), unitExponential), settings)
		rows := design.Targets.IndexOf(design.Task(0).Targets)
		return design.Task(0).Targets, slices.Concat(data.Pick(nil, p[0].Mean, rows), data.Pick(nil, p[0].SD, rows))
	}
	targets, want := firstFold()
	for _, row := range targets.Site {
		obs.Value[row] += 3
	}
	if _, got := firstFold(); !approx.Slices(got, want, 1e-12) || slices.Contains(got, 0) {
		t.Errorf("got %v, want %v", got, want)
	}
}

package report

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// rivals makes up one run of each of some models, whose scores are so many times those of the baseline.
func rivals(factors ...float64) *result.Results {
	r := sweep(1, 1)
	r.Runs, r.Swept, r.Metrics = r.Runs[:1], nil, []string{"rmse"}
	for i, factor := range factors {
		run := sweep(1, 1).Runs[0]
		score := run.Scores["rmse"]
		score.Value *= factor
		for k := range score.Blocks.Sums {
			score.Blocks.Sums[k] *= factor
		}
		run.Model, run.Scores["rmse"] = string(rune('a'+i)), score
		r.Runs = append(r.Runs, run)
	}
	return r
}

func TestScoresThatDifferByRoundingAreTheSame(t *testing.T) {
	text := terminal(t, rivals(1+1e-8))
	requireText(t, text, `That is the same as a \(paired difference 0\)`, `fixed 1 (0\.\d{2,3} ± \S+) a 1 0\.\d{2,3} ±`)
	requireText(t, terminal(t, rivals(1+1e-5)), `clearly better than a`, `fixed 1 0\.\d{5,6} ±`)
}

func TestScoresOfTrainingDataSaySo(t *testing.T) {
	r := rivals(1.1)
	r.Data[0].Unsplit = true
	requireText(t, terminal(t, r), `The best rmse on the training data is`)
}

func TestAWildModelDoesNotFlattenTheDifferences(t *testing.T) {
	f := newBuilder(rivals(0.99, 100)).differences()[0].(doc.Figure)
	if names := f.Drawing.Panels[0].Y.Names; !slices.Equal(names, []string{"a"}) || !strings.Contains(f.Caption, "Too far out to draw: b in rmse") {
		t.Errorf("%v are drawn, under: %s", names, f.Caption)
	}
}

func TestMapsShareAColourScaleUnlessOneIsWild(t *testing.T) {
	panel := func(title string, shades ...float64) figure.Panel {
		return figure.Panel{Title: title, Heat: new(figure.Heat), Series: []figure.Series{{Shades: shades}}}
	}
	panels := []figure.Panel{panel("best", 4, 5), panel("wild", 6, 300), panel("reference", 7, 9)}
	if apart := shareShades(panels); !slices.Equal(apart, []string{"wild"}) {
		t.Errorf("%v are set apart", apart)
	}
	for i, want := range [][]float64{{4, 5, 7, 9}, nil, {4, 5, 7, 9}} {
		if got := panels[i].Heat.Covers; !slices.Equal(got, want) {
			t.Errorf("the scale of %s covers %v, want %v", panels[i].Title, got, want)
		}
	}
}

func TestTheKernelThatLeansIsMapped(t *testing.T) {
	r := rivals(0.9)
	r.Runs[0].KernelProfile.Maps[0].Values[5] = 1 // the same at opposite lags
	if maps := newBuilder(r).lagMaps(false); len(maps) != 1 || maps[0].(doc.Figure).Name != "maps-a" {
		t.Errorf("got %d maps, the first named %s", len(maps), maps[0].(doc.Figure).Name)
	}
}

func TestTheBestKernelIsMappedIfNoneLeans(t *testing.T) {
	r := rivals(1.1, 0.9)
	for i := range r.Runs {
		r.Runs[i].KernelProfile.Maps[0].Values[5] = 1
	}
	if maps := newBuilder(r).lagMaps(false); len(maps) != 1 || maps[0].(doc.Figure).Name != "maps-b" {
		t.Errorf("got %d maps, the first named %s", len(maps), maps[0].(doc.Figure).Name)
	}
}

func TestAMapsCrossIsAtTheDriftAndNotAtASpike(t *testing.T) {
	spike := result.LagMap{TimeLag: 1, Lags: []float64{-100, 0, 100}, Values: []float64{0, 0, 0, 0, 9, 5, 0, 0, 0}}
	for drift, want := range map[float64]float64{80: 80, 150: 0} {
		run := &result.Run{Values: map[string]float64{"drift_east": drift, "drift_north": 0}}
		if east, north := mapPeak(spike, run); east != want || north != 0 {
			t.Errorf("with a drift of %v the cross is at %v, %v", drift, east, north)
		}
	}
}

func TestRowsThatAModelWasGivenShowNoCalibration(t *testing.T) {
	for _, c := range []struct {
		timed, unsplit bool
		figures        int
	}{{false, true, 0}, {false, false, 1}, {true, true, 1}} {
		r := rivals()
		r.Data[0].Timed, r.Data[0].Unsplit = c.timed, c.unsplit
		r.Runs[0].Calibration = []result.Coverages{{Protocol: r.Glossary.Metric("rmse").Protocol, Nominal: []float64{0.5}, Observed: []float64{0.9}}}
		if got := len(newBuilder(r).calibration()); got != c.figures {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestRunsThatDifferAreNotWrittenAlike(t *testing.T) {
	r := rivals(1, 1)
	for i, value := range []float64{3.63, 3.61, 3.58} {
		r.Runs[i].Model, r.Runs[i].Seed, r.Runs[i].Scores["rmse"] = "fixed", new(int64(i)), result.Score{Value: value, SE: 0.6}
	}
	cells := column(newBuilder(r).eachRun()[0].(doc.Table), "rmse")
	if got := []string{cells[0].Text, cells[1].Text, cells[2].Text}; !slices.Equal(got, []string{"3.63", "3.61", "3.58"}) {
		t.Errorf("the runs are written %v", got)
	}
}

func TestVariogramsFillTheirPanelsAndNameMissingCurves(t *testing.T) {
	r := rivals(0.9)
	for i := range r.Runs {
		r.Runs[i].Details = &result.Details{Variograms: []result.Variogram{
			{Along: result.InTime, Lags: []float64{1}, Sample: []float64{10}, Pairs: []int{99}},
			{Along: result.OneDirection, Lags: []float64{1}, Sample: []float64{1}, Pairs: []int{99}},
		}}
	}
	r.Runs[0].Details.Variograms[0].Model = result.Series{X: []float64{1}, Y: []float64{9}}
	figures := newBuilder(r).variograms()
	requireText(t, figures[0].(doc.Figure).Caption, `less its season`, `No curve can be drawn for a\.`)
	if top := slices.Max(figures[1].(doc.Figure).Drawing.Panels[0].Y.Covers); top != 1 {
		t.Errorf("the directions are drawn up to %v", top)
	}
}

func TestAnEffectsFigureSaysThatItLeavesWildRunsOut(t *testing.T) {
	r := sweep(2, 2)
	r.Runs[1].Scores["rmse"] = result.Score{Value: 500}
	requireText(t, doc.All[doc.Figure](newBuilder(r).document())[0].Caption, `effect of hidden.* Runs whose rmse is far worse than the rest are left out`)
}

func TestPredictedMapsAreToScaleUnlessTheirAxesAreUnlike(t *testing.T) {
	for top, want := range map[float64]bool{2: true, 1000: false} {
		f := mapsFigure(&result.Maps{X: []float64{0, 1}, Y: []float64{0, top}, Mean: []float64{1, 2}}, "zinc")
		if f.Panels[0].Square != want {
			t.Errorf("a map of 1 by %v is to scale: %v", top, !want)
		}
	}
}

func TestProfilesSayThatTheyLeaveInputsOut(t *testing.T) {
	r := rivals()
	r.Data[0].Timed = false
	profile := r.Runs[0].KernelProfile
	profile.Profiles = slices.Repeat(profile.Profiles, 3)
	requireText(t, newBuilder(r).profiles(false)[0].(doc.Figure).Caption, "the first 6 of the 9 inputs")
}

func TestEachOfThreeMetricsHasItsDifferences(t *testing.T) {
	r := rivals(0.9, 1.1)
	r.Metrics = []string{"mse", "loglik", "rmse"}
	if panels := newBuilder(r).differences()[0].(doc.Figure).Drawing.Panels; len(panels) != 3 {
		t.Errorf("there are %d panels", len(panels))
	}
}

func TestACrowdedMapCrossesItsWorstStation(t *testing.T) {
	d, scores := stations(), stationScores{"a", map[string]float64{}}
	for i := range 40 {
		d.Stations, scores.of[strconv.Itoa(i)] = append(d.Stations, result.Station{Name: strconv.Itoa(i), East: float64(i)}), float64(i)
	}
	f := newBuilder(rivals()).stationMap("rmse", d, []stationScores{scores}, nil, nil)
	requireText(t, f.Caption, "is 39, under the cross")
	if series := f.Drawing.Panels[0].Series; series[0].Labels != nil || series[1].X[0] != 39 {
		t.Errorf("the map has %+v", series)
	}
}

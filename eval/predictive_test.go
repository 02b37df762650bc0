package eval

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covlab/covlab/data"
)

func TestScoringRulesMatchTheirDefinitions(t *testing.T) {
	const value, sd = 0.7, 1.9
	normal := distuv.Normal{Sigma: sd}
	want := quad.Fixed(func(x float64) float64 { return math.Pow(normal.CDF(x), 2) }, -30, value, 200, nil, 0) +
		quad.Fixed(func(x float64) float64 { return math.Pow(normal.Survival(x), 2) }, value, 30, 200, nil, 0)
	if got := []float64{crps(value, sd), crps(-value, 0), logScore(value, sd), data.Z95}; !floats.EqualApprox(got, []float64{want, value, -normal.LogProb(value), distuv.UnitNormal.Quantile(0.975)}, 1e-12) {
		t.Errorf("got %v", got)
	}
}

func TestScoresAreMeansOverStationsWithAdditiveBlocks(t *testing.T) {
	set := gappyStations(1, 3, 2000, 0.3)
	set.Test = set.Test.Filter(func(i int) bool { return set.Test.Site[i] > 0 || i%5 == 0 })
	for i, site := range set.Test.Site {
		set.Test.Value[i] *= 1 + float64(site)
	}
	e := surely(forecastExam(set, DefaultSettings()))
	n := e.targets.Len()
	f := e.mark(Prediction{Mean: make([]float64, n), SD: slices.Repeat([]float64{1}, n)})
	rmse := func(keep func(i int) bool) []float64 {
		roots := make([]float64, 3)
		for site := range roots {
			own := e.targets.Filter(func(i int) bool { return keep(i) && e.targets.Site[i] == int32(site) }).Value
			roots[site] = floats.Norm(own, 2) / math.Sqrt(float64(len(own)))
		}
		return roots
	}
	score, want := f.Scores["rmse"], rmse(func(int) bool { return true })
	if !floats.EqualApprox(score.ByStation, want, 1e-12) || math.Abs(score.Value-stat.Mean(want, nil)) > 1e-12 || !slices.Equal(score.Stations, set.Names) {
		t.Errorf("rmse is %v of %v, want the mean of %v", score.Value, score.ByStation, want)
	}
	for metric, score := range f.Scores {
		if mean, count := meanOf(score.Blocks); math.Abs(mean-score.Value) > 1e-12 || count != n {
			t.Errorf("%s: the blocks give %v over %d targets, want %v over %d", metric, mean, count, score.Value, n)
		}
	}
	g := e.grouping()
	var jackknife []float64
	for block := range g.blocks {
		jackknife = append(jackknife, stat.Mean(rmse(func(i int) bool { return g.block[i] != block }), nil))
	}
	if se := stat.PopStdDev(jackknife, nil) * math.Sqrt(float64(g.blocks-1)); math.Abs(score.SE/se-1) > 0.05 {
		t.Errorf("the standard error is %v, and the jackknife's %v", score.SE, se)
	}
	curve := f.Calibration[0]
	if got := curve.Observed[slices.Index(curve.Nominal, 0.95)]; math.Abs(got-f.Scores["coverage95"].Value) > 1e-12 || math.Abs(f.Scores["coverage95"].ByStation[1]-0.673) > 0.04 {
		t.Errorf("calibration at 95%% is %v, and coverage %+v", got, f.Scores["coverage95"])
	}
}

func TestReferenceForecasts(t *testing.T) {
	all := &data.Observations{
		Sites: [][]float64{{0}, {0}}, Timed: true, To: 12, Site: make([]int32, 7),
		Step: []int32{0, 1, 2, 4, 5, 7, 11}, Value: []float64{1, 2, 6, 10, 20, 30, 40},
	}
	e := surely(forecastExam(&data.Set{All: all, Train: all.Period(0, 4), Test: all.Period(4, 12)}, Settings{ForecastLags: 2}))
	spread := math.Sqrt(14.0 / 3)
	for name, want := range map[string]Prediction{
		"climatology": {Mean: []float64{3, 3}, SD: []float64{spread, spread}},
		"persistence": {Mean: []float64{20, 3}, SD: []float64{math.Sqrt(17.0 / 2), spread}},
	} {
		if !samePrediction(e.references[name], want) {
			t.Errorf("%s is %v, want %v", name, e.references[name], want)
		}
	}
}

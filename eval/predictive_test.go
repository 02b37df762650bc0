package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

const (
	driftingKernel  = `kernel = "exponential", variance = 1.3, length_scale = [1, 2, 3], velocity = [0.4, -0.2], nugget = 0.1`
	unitExponential = `kernel = "exponential", variance = 1, length_scale = 1, nugget = 0.1`
)

// halved prepares observations with their second half, or half of their rows, held out.
func halved(t testing.TB, obs *data.Observations) *data.Set {
	p := data.DefaultPreparation()
	p.TestShare = 0.5
	return fixture.Set(t.TempDir(), obs, p)
}

// predicted returns a protocol's design, the model's prediction of its targets, and then each reference's.
func predicted(ctx context.Context, metric string, subject Subject, s Settings) (Design, []data.Prediction) {
	scorer := scoringOf(metric, s).scorer.(*predictive)
	design := fixture.Must(scorer.splitter.Split(subject.Data))
	return design, fixture.Must(scorer.predict(ctx, subject, design))
}

// predictorFunc is a model made of a function.
type predictorFunc func(f Fold) data.Normals

func (p predictorFunc) Predict(_ context.Context, f Fold) (data.Prediction, error) {
	normals, err := f.Data.All.Pipeline.Invert(f.At, p(f))
	return data.Prediction{Normals: normals}, err
}

func standardNormal(f Fold) data.Normals {
	return data.Normals{Mean: make([]float64, f.At.Len()), SD: slices.Repeat([]float64{1}, f.At.Len())}
}

func preparedScale() Settings {
	s := DefaultSettings()
	s.Scale = "prepared"
	return s
}

func TestScoresAreMeansOverStationsWithAdditiveBlocks(t *testing.T) {
	obs := fixture.WithGaps(fixture.WhiteNoise(1, 2, 3, 2000), 0.3)
	obs = obs.Filter(func(i int) bool { return obs.Step[i] < 1000 || obs.Site[i] > 0 || i%5 == 0 })
	for i, site := range obs.Site {
		obs.Value[i] *= 1 + float64(site*(obs.Step[i]/1000))
	}
	subject := Subject{Data: halved(t, obs), Outside: predictorFunc(standardNormal)}
	settings := preparedScale()
	settings.Average = "stations"
	design, _ := predicted(t.Context(), "rmse", subject, settings)
	f, targets := score(t.Context(), "rmse", subject, settings), design.Targets
	rmse := func(keep func(i int) bool) []float64 {
		roots := make([]float64, 3)
		for site := range roots {
			own := targets.Filter(func(i int) bool { return keep(i) && targets.Site[i] == int32(site) }).Value
			roots[site] = floats.Norm(own, 2) / math.Sqrt(float64(len(own)))
		}
		return roots
	}
	got, want := f.Scores["rmse"], rmse(func(int) bool { return true })
	if !approx.Slices(got.ByStation, want, 1e-12) || !approx.Abs(got.Value, stat.Mean(want, nil), 1e-12) || !slices.Equal(got.Stations, subject.Data.Names) {
		t.Errorf("rmse is %v of %v, want the mean of %v", got.Value, got.ByStation, want)
	}
	for metric, s := range f.Scores {
		if mean, count := s.Blocks.Mean(); !approx.Abs(mean, s.Value, 1e-12) || count != targets.Len() {
			t.Errorf("%s: the blocks give %v over %d targets, want %v over %d", metric, mean, count, s.Value, targets.Len())
		}
	}
	g := newGrouping(subject.Data, design, true)
	var jackknife []float64
	blocks := g.blocks / g.subdivision
	for block := range blocks {
		jackknife = append(jackknife, stat.Mean(rmse(func(i int) bool { return g.block[i]/g.subdivision != block }), nil))
	}
	if se := stat.PopStdDev(jackknife, nil) * math.Sqrt(float64(blocks-1)); !approx.Rel(got.SE, se, 0.05) {
		t.Errorf("the standard error is %v, and the jackknife's %v", got.SE, se)
	}
	curve, coverage := f.Calibration[0], f.Scores["coverage95"]
	if got := curve.Observed[slices.Index(curve.Nominal, 0.95)]; !approx.Abs(got, coverage.Value, 1e-12) || !approx.Abs(coverage.ByStation[1], 0.673, 0.04) {
		t.Errorf("calibration at 95%% is %v, and coverage %+v", got, coverage)
	}
}

func TestReferenceForecasts(t *testing.T) {
	all := &data.Observations{
		Sites: [][]float64{{0}, {0}}, Timed: true, To: 12, Site: make([]int32, 7), Pipeline: new(data.Pipeline),
		Step: []int32{0, 1, 2, 4, 5, 7, 11}, Value: []float64{1, 2, 6, 10, 20, 30, 40},
	}
	settings := DefaultSettings()
	settings.ForecastLags = 2
	subject := Subject{Data: &data.Set{All: all, Train: all.Period(0, 4), Test: all.Period(4, 12)}, Outside: predictorFunc(standardNormal)}
	design, got := predicted(t.Context(), "rmse", subject, settings)
	spread := math.Sqrt(14.0 / 3)
	for k, want := range [][]float64{{3, 3, spread, spread}, {20, 3, math.Sqrt(17.0 / 2), spread}} {
		if p := got[1+k]; !approx.Slices(slices.Concat(p.Mean, p.SD), want, 1e-12) {
			t.Errorf("%s is %v, want %v", design.References[k].Name, p, want)
		}
	}
}

func TestTestRowsArePredictedFromTrainingRows(t *testing.T) {
	subject := held(halved(t, fixture.WhiteNoise(1, 1, 60, 0)), unitExponential)
	train, test := subject.Data.Train, subject.Data.Test
	mean, _, err := fixture.Must(gp.Prior{Model: subject.Fitted.Model}.Condition(t.Context(), train.Points(), train.Value)).Predict(t.Context(), test.Points(), gp.Observed)
	got, want := score(t.Context(), "rmse", subject, preparedScale()).Scores["rmse"], floats.Distance(fixture.Must(mean, err), test.Value, 2)/math.Sqrt(30)
	if !approx.Abs(got.Value, want, 1e-12) || got.BlockUnit != "rows" || got.ByStation != nil {
		t.Errorf("rmse is %+v, want %v", got, want)
	}
}

func TestScoresThatAModelCannotGiveAreBlank(t *testing.T) {
	set := halved(t, fixture.WhiteNoise(1, 2, 4, 30))
	wild := held(set, `kernel = "neural"`)
	wild.Settings.Model = fixture.Keys(`kernel = "neural", learning_rate = 1e9, step_limit = 0`)
	for reason, c := range map[string]struct {
		subject      Subject
		blank, given string
	}{
		"not a covariance":     {held(set, `kernel = "neural"`), "crps", "rmse"},
		"only at the stations": {held(set, `kernel = "empirical"`), "cv_rmse", ""},
		"diverged":             {wild, "cv_mae", ""},
	} {
		f := score(t.Context(), c.blank, c.subject, DefaultSettings())
		if _, scored := f.Scores[c.blank]; scored || !strings.Contains(f.Blank[c.blank], reason) || c.given != "" && f.Scores[c.given].Value == 0 {
			t.Errorf("want %s blank for %q, got %v", c.blank, reason, f.Blank)
		}
	}
}

func TestPredictiveScoresIgnoreTheWorkerCount(t *testing.T) {
	subject := held(halved(t, fixture.WithGaps(fixture.WhiteNoise(3, 2, 6, 200), 0.03)), driftingKernel)
	for _, metric := range []string{"rmse", "cv_rmse"} {
		with := func(jobs int) result.Findings {
			return score(parallel.WithJobs(t.Context(), jobs), metric, subject, DefaultSettings())
		}
		if alone := with(1); len(alone.Scores) == 0 || !reflect.DeepEqual(alone, with(5)) {
			t.Errorf("%s differs between 1 worker and 5", metric)
		}
	}
}

func TestOwnPredictionsReadBackGiveTheSameScores(t *testing.T) {
	for _, obs := range []*data.Observations{fixture.WithGaps(fixture.WhiteNoise(1, 2, 5, 80), 0.2), fixture.WhiteNoise(1, 1, 40, 0)} {
		set := halved(t, obs)
		subject, outside := held(set, unitExponential), new(Predictions)
		for _, metric := range []string{"rmse", "cv_rmse"} {
			design, predictions := predicted(t.Context(), metric, subject, DefaultSettings())
			p, text := predictions[0], strings.Join(set.LabelNames(), ",")+",mean,sd"
			for k, i := range slices.Backward(set.All.IndexOf(design.Targets)) {
				text += fmt.Sprint("\n", strings.Join(set.Label(i), ","), ",", p.Mean[k], ",", p.SD[k])
			}
			path := filepath.Join(t.TempDir(), "predictions.csv")
			fixture.Must(0, errors.Join(os.WriteFile(path, []byte(text), 0o666), outside.Read(set, fixture.Must(ProtocolOf(metric)).Name, design, path, false)))

			got, want := score(t.Context(), metric, Subject{Data: set, Outside: outside}, DefaultSettings()), score(t.Context(), metric, subject, DefaultSettings())
			if len(want.Scores) < 10 || !maps.EqualFunc(got.Scores, want.Scores, func(a, b result.Score) bool { return approx.Slices(a.Blocks.Sums, b.Blocks.Sums, 1e-12) }) {
				t.Errorf("%s read back is %v, want %v", metric, got.Scores[metric], want.Scores[metric])
			}
		}
	}
}

func BenchmarkPredictiveProtocols(b *testing.B) {
	for _, metric := range []string{"rmse", "cv_rmse"} {
		for _, sites := range []int{10, 100, 1000} {
			for _, missing := range []float64{0, 0.05, 0.5} {
				b.Run(fmt.Sprintf("%s/stations=%d/missing=%v", metric, sites, missing), func(b *testing.B) {
					subject := held(halved(b, fixture.WithGaps(fixture.WhiteNoise(1, 2, sites, 1000), missing)), driftingKernel)
					for b.Loop() {
						score(b.Context(), metric, subject, DefaultSettings())
					}
					b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*subject.Data.Test.Len()), "µs/target")
				})
			}
		}
	}
}

package eval

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/fit"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

func surely[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// gappyStations holds noise at scattered stations, with a share missing. The second half is the test period.
func gappyStations(seed int64, sites, steps int, missing float64) *data.Set {
	random := rng.New(seed, rng.Samples, 0)
	all := &data.Observations{Sites: make([][]float64, 2), Timed: true, To: steps}
	set := &data.Set{All: all, Axes: []data.Axis{{Name: "east"}, {Name: "north"}, {Name: "time"}}}
	for site := range sites {
		all.Sites[0], all.Sites[1] = append(all.Sites[0], random.Normal()), append(all.Sites[1], random.Normal())
		set.Names = append(set.Names, fmt.Sprint("s", site))
	}
	for step := range steps {
		for site := range sites {
			if random.Float64() >= missing || step == 0 || step == 1 || step == steps-1 {
				all.Site, all.Step, all.Value = append(all.Site, int32(site)), append(all.Step, int32(step)), append(all.Value, random.Normal())
			}
		}
	}
	set.Train, set.Test = all.Period(0, steps/2), all.Period(steps/2, steps)
	return set
}

var driftingKernel = map[string]any{"kernel": "exponential", "variance": 1.3, "length_scale": []any{1.0, 2.0, 3.0}, "velocity": []any{0.4, -0.2}}

// heldTask scores a kernel at its starting values, and refits it to the same.
func heldTask(set *data.Set, kernel map[string]any) Task {
	c := models.NewContext(set, set.Train, rng.New(1, rng.Weights, 0))
	m := surely(models.New(surely(models.NewSpec(kernel)).Builder, models.Fixed(0.1), c))
	m.Scale = 1.5
	return Task{
		Data: set, Settings: DefaultSettings(), Model: m,
		Refit: func(context.Context, *data.Observations) (*models.Model, error) { return m, nil },
	}
}

// plainKriging predicts observation i of targets from the observations that sees accepts, by gonum's solver.
func plainKriging(m *models.Model, given, targets *data.Observations, i int, sees func(j int) bool) (mean, sd float64) {
	var at data.Points
	targets.Gather(&at, []int{i})
	prior, seen := mat.NewDense(1, 1, nil), given.Filter(sees)
	m.Covariance(prior, at)
	n, x := seen.Len(), seen.Points()
	if n == 0 {
		return 0, math.Sqrt(prior.At(0, 0))
	}
	a, cross := mat.NewDense(n, n, nil), mat.NewDense(1, n, nil)
	m.Cross(a, x, x)
	m.Cross(cross, at, x)
	for j := range n {
		a.Set(j, j, a.At(j, j)+m.Scale*m.Nugget())
	}
	var weights mat.VecDense
	if err := weights.SolveVec(a.T(), cross.RowView(0)); err != nil {
		panic(err)
	}
	return floats.Dot(weights.RawVector().Data, seen.Value), math.Sqrt(prior.At(0, 0) - mat.Dot(&weights, cross.RowView(0)))
}

func plainPredictions(m *models.Model, given, targets *data.Observations, sees func(i, j int) bool) Prediction {
	p := newPrediction(targets.Len(), m.Traits.Definite)
	for i := range p.Mean {
		mean, sd := plainKriging(m, given, targets, i, func(j int) bool { return sees(i, j) })
		if p.Mean[i] = mean; p.SD != nil {
			p.SD[i] = sd
		}
	}
	return p
}

func samePrediction(a, b Prediction) bool {
	return floats.EqualApprox(a.Mean, b.Mean, 1e-7) && floats.EqualApprox(a.SD, b.SD, 1e-7)
}

func TestEveryWayToForecastEqualsPlainKriging(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := gappyStations(rapid.Int64().Draw(t, "seed"), rapid.IntRange(1, 7).Draw(t, "sites"), 24, rapid.SampledFrom([]float64{0, 0.1, 0.8}).Draw(t, "missing"))
		task := heldTask(set, rapid.SampledFrom([]map[string]any{driftingKernel, {"kernel": "neural"}}).Draw(t, "kernel"))
		m, lags := task.Model, rapid.IntRange(1, 4).Draw(t, "lags")
		m.Traits.Stationary = rapid.Bool().Draw(t, "stationary")
		test, targets, sites := set.Test, surely(forecastTargets(set, Settings{ForecastLags: lags})), set.Test.ObservedSites()
		want := plainPredictions(m, test, targets, func(i, j int) bool {
			return test.Step[j] < targets.Step[i] && test.Step[j] >= targets.Step[i]-int32(lags)
		})
		sw, got := newSweep(m, test, targets, window{first: -lags, last: -1, inputs: sites, outputs: sites}), newPrediction(targets.Len(), m.Traits.Definite)
		switch rapid.SampledFrom([]string{"planned", "afresh", "downdated", "all as neighbours"}).Draw(t, "way") {
		case "planned":
			surely(sw.predict(context.Background(), got, 1))
		case "downdated":
			if m.Traits.Definite {
				sw.stencil = surely(gp.NewStencil(t.Context(), m, sw.allSlotPoints(), sw.outputPoints(targets.From)))
			}
			fallthrough
		case "afresh":
			surely(0, sw.eachFrame(context.Background(), func() func(*frame) error { return sw.exactly(got) }))
		default:
			tree := nearest.New(sw.allSlotPoints().Axes, []float64{1, 1, 1})
			surely(0, sw.eachFrame(context.Background(), func() func(*frame) error { return sw.nearly(got, tree.Search(), sw.slots()) }))
		}
		if !samePrediction(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func scatteredRows(n int) *data.Set {
	random := rng.New(1, rng.Samples, 0)
	all := &data.Observations{Sites: make([][]float64, 1), To: 1, Step: make([]int32, n)}
	for row := range n {
		x := 10 * random.Float64()
		all.Sites[0], all.Site, all.Value = append(all.Sites[0], x), append(all.Site, int32(row)), append(all.Value, math.Sin(x)+0.3*random.Normal())
	}
	return &data.Set{
		All: all, Axes: []data.Axis{{Name: "x"}}, Preparation: data.DefaultPreparation(),
		Train: all.Filter(func(i int) bool { return i%4 > 0 }), Test: all.Filter(func(i int) bool { return i%4 == 0 }),
	}
}

var unitExponential = map[string]any{"kernel": "exponential", "variance": 1, "length_scale": 1}

func TestTestRowsArePredictedFromTrainingRows(t *testing.T) {
	task := heldTask(scatteredRows(60), unitExponential)
	test := task.Data.Test
	p := plainPredictions(task.Model, task.Data.Train, test, func(_, _ int) bool { return true })
	got, want := surely(scoreForecasts(t.Context(), task)).Scores["rmse"], floats.Distance(p.Mean, test.Value, 2)/math.Sqrt(15)
	if math.Abs(got.Value-want) > 1e-12 || got.BlockUnit != "rows" || got.ByStation != nil {
		t.Errorf("rmse is %+v, want %v", got, want)
	}
}

// In one dimension the exponential kernel is Markov, so the neighbours screen off the rest.
func TestManyRowsArePredictedFromNeighbours(t *testing.T) {
	task := heldTask(scatteredRows(densePoints+1), unitExponential)
	task.Model.Values[len(task.Model.Values)-1] = 1e-6
	all, targets := task.Data.All, task.Data.Test.Filter(func(i int) bool { return i < 5 })
	want := plainPredictions(task.Model, all, targets, func(i, j int) bool { return math.Abs(all.Sites[0][j]-all.Sites[0][targets.Site[i]]) < 0.1 })
	predictor := surely(NewPredictor(t.Context(), task.Model, all, 30))
	got := surely(predictor.Predict(t.Context(), targets.Points(), gp.Observed))
	if !samePrediction(got, want) || len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "30 nearest") {
		t.Errorf("got %v, want %v", got, want)
	}
	if draw := surely(predictor.Sample(t.Context(), targets.Points(), gp.Observed, 1, 1))[0]; !floats.EqualApprox(draw, want.Mean, 0.01) {
		t.Errorf("a sample is %v, far from the means %v", draw, want.Mean)
	}
}

func TestANetworkIsNotConditionedOnAWholeRecord(t *testing.T) {
	task := heldTask(gappyStations(1, 4, 30, 0), map[string]any{"kernel": "neural"})
	for given, wantNotes := range map[*data.Observations]int{task.Data.Train: 0, task.Data.All: 1} {
		p := surely(predictRows(t.Context(), task.Model, given, task.Data.Test.Points(), task.Settings))
		if len(p.Notes) != wantNotes {
			t.Errorf("given %d observations, the notes are %q", given.Len(), p.Notes)
		}
	}
}

func TestScoresThatAModelCannotGiveAreBlank(t *testing.T) {
	set := gappyStations(1, 4, 30, 0)
	network, tied, wild := heldTask(set, map[string]any{"kernel": "neural"}), heldTask(set, driftingKernel), heldTask(set, driftingKernel)
	tied.Model.Traits.NewSites = false
	wild.Refit = func(context.Context, *data.Observations) (*models.Model, error) { return nil, fit.ErrDiverged }
	for reason, c := range map[string]struct {
		task         Task
		blank, given string
	}{
		"not a covariance":     {network, "crps", "rmse"},
		"only at the stations": {tied, "cv_rmse", ""},
		"diverged":             {wild, "cv_mae", ""},
	} {
		protocol, _ := ProtocolOf(c.blank)
		f := surely(protocol.Score(t.Context(), c.task))
		if _, scored := f.Scores[c.blank]; scored || !strings.Contains(f.Blank[c.blank], reason) || c.given != "" && f.Scores[c.given].Value == 0 {
			t.Errorf("want %s blank for %q, got %v", c.blank, reason, f.Blank)
		}
	}
}

func TestForecastsAreExactWhereAffordable(t *testing.T) {
	for _, c := range []struct {
		sites          int
		missing        float64
		stationary     bool
		exact, stencil bool
	}{
		{10, 0.5, false, true, false},
		{1000, 0.05, true, true, true},
		{1000, 0.05, false, false, false},
		{1000, 0.5, true, false, false},
		{1500, 0, true, false, false},
	} {
		task := heldTask(gappyStations(1, c.sites, 100, c.missing), driftingKernel)
		task.Model.Traits.Stationary = c.stationary
		test, sites := task.Data.Test, task.Data.Test.ObservedSites()
		exact, stencil := newSweep(task.Model, test, test, window{first: -3, last: -1, inputs: sites, outputs: sites}).plan()
		if exact != c.exact || stencil != c.stencil {
			t.Errorf("%+v: planned exact %v and stencil %v", c, exact, stencil)
		}
	}
}

func TestPredictiveScoresIgnoreTheWorkerCount(t *testing.T) {
	task := heldTask(gappyStations(3, 12, 600, 0.03), driftingKernel)
	for _, metric := range []string{"rmse", "cv_rmse"} {
		protocol, _ := ProtocolOf(metric)
		score := func(jobs int) result.Findings {
			return surely(protocol.Score(parallel.WithJobs(t.Context(), jobs), task))
		}
		if !reflect.DeepEqual(score(1), score(5)) {
			t.Errorf("%s differs between 1 worker and 5", metric)
		}
	}
}

func BenchmarkPredictiveProtocols(b *testing.B) {
	for _, metric := range []string{"rmse", "cv_rmse"} {
		for _, sites := range []int{10, 100, 1000} {
			for _, missing := range []float64{0, 0.05, 0.5} {
				b.Run(fmt.Sprintf("%s/stations=%d/missing=%v", metric, sites, missing), func(b *testing.B) {
					protocol, _ := ProtocolOf(metric)
					task := heldTask(gappyStations(1, sites, 1000, missing), driftingKernel)
					for b.Loop() {
						surely(protocol.Score(b.Context(), task))
					}
					b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*task.Data.Test.Len()), "µs/target")
				})
			}
		}
	}
}

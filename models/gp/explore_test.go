package gp_test

import (
	"math"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/gp"
)

// curve observes a function with normal noise at 0, 1, ..., rows - 1.
func curve(seed int64, rows int, noise float64, f func(x float64) float64) (x [][]float64, y []float64) {
	random := rng.New(seed, rng.Samples, 0)
	for i := range rows {
		x, y = append(x, []float64{float64(i)}), append(y, f(float64(i))+noise*random.Normal())
	}
	return x, y
}

func TestARippleOnATrendIsNotTakenForNoise(t *testing.T) {
	x, y := curve(1, 200, 0.1, func(x float64) float64 { return x/50 + math.Sin(2*math.Pi*x/10) })
	got := fitRows(t, x, y, fixture.Keys(`kernel = "squared-exponential"`))
	long := fitRows(t, x, y, fixture.Keys(`kernel = "squared-exponential", length_scale = {start = 100}, nugget = {start = 0.3}`))
	if length := got.Model.Named()["length_scale_x1"]; !(length < 10 && *got.LogLikelihood > *long.LogLikelihood+100) || !*got.Converged {
		t.Errorf("length %v with log-likelihood %v, where the other optimum has %v", length, *got.LogLikelihood, *long.LogLikelihood)
	}
}

func TestReplicatesDoNotDrawTheSearchToLengthsBelowTheirSpacing(t *testing.T) {
	places := []float64{0, 1, 2, 4, 5, 7, 9}
	x, y := curve(1, 5600, 1, func(row float64) float64 { return places[int(row)%len(places)] })
	for i := range x {
		x[i][0] = places[i%len(places)]
	}
	if length := fitRows(t, x, y, fixture.Keys(`kernel = "matern"`)).Model.Named()["length_scale_x1"]; !(length > 9) {
		t.Errorf("a straight line has the length %v", length)
	}
}

const trendAndCycle = `kernel = "sum", parts = [{kernel = "squared-exponential"}, {kernel = "periodic"%s}]`

func TestAPeriodIsNeitherATrendNorAHarmonicNorAnAlias(t *testing.T) {
	x, y := curve(1, 150, 0.2, func(x float64) float64 { return x*x/500 + 0.5*math.Sin(2*math.Pi*x/12) + math.Cos(2*math.Pi*x/6) })
	for _, start := range []string{"", ", period = {start = 12}", ", period = {start = 12.6}"} {
		fitted := fitRows(t, x, y, fixture.Keys(strings.Replace(trendAndCycle, "%s", start, 1)))
		if period := fitted.Model.Named()["part2_period_x1"]; !approx.Rel(period, 12, 0.01) {
			t.Errorf("%q: the period is %v", start, period)
		}
	}
}

func TestMaunaLoaHasAPeriodOfOneYear(t *testing.T) {
	set := fixture.Must(data.Load(data.Source{Builtin: "mauna-loa"}, "", data.DefaultPreparation()))
	fitted := fixture.Must(gp.Fit(t.Context(), set.Train, gp.Settings{Model: fixture.Keys(strings.Replace(trendAndCycle, "%s", "", 1))}))
	if period := fitted.Model.Named()["part2_period_time"]; !approx.Rel(period, 12, 0.01) {
		t.Errorf("the period is %v months, in %v", period, fitted.Model.Named())
	}
}

func TestASeriesIsFittedWholeUnlessBatchesAreAskedFor(t *testing.T) {
	series := fixture.WhiteNoise(1, 2, 1, 80)
	for keys, whole := range map[string]bool{"": true, ", batches = 5": false, ", batch_window = 10, steps = 2": false, ", batch_points = 5, steps = 2": false} {
		// Stored settings must ask for what the given ones did.
		settings := fixture.Must(gp.Settings{Model: fixture.Keys(`kernel = "exponential"` + keys)}.Narrow(series))
		fitted := fixture.Must(gp.Fit(t.Context(), series, settings))
		if (fitted.LogLikelihood != nil) != whole {
			t.Fatalf("%q: the log-likelihood is %v", keys, fitted.LogLikelihood)
		}
		if whole {
			want := fixture.Must(fitted.Solver.LogDensity(t.Context(), fitted.Model, fitted.Model.Residuals(series))).LogDensity()
			if !approx.Rel(*fitted.LogLikelihood, want, 1e-8) {
				t.Errorf("the log-likelihood is %v, not %v", *fitted.LogLikelihood, want)
			}
		}
	}
}

// With no noise and no nugget, the likelihood rises until the matrix is singular.
func TestAFitBesideASingularMatrixGoesOnAndStillPredicts(t *testing.T) {
	truth := func(x []float64) float64 { return math.Sin(3*x[0]) + x[1]*x[1] }
	for seed, start := range []string{`"fit"`, `"fit"`, "{start = [0.05, 1]}", "{start = [0.02, 3]}", "{start = 5}"} {
		random := rng.New(int64(seed), rng.Samples, 0)
		var x [][]float64
		var y []float64
		for i := range 140 {
			x = append(x, []float64{random.Float64(), random.Float64()})
			y = append(y, truth(x[i]))
		}
		fitted := fitRows(t, x[:100], y[:100], fixture.Keys(`kernel = "squared-exponential", nugget = 0, length_scale = `+start))
		if *fitted.Converged || !strings.Contains(strings.Join(fitted.Notes, " "), "had not converged") {
			t.Errorf("%s: converged, with the notes %q", start, fitted.Notes)
		}
		estimates, err := fitted.Predict(t.Context(), x[100:])
		if err != nil {
			t.Fatalf("%s: %v", start, err)
		}
		for i, e := range estimates {
			if !approx.Abs(e.Mean, y[100+i], 0.02) {
				t.Errorf("%s: predicted %v for %v", start, e.Mean, y[100+i])
			}
		}
	}
}

func TestNeuralFitsItsNuggetOnlyInPlainRegression(t *testing.T) {
	for steps, wantFitted := range map[int]bool{0: true, 40: false} {
		train := fixture.WhiteNoise(1, 2, 120/max(steps, 1), steps)
		settings := fixture.Must(gp.Settings{Model: fixture.Keys(`kernel = "neural", steps = 20`)}.Narrow(train))
		m := fixture.Must(gp.Fit(t.Context(), train, settings)).Model
		if held := m.Parameters[len(m.Theta())].Held; held == wantFitted || held != (m.Nugget() == 1e-4) {
			t.Errorf("%d steps: the nugget is %v", steps, m.Nugget())
		}
	}
}

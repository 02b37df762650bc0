package gp_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models/gp"
)

func wave(n int) (x [][]float64, y []float64) {
	random := rng.New(1, rng.Samples, 0)
	for range n {
		at := 10 * random.Float64()
		x, y = append(x, []float64{at}), append(y, 500+40*math.Sin(at)+2*random.Normal())
	}
	return x, y
}

func ExampleFit() {
	x, y := wave(200) // 500 + 40 sin(x), with noise of sd 2
	observations, err := data.FromRows(x, y)
	if err != nil {
		log.Fatal(err)
	}
	fitted, err := gp.Fit(context.Background(), observations, gp.Settings{Model: gp.Keys{"kernel": "matern", "smoothness": 2.5}})
	if err != nil {
		log.Fatal(err)
	}
	estimates, err := fitted.Predict(context.Background(), [][]float64{{math.Pi / 2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f ± %.0f\n", estimates[0].Mean, estimates[0].SD)
	// Output: 539 ± 2
}

func TestWrongUseIsAnError(t *testing.T) {
	ctx, matern := t.Context(), gp.Settings{Model: gp.Keys{"kernel": "matern"}}
	rows := fixture.Must(data.FromRows(wave(20)))
	fitted := fixture.Must(gp.Fit(ctx, rows, matern))
	posterior := fixture.Must(fitted.Given(ctx, fitted.Train, nil))
	failure := func(_ any, err error) error { return err }
	with := func(keys string) error { return failure(gp.Fit(ctx, rows, gp.Settings{Model: fixture.Keys(keys)})) }
	for want, err := range map[string]error{
		"no observations":            failure(gp.Fit(ctx, nil, matern)),
		"fields that fit together":   failure(gp.Fit(ctx, &data.Observations{Sites: [][]float64{{1}}, Value: []float64{1, 2}}, matern)),
		"kernel is missing":          failure(gp.Fit(ctx, rows, gp.Settings{})),
		"must be positive":           failure(gp.Fit(ctx, rows, gp.Settings{Model: matern.Model, Solver: likelihood.Policy{Neighbours: -1}})),
		"window must be at least":    failure(gp.Fit(ctx, rows, gp.Settings{Model: matern.Model, Sampling: data.Sampling{Window: -1}})),
		"every training value is 3":  failure(gp.Fit(ctx, fixture.Must(data.FromRows([][]float64{{1}, {2}}, []float64{3, 3})), matern)),
		`did you mean "smoothness"`:  with(`kernel = "matern", smothness = 1`),
		`did you mean "lbfgs"`:       with(`kernel = "matern", fit = "bfgs"`),
		"learning_rate must be":      with(`kernel = "matern", learning_rate = -1`),
		"needs station data":         with(`kernel = "gneiting"`),
		"1 rows of inputs and 2":     failure(data.FromRows([][]float64{{1}}, []float64{1, 2})),
		"row 2 must hold 1 finite":   failure(data.FromRows([][]float64{{1}, {1, 2}}, []float64{1, 2})),
		"value 1 is not finite":      failure(data.FromRows([][]float64{{1}}, []float64{math.NaN()})),
		"must be a whole number":     failure(data.FromStations([][]float64{{0, 0, 0.5}}, []float64{1})),
		"at one position and time":   failure(data.FromStations([][]float64{{0, 0, 1}, {0, 0, 1}}, []float64{1, 2})),
		"row 1 must hold 1 finite":   failure(fitted.Predict(ctx, [][]float64{{1, 2}})),
		"no model; make one with":    failure(new(gp.Fitted).Predict(ctx, nil)),
		"not prepared with those":    failure(fitted.Given(ctx, rows, nil)),
		"window needs station data":  failure(fitted.Given(ctx, fitted.Train, &data.Window{})),
		"finite coordinate":          failure(posterior.Sample(data.Points{Axes: [][]float64{{math.NaN()}}}, gp.Latent, 1, 1)),
		"must not be negative":       failure(posterior.Sample(data.Points{Axes: [][]float64{{1}}}, gp.Latent, -1, 1)),
		"there is no model":          failure(gp.Prior{}.Condition(ctx, data.Points{}, nil)),
		"no data to fit a parameter": failure(gp.NewModel(fixture.Keys(`kernel = "sum", parts = [{ kernel = "matern" }, { kernel = "matern", variance = "fit" }]`), 0, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStationsFromSlicesArePredictedAtTheirOwnLevels(t *testing.T) {
	var x [][]float64
	var y []float64
	random := rng.New(1, rng.Samples, 0)
	for _, k := range random.Perm(3 * 60) {
		station := float64(k % 3)
		x, y = append(x, []float64{station, 0, float64(k / 3)}), append(y, 100*station+random.Normal())
	}
	fitted := fixture.Must(gp.Fit(t.Context(), fixture.Must(data.FromStations(x, y)), gp.Settings{Model: gp.Keys{"kernel": "exponential"}}))
	for station, e := range fixture.Must(fitted.Predict(t.Context(), [][]float64{{0, 0, 90}, {1, 0, 90}, {2, 0, 90}})) {
		if !approx.Abs(e.Mean, 100*float64(station), 0.5) || !approx.Abs(e.SD, 1, 0.3) {
			t.Errorf("station %d: %+v", station, e)
		}
	}
}

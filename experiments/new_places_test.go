package experiments_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/result"
)

const hillStations, hillMonths = 7, 36

// hills writes monthly temperatures with gaps, which fall with a station's height. change may alter a row's value, or drop it with NaN.
func hills(change func(station string, value float64) float64) string {
	noise, text := fixture.WithGaps(fixture.Advected(1, hillStations, hillMonths, [2]float64{}), 0.1), "station,date,lat,lon,height,value\n"
	for i, site := range noise.Site {
		station, step, height := fmt.Sprint("s", site), int(noise.Step[i]), float64(site*site%7*200)
		value := change(station, 30-height/150+(6+float64(site)/2)*math.Sin(float64(step)*math.Pi/6)+noise.Value[i])
		if !math.IsNaN(value) {
			text += fmt.Sprintf("%s,%d-%02d-01,%v,%v,%v,%v\n", station, 2000+step/12, 1+step%12, 45+noise.Sites[0][site], 7+noise.Sites[1][site], height, value)
		}
	}
	return text
}

func onHills(t *testing.T, observations, models string) *experiments.Experiment {
	t.Helper()
	file := experiments.File{Path: "e.toml", Dir: t.TempDir(), Text: []byte(`
		data = { file = "obs.csv", covariates = "height", transform = "sqrt", season = "harmonic", season_harmonics = 1, test_share = 0 }
		eval = { metrics = ["cv_rmse", "loglik"], subsamples = 10, likelihood_points = 5 }
		model = [` + models + "]")}
	fixture.Must(0, os.WriteFile(filepath.Join(file.Dir, "obs.csv"), []byte(observations), 0o600))
	return fixture.Must(file.Decode())
}

// leftOut returns the predictions of a station, when it is left out.
func leftOut(t *testing.T, e *experiments.Experiment, station string) (estimates []float64) {
	t.Helper()
	out := t.TempDir()
	fixture.Must(fixture.Must(e.Plan()).Execute(t.Context(), experiments.Options{Out: out, Predictions: true}))
	text := fixture.Must(os.ReadFile(filepath.Join(out, "predictions", "exponential.cv.csv")))
	rows := fixture.Must(csv.NewReader(strings.NewReader(string(text))).ReadAll())
	for _, row := range rows {
		for _, cell := range row[slices.Index(rows[0], "mean"):] {
			if row[0] == station {
				estimates = append(estimates, fixture.Must(strconv.ParseFloat(cell, 64)))
			}
		}
	}
	return estimates
}

func answers(t *testing.T, e *experiments.Experiment, model, points string) ([]data.Estimate, error) {
	t.Helper()
	at := filepath.Join(t.TempDir(), "at.csv")
	fixture.Must(0, os.WriteFile(at, []byte(points), 0o600))
	query, err := e.Query(model, experiments.Question{At: at})
	if err != nil {
		return nil, err
	}
	return fixture.Must(query.Answer(t.Context())).Estimates, nil
}

func only(station string, keep bool, change float64) func(string, float64) float64 {
	return func(name string, value float64) float64 {
		if (name == station) != keep {
			return value + change
		}
		return value
	}
}

func TestALeftOutStationIsPredictedAsIfItWereNotInTheFile(t *testing.T) {
	const model, station = `{ kernel = "exponential", steps = 3, batches = 4, batch_points = 20 }`, "s3"
	got := leftOut(t, onHills(t, hills(only("", false, 0)), model), station)

	var want []float64
	for _, e := range fixture.Must(answers(t, onHills(t, hills(only(station, false, math.NaN())), model), "", hills(only(station, true, math.NaN())))) {
		want = append(want, e.Mean, e.SD, e.Low, e.High)
	}
	if len(got) < 100 || !approx.Slices(got, want, 1e-9) {
		t.Errorf("left out: %v\npredicted: %v", got, want)
	}
	if moved := leftOut(t, onHills(t, hills(only(station, false, 1000)), model), station); !slices.Equal(moved, got) {
		t.Errorf("the station's own values moved its predictions to %v", moved)
	}
}

func TestAPointNeedsItsCovariates(t *testing.T) {
	e := onHills(t, hills(only("", false, 0)), `{ kernel = "exponential", fit = "none" }`)
	if _, err := answers(t, e, "", "lat,lon,date\n45.5,7.5,2001-01-01\n"); err == nil || !strings.Contains(err.Error(), `line 2: the point lacks the covariate "height"`) {
		t.Errorf("a new site with no height gave %v", err)
	}
	if _, err := answers(t, e, "", "station,date\ns1,2001-01-01\n"); err != nil {
		t.Errorf("a known station gave %v", err)
	}
}

func TestAModelMayPrepareTheValuesInItsOwnWay(t *testing.T) {
	e := onHills(t, hills(only("", false, 0)), `{ name = "with", kernel = "exponential", fit = "none" },
		{ name = "without", kernel = "exponential", fit = "none", data = { covariates = [], transform = "none" } }`)
	r := fixture.Must(fixture.Must(e.Plan()).Execute(t.Context(), experiments.Options{}))
	sample := func(run int, metric string) result.Sample {
		return result.SampleOf([]*result.Run{&r.Runs[run]}, metric)
	}
	with, without := sample(0, "cv_rmse"), sample(1, "cv_rmse")
	if !(2*with[0].Value < without[0].Value) || with[0].Basis != without[0].Basis {
		t.Errorf("the errors are %v and %v, and should be paired", with[0].Value, without[0].Value)
	}
	if sample(0, "loglik")[0].Basis == sample(1, "loglik")[0].Basis {
		t.Error("likelihoods of values that were prepared differently are paired")
	}
	if _, err := answers(t, e, "without", "lat,lon,date\n45.5,7.5,2001-01-01\n"); err != nil {
		t.Errorf("predict did not take the model's own covariates: %v", err)
	}
	again := fixture.Must(experiments.File{Path: "e.toml", Text: []byte(fixture.Must(e.Resolved()))}.Decode())
	if got := again.Runs()[1].Setup.Preparation.Transform; got != "none" {
		t.Errorf("the resolved experiment has the transform %q", got)
	}
	for keys, want := range map[string]string{"test_share = 0.5": "cannot differ between models", `scaling = "z"`: "zscore"} {
		text := "data.builtin = 'irish-wind'\n[[model]]\nkernel = 'exponential'\ndata = { " + keys + " }"
		if _, err := (experiments.File{Path: "e.toml", Text: []byte(text)}).Decode(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", keys, err)
		}
	}
}

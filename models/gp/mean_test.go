package gp_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/models/gp"
)

func unscaled() data.Preparation {
	p := data.DefaultPreparation()
	p.Scaling = "none"
	return p
}

func TestKrigingMatchesGstat(t *testing.T) {
	const known = 40
	cells := fixture.Must(csv.NewReader(strings.NewReader(string(fixture.Must(os.ReadFile("testdata/kriging.csv"))))).ReadAll())
	column := func(name string) (values []float64) {
		for _, row := range cells[1:] {
			values = append(values, fixture.Must(strconv.ParseFloat(row[slices.Index(cells[0], name)], 64)))
		}
		return values
	}
	x, y, height := column("x"), column("y"), column("height")
	for name, c := range map[string]struct {
		keys       string
		usesHeight bool
	}{
		"ordinary":    {`kernel = "exponential", length_scale = 25, mean = "constant"`, false},
		"universal":   {`kernel = "matern", length_scale = 20.784609690826528, mean = "linear"`, false}, // 12 sqrt(3)
		"covariate":   {`kernel = "squared-exponential", length_scale = 20`, true},
		"anisotropic": {`kernel = "spherical", angle = 30, length_scale = [80, 20], mean = "linear"`, true},
	} {
		var rows, at [][]float64
		for i := range x {
			switch {
			case i < known:
				rows = append(rows, []float64{x[i], y[i]})
			case c.usesHeight:
				at = append(at, []float64{x[i], y[i], height[i]})
			default:
				at = append(at, []float64{x[i], y[i]})
			}
		}
		obs := fixture.Must(data.FromRows(rows, column("z")[:known]))
		if c.usesHeight {
			obs.Covariates = []data.Covariate{{Name: "height", Values: height[:known]}}
		}
		settings := gp.Settings{Model: fixture.Keys(c.keys + `, fit = "none", variance = 3, nugget = 0.2`)}
		fitted := fixture.Must(gp.Fit(t.Context(), fixture.Must(obs.Prepare(unscaled())), settings))
		means, variances := column(name + "_mean")[known:], column(name + "_variance")[known:]
		for i, got := range fixture.Must(fitted.Predict(t.Context(), at)) {
			if !approx.Abs(got.Mean, means[i], 1e-8) || !approx.Abs(got.SD*got.SD, variances[i], 1e-8) {
				t.Errorf("%s, point %d: %v with variance %v, and gstat has %v and %v", name, i, got.Mean, got.SD*got.SD, means[i], variances[i])
			}
		}
	}
}

func TestFarForecastsOfUnscaledStationsReturnToTheirMean(t *testing.T) {
	noise := fixture.Advected(1, 4, 40, [2]float64{})
	var rows [][]float64
	var values []float64
	for i, site := range noise.Site {
		rows, values = append(rows, []float64{noise.Sites[0][site], noise.Sites[1][site], float64(noise.Step[i])}), append(values, 18+noise.Value[i])
	}
	train := fixture.Must(fixture.Must(data.FromStations(rows, values)).Prepare(unscaled()))
	fitted := fixture.Must(gp.Fit(t.Context(), train, gp.Settings{Model: gp.Keys{"kernel": "exponential"}}))
	got := fixture.Must(fitted.Predict(t.Context(), [][]float64{{rows[0][0], rows[0][1], 500}}))[0]
	if !approx.Abs(got.Mean, 18, 0.6) || !(math.Abs(got.SD-1) < 0.4) {
		t.Errorf("got %+v, want a mean near 18 and an sd near 1", got)
	}
}

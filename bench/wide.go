package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/covlab/covlab/models"
)

// trial is one entry of the wide table.
type trial struct {
	name         string
	eval, model  string // the insides of inline tables
	sampling     string
	stations     int // of made-up data; 0 for the wind data
	gaps         float64
	timesFit     bool // and not the scores
	units        float64
	unit         string
	everyCoreToo bool
}

const (
	days        = 1000 // of made-up data
	barelyScore = `metrics = ["mse"], subsamples = 1`
	fixedModel  = `kernel = "exponential", fit = "none"`
)

func trials() []trial {
	var all []trial
	for _, hidden := range []int{3, 8, 20, 64, 256} {
		all = append(all, trial{
			name: fmt.Sprint("width ", hidden), eval: barelyScore, model: fmt.Sprintf(`kernel = "neural", hidden = %d, steps = 3000, rescale = false`, hidden),
			timesFit: true, units: 3000 * float64(hidden), unit: "step and hidden unit",
		})
	}
	for _, n := range []int{10, 30, 100, 300, 1000} {
		count := 20 + 200000000/(n*n*n+10000)
		flops := float64(count) * float64(n*n*n) / 1e6
		for _, c := range [][3]string{{"mse", "mse", fixedModel}, {"loglik", "loglik", fixedModel}, {"shifted", "loglik", `kernel = "neural", fit = "none"`}} {
			all = append(all, trial{
				name: fmt.Sprint(c[0], " points ", n), model: c[2], sampling: fmt.Sprintf("window = 200, points = [%d, %[1]d]", n),
				eval: fmt.Sprintf("metrics = [%q], subsamples = %d, likelihood_points = %d", c[1], count, n), units: flops, unit: "million n^3",
			})
		}
	}
	for _, d := range models.Definitions() {
		model := fmt.Sprintf("kernel = %q", d.Name)
		if d.Name == "sum" || d.Name == "product" {
			model += `, parts = [{ kernel = "exponential" }, { kernel = "matern" }]`
		}
		all = append(all, trial{name: "kernel " + d.Name, eval: barelyScore, model: model + `, fit = "adam", objective = "loglik", steps = 300`, timesFit: true, units: 300, unit: "step of 100 points"})
	}
	for _, fit := range []string{"sgd", "adam", "lbfgs", "wls"} {
		all = append(all, trial{name: "fitter " + fit, eval: barelyScore, model: fmt.Sprintf(`kernel = "exponential", fit = %q`, fit), timesFit: true, units: 1, unit: "fit"})
	}
	for _, stations := range []int{5, 50, 500} {
		for _, gaps := range []float64{0, 0.2} {
			on := fmt.Sprintf(" stations %d gaps %g", stations, gaps)
			all = append(all, trial{name: "fit" + on, eval: barelyScore, model: `kernel = "exponential"`, stations: stations, gaps: gaps, timesFit: true, units: 1, unit: "fit"})
			for _, metric := range []string{"mse", "loglik", "rmse", "cv_rmse", "loglik_vecchia"} {
				t := trial{name: metric + on, eval: fmt.Sprintf("metrics = [%q]", metric), model: fixedModel, stations: stations, gaps: gaps, units: 10000, unit: "subsample"}
				if metric != "mse" && metric != "loglik" {
					t.units, t.unit = float64(stations)*days/4*(1-gaps), "test value"
				}
				all = append(all, t)
			}
		}
	}
	return append(all, trial{name: "one long run", eval: "subsamples = 100000", model: fixedModel, units: 100000, unit: "subsample", everyCoreToo: true})
}

// wide reads each trial's time from its provenance file, so that start-up and reading count only in the last column.
func wide(b bench, names []string) ([][]string, error) {
	rows := [][]string{{"trial", "µs", "for each", "whole command s", "MB"}}
	for _, t := range trials() {
		for cores := 1; chosen(t.name, names) && (cores == 1 || cores == 2 && t.everyCoreToo); cores++ {
			u, seconds, err := b.try(t, cores)
			if err != nil {
				return nil, err
			}
			rows = append(rows, []string{t.name + strings.Repeat(", two cores", cores-1), figure(1e6 * seconds / t.units), t.unit, figure(u.seconds), figure(u.megabytes)})
			log.Println(rows[len(rows)-1])
		}
	}
	u, err := b.covlab(1, "--version")
	return append(rows, []string{"start-up", figure(1e6 * u.seconds), "command", figure(u.seconds), figure(u.megabytes)}), err
}

func (b bench) try(t trial, cores int) (u usage, seconds float64, err error) {
	source := `builtin = "irish-wind", transform = "sqrt"`
	if t.stations > 0 {
		if source, err = `file = "obs.csv"`, b.writeStations(t.stations, days, t.gaps); err != nil {
			return u, 0, err
		}
	}
	if u, err = b.fresh(cores, fmt.Sprintf("data = { %s }\nsampling = { %s }\neval = { %s }\nmodel = [{ %s }]\n", source, t.sampling, t.eval, t.model)); err != nil {
		return u, 0, err
	}
	fit, all, err := b.workSeconds()
	if t.timesFit {
		return u, fit, err
	}
	return u, all - fit, err
}

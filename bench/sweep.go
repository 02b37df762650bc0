package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// sweep times the shipped ablation, and then ever more runs that each do next to nothing, with their reports.
func sweep(b bench, names []string) ([][]string, error) {
	ablation, err := os.ReadFile(filepath.Join(b.root, "experiments", "examples", "ablation.toml"))
	err = errors.Join(err, b.writeStations(4, 60, 0))
	rows := [][]string{{"job", "seconds", "MB"}}
	note := func(name string, job func() (usage, error)) {
		if err == nil {
			var u usage
			u, err = job()
			rows = append(rows, []string{name, figure(u.seconds), figure(u.megabytes)})
		}
	}
	again := func() (usage, error) {
		return b.covlab(2, "run", "experiment.toml", "--out", "out", "--format", "none")
	}
	report := func() (usage, error) { return b.covlab(2, "report", "out") }
	if chosen("ablation", names) {
		note("ablation, one core", func() (usage, error) { return b.fresh(1, string(ablation)) })
		note("ablation, two cores", func() (usage, error) { return b.fresh(2, string(ablation)) })
		note("ablation, run again", again)
		note("ablation, its report", report)
	}
	for _, runs := range []int{1000, 10000} {
		for _, kind := range tinyRuns(runs) {
			if !chosen(kind.name, names) {
				continue
			}
			name := fmt.Sprintf("%s, %d tiny runs", kind.name, runs)
			note(name, func() (usage, error) { return b.fresh(2, kind.experiment, "--format", "md,html") })
			note(name+", run again", func() (usage, error) { return b.covlab(2, "run", "experiment.toml", "--out", "out") })
			note(name+", their report", report)
		}
	}
	return rows, err
}

type tinySweep struct{ name, experiment string }

// tinyRuns returns experiments of so many runs: many seeds, many settings with two seeds each, and many seeds with many scores.
func tinyRuns(runs int) []tinySweep {
	series := func(n int, format string) string {
		values := make([]string, n)
		for i := range values {
			values[i] = fmt.Sprintf(format, i+1)
		}
		return "[" + strings.Join(values, ", ") + "]"
	}
	const nuggets = 50
	const small = `data = { file = "obs.csv" }
eval = { subsamples = 100, likelihood_points = 10, metrics = ["mse", "loglik"%s] }
model = [{ kernel = "exponential", fit = "sgd", steps = 20%s }]`
	seeds := "seeds = " + series(runs, "%d") + "\n"
	grid := fmt.Sprintf(", sweep = { nugget = %s, step_limit = %s }", series(nuggets, "%de-3"), series(runs/nuggets/2, "%de-3"))
	return []tinySweep{
		{"seeds", seeds + post + `eval = { subsamples = 100, likelihood_points = 10 }
model = [{ kernel = "neural", steps = 100, rescale = false }]`},
		{"settings", "seeds = [1, 2]\n" + fmt.Sprintf(small, "", grid)},
		{"scores", seeds + fmt.Sprintf(small, `, "rmse", "mspe", "mae", "bias", "crps", "log_score", "coverage95", "interval_score"`, "")},
	}
}

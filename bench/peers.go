package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// post holds the data and the sampler that the peers use too.
const post = `data = { builtin = "irish-wind", exclude = ["ROS"], transform = "sqrt", season = "polynomial", season_by = "pooled", coordinates = "degrees", test_share = 0 }
sampling = { starts = 6000, overlap = true }
`

const fittedExponential = `model = [{ kernel = "exponential", fit = "none", variance = 1, length_scale = [10.5, 6.5, 1.4], nugget = 1e-4 }]`

// race is one job, for covlab and for its peers: jobs of peers/peers.py, or an R script beside it.
type race struct {
	name       string
	peers      []string
	experiment string
	result     string // the column whose mean both sides print
	rows       int    // of a plain regression, which is fitted and predicted
}

const maternRegression = `data = { file = "rows.csv", inputs = ["a", "b", "c"], value = "y" }
model = [{ kernel = "matern", smoothness = 2.5 }]`

const leftOutPM10 = `data = { builtin = "german-pm10", scaling = "none", test_share = 0 }
eval = { metrics = ["cv_rmse"], folds = 69, cv_steps = 1 }
model = [{ kernel = "product", fit = "none", mean = "constant", nugget = 0, parts = [
  { kernel = "sum", axes = ["east", "north"], parts = [{ kernel = "exponential", variance = 0.86, length_scale = 558 }, { kernel = "white", variance = 0.14 }] },
  { kernel = "spherical", axes = ["time"], variance = 124, length_scale = 5.6 },
] }]`

const firstFolds = `data = { inputs = "all", value = "y", fold = "fold", only_split = 1 }
dataset = [
  { name = "bach", file = "bach.csv" }, { name = "concrete", file = "concrete.csv" }, { name = "puma", file = "puma.csv" },
  { name = "servo", file = "servo.csv" }, { name = "housing", file = "housing.csv" },
]
eval.metrics = ["mspe"]
model = [{ kernel = "squared-exponential", restarts = 5 }]`

var races = []race{
	{"train", []string{"train_jax", "train_numpy"}, post + `eval = { metrics = ["mse"], subsamples = 1 }
model = [{ kernel = "neural", rescale = false }]`, "train_loss", 0},
	{"mse", []string{"mse_numpy"}, post + "eval.metrics = ['mse']\n" + fittedExponential, "mse", 0},
	{"loglik definite", []string{"loglik_definite"}, post + "eval.metrics = ['loglik']\n" + fittedExponential, "loglik", 0},
	{"loglik shifted", []string{"loglik_shifted"}, post + "eval.metrics = ['loglik']\nmodel = [{ kernel = 'neural', fit = 'none' }]", "loglik", 0},
	{"exact short", []string{"exact_short"}, post + "eval.metrics = ['loglik_exact']\n" + fittedExponential, "loglik_exact", 0},
	{"exact long", []string{"exact_long"}, post + `eval.metrics = ["loglik_exact"]
model = [{ kernel = "rational-quadratic", fit = "none", variance = 1, length_scale = [1.5, 1, 0.5], alpha = 0.5, nugget = 1e-4 }]`, "loglik_exact", 0},
	{"regression 200", []string{"regression"}, maternRegression, "sd", 200},
	{"regression 4000", []string{"regression"}, maternRegression, "sd", 4000},
	{"left-out stations", []string{"left_out.R"}, leftOutPM10, "cv_rmse", 0},
	{"tables", []string{"tables"}, firstFolds, "mspe", 0},
}

// peers alternates the two sides, so that both meet the same machine. covlab's time is
// that of the whole command; a peer's leaves out imports, compilation and loading,
// as does the time of covlab's work alone. For a prediction, that is not told apart.
func peers(b bench, names []string) ([][]string, error) {
	rows := [][]string{{"job", "peer", "peer s", "covlab s", "ratio", "ratio, work alone", "covlab MB", "peer result", "covlab result"}}
	for _, r := range races {
		if !chosen(r.name, names) {
			continue
		}
		if r.experiment == firstFolds {
			if *dataDir == "" {
				log.Println("tables is skipped: give -data-dir, as to covlab reproduce duvenaud-2013")
				continue
			}
			if err := os.CopyFS(b.dir, os.DirFS(*dataDir)); err != nil {
				return nil, err
			}
		}
		ours, theirs := lap{seconds: math.Inf(1)}, lap{seconds: math.Inf(1)}
		// Jobs that take the peer a long time are not repeated.
		for round := 0; round < *repeats && (round == 0 || theirs.seconds < 20); round++ {
			ourLap, err := b.ourLap(r)
			if err != nil {
				return nil, err
			}
			theirLaps, err := b.theirLaps(r)
			if err != nil {
				return nil, err
			}
			ours, theirs = fastest(ours, ourLap), fastest(append(theirLaps, theirs)...)
		}
		rows = append(rows, []string{
			r.name, theirs.name, figure(theirs.seconds), figure(ours.seconds), figure(theirs.seconds / ours.seconds), figure(theirs.seconds / ours.work),
			figure(ours.megabytes), fmt.Sprintf("%.6g", theirs.result), fmt.Sprintf("%.6g", ours.result),
		})
		log.Println(rows[len(rows)-1])
	}
	return rows, nil
}

type lap struct {
	name                             string
	seconds, work, megabytes, result float64
}

func fastest(laps ...lap) lap {
	return slices.MinFunc(laps, func(a, b lap) int { return cmp.Compare(a.seconds, b.seconds) })
}

func (b bench) ourLap(r race) (lap, error) {
	if r.rows > 0 {
		if err := errors.Join(b.writeRegression(r.rows), b.write("experiment.toml", r.experiment)); err != nil {
			return lap{}, err
		}
		u, err := b.covlab(1, "predict", "experiment.toml", "--model", "matern", "--at", "points.csv")
		result, resultErr := columnMean(u.stdout, r.result)
		return lap{"covlab", u.seconds, u.seconds, u.megabytes, result}, cmp.Or(err, resultErr)
	}
	u, err := b.fresh(1, r.experiment)
	_, work, workErr := b.workSeconds()
	table, readErr := os.ReadFile(filepath.Join(b.dir, "out", "results.csv"))
	result, resultErr := columnMean(string(table), r.result)
	return lap{"covlab", u.seconds, work, u.megabytes, result}, cmp.Or(err, workErr, readErr, resultErr)
}

func (b bench) theirLaps(r race) ([]lap, error) {
	// These two variables hold OpenBLAS to an older CPU's kernels.
	command, folder := []string{"env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE"}, filepath.Join(b.root, "bench", "peers")
	if filepath.Ext(r.peers[0]) == ".R" {
		command = append(command, "Rscript", filepath.Join(folder, r.peers[0]))
	} else {
		command = slices.Concat(command, []string{*python, "-B", filepath.Join(folder, "peers.py")}, r.peers)
	}
	u, err := b.run(1, command...)
	var laps []lap
	for line := range strings.Lines(u.stdout) {
		var l lap
		_, scanErr := fmt.Sscan(line, &l.name, &l.seconds, &l.result)
		laps, err = append(laps, l), errors.Join(err, scanErr)
	}
	return laps, err
}

func columnMean(table, name string) (mean float64, err error) {
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	if err != nil || len(rows) < 2 || !slices.Contains(rows[0], name) {
		return 0, fmt.Errorf("no column %s in:\n%.300s", name, table)
	}
	for _, row := range rows[1:] {
		x, err := strconv.ParseFloat(row[slices.Index(rows[0], name)], 64)
		if err != nil {
			return 0, err
		}
		mean += x / float64(len(rows)-1)
	}
	return mean, nil
}

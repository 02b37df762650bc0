package experiments

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

const exportVersion = 1

// Export is an experiment's splits, for making predictions with another program.
type Export struct {
	Warnings []string
	Replace  bool                 // the folder may hold another experiment's splits, which are then replaced
	Warn     func(message string) // hears of files that are set aside; it may be nil

	set    *data.Set
	splits eval.Splits
	folder *store.Folder
	claim  store.Claim
}

// Export prepares the data for the folder out. It reads no file of predictions.
func (e *Experiment) Export(out string) (*Export, error) {
	setup := e.Setups[0]
	for _, other := range e.Setups[1:] {
		if splitKey(other) != splitKey(setup) {
			return nil, fmt.Errorf("%s sweeps settings that change the splits; choose one value of each with --set", e.file.Path)
		}
	}
	set, err := data.Load(setup.Source, e.Dir, setup.Preparation)
	if err != nil {
		return nil, err
	}
	x := &Export{Warnings: set.Warnings, set: set, splits: eval.SplitsOf(set, setup.Eval), folder: store.At(out)}
	names := []string{exportReadme}
	for _, file := range x.files() {
		names = append(names, file.name)
	}
	x.claim = store.Claim{
		Names: names, Covers: func(name string) bool { return slices.Contains(names, name) }, Inputs: e.Inputs(),
		Kind: "splits", Owner: e.owner(),
	}
	return x, nil
}

func splitKey(s *Setup) store.Key {
	return store.KeyOf(s.Source, s.Preparation, s.Eval.ForecastLags, s.Eval.Folds)
}

// exportFile is a table of some of the observations. A table of targets has no values.
type exportFile struct {
	name    string
	rows    []int
	columns []column
}

func (x *Export) files() []exportFile {
	all, test := x.set.All, x.set.Test
	fold := column{"fold", func(i int) string {
		if g := x.splits.Fold[all.Site[i]]; g >= 0 {
			return strconv.Itoa(int(g) + 1)
		}
		return ""
	}}
	values := []column{
		fold,
		{"original", func(i int) string { return result.FormatNumber(x.set.Original(i)) }},
		{"prepared", func(i int) string { return result.FormatNumber(all.Value[i]) }},
	}
	given := func(steps [2]int) (columns []column) {
		if !all.Timed {
			return nil
		}
		for k, name := range []string{"from_step", "to_step"} {
			columns = append(columns, column{name, func(i int) string {
				return strconv.Itoa(min(max(int(all.Step[i])+steps[k], test.From), test.To-1))
			}})
		}
		return columns
	}
	return []exportFile{
		{"train.csv", x.splits.Train, values},
		{"test.csv", x.splits.Test, values},
		{"forecast_targets.csv", x.splits.Forecasts, given(x.splits.ForecastSteps)},
		{"cv_targets.csv", x.splits.LeftOut, append([]column{fold}, given(x.splits.LeftOutSteps)...)},
	}
}

// Write writes the files, and lists them with their sizes. It refuses to replace an input, a file
// that covlab did not write, one that has been edited, or another experiment's splits.
func (x *Export) Write(list io.Writer) error {
	x.claim.TakeOver, x.folder.Warn = x.Replace, x.Warn
	if err := x.folder.Check(x.claim); err != nil {
		return err
	}
	if err := x.folder.Publish(x.claim, x.fill); err != nil {
		return err
	}
	for _, file := range x.files() {
		fmt.Fprintf(list, "%s: %d rows\n", x.folder.Path(file.name), len(file.rows))
	}
	_, err := fmt.Fprintf(list, "%s: what to predict, and from what\n", x.folder.Path(exportReadme))
	return err
}

func (x *Export) fill(batch *store.Batch) error {
	for _, file := range x.files() {
		if err := batch.Stream(file.name, func(w io.Writer) error { return x.writeTable(w, file) }); err != nil {
			return err
		}
	}
	rules := rowRules
	if x.set.All.Timed {
		rules = stationRules
	}
	return batch.Write(exportReadme, fmt.Appendf(nil, exportText, exportVersion, x.set.Digest, rules))
}

func (x *Export) writeTable(w io.Writer, file exportFile) error {
	all, labels := x.set.All, x.set.LabelNames()
	var axes []string
	for _, axis := range x.set.Axes[:len(all.Sites)] {
		axes = append(axes, axis.Name)
	}
	columns := file.columns
	if all.Timed {
		columns = append([]column{{"step", func(i int) string { return strconv.Itoa(int(all.Step[i])) }}}, columns...)
	}
	out := csv.NewWriter(w)
	reserved := append([]string{"fold", "original", "prepared", "mean", "sd"}, labels...)
	result.WriteRow(out, slices.Concat(labels, avoiding(axes, reserved), namesOf(columns)))
	for _, i := range file.rows {
		row := x.set.Label(i)
		for _, axis := range all.Sites {
			row = append(row, result.FormatNumber(axis[all.Site[i]]))
		}
		result.WriteRow(out, appendCells(row, columns, i))
	}
	return result.Flush(out)
}

const (
	exportReadme = "README.txt"
	exportText   = `covlab splits, format version %d, of the data with digest %s

train.csv and test.csv hold the observations, as read ("original") and as covlab's models see them ("prepared").
Predict the PREPARED value. Add the columns mean and sd to a file of targets, keep each of its rows once, in any
order, and name it in the experiment. The sd is that of an observation, noise included; it may be left out.

    [[model]]
    name = "mine"
    predictions = "forecasts.csv"     # from forecast_targets.csv: rmse, mae, crps, log_score, coverage95
    cv_predictions = "left-out.csv"   # from cv_targets.csv: cv_rmse, cv_mae, ...

For the scores to compare with those of covlab's models:

%s`
	stationRules = `forecast_targets.csv  Fit on train.csv. Predict each target from the rows of test.csv whose step is from
                      from_step to to_step.
cv_targets.csv        For each fold, fit on the rows of train.csv outside it. Predict each of its targets from the
                      rows of test.csv outside it whose step is from from_step to to_step.
`
	rowRules = `forecast_targets.csv  Fit on train.csv, and predict each target from all its rows.
cv_targets.csv        For each fold, fit on the rows of train.csv outside it, and predict its targets from those.
`
)

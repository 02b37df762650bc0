package experiments

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/columns"
	"github.com/covlab/covlab/internal/shell"
	"github.com/covlab/covlab/internal/store"
)

const exportVersion = 2

// Export is an experiment's splits, for making predictions with another program.
type Export struct {
	Warnings []string
	Replace  bool                 // the folder may hold another experiment's splits, which are then replaced
	Warn     func(message string) // hears of files that are set aside; it may be nil

	set    *data.Set
	tables []exportFile
	folder *store.Folder
	claim  store.Claim
}

// Export prepares the data for the folder out. It reads no file of predictions.
func (e *Experiment) Export(out string) (*Export, error) {
	setup := e.Setups[0]
	if setup.Preparation.Several(setup.Source) {
		return nil, fmt.Errorf("%s has several splits; choose one, as with --set data.only_split=1", e.file.Path)
	}
	for _, other := range e.Setups[1:] {
		if other.Dataset() != setup.Dataset() {
			return nil, fmt.Errorf("%s has several data sets; choose one, as with --set %s", e.file.Path, shell.Join("dataset="+setup.Dataset()))
		}
		if splitKey(other) != splitKey(setup) {
			return nil, fmt.Errorf("%s sweeps settings that change the splits; choose one value of each with --set", e.file.Path)
		}
	}
	set, err := data.Load(setup.Source, e.Dir, setup.Preparation)
	if err != nil {
		return nil, err
	}
	x := &Export{Warnings: set.Warnings, set: set, tables: exportFiles(set, setup), folder: store.At(out)}
	names := []string{exportReadme}
	for _, file := range x.tables {
		names = append(names, file.name)
	}
	x.claim = store.Claim{
		Names: names, Covers: func(name string) bool { return slices.Contains(names, name) }, Inputs: e.Inputs(),
		Kind: "splits", Owner: e.owner(),
	}
	return x, nil
}

func splitKey(s *Setup) store.Key {
	return store.KeyOf(s.Source, s.Preparation, s.Eval.ForecastLags, s.Eval.Horizon, s.Eval.Folds, s.Eval.LeaveOut, s.Eval.CVSteps)
}

// exportFile is a table of some of the observations. A table of targets has no values.
type exportFile struct {
	name    string
	rows    []int
	columns columns.List
}

func exportFiles(set *data.Set, setup *Setup) []exportFile {
	// A protocol that these data do not allow has no targets.
	forecasts, _ := setup.design(eval.Forecasts, set)
	folds, _ := setup.design(eval.CrossValidation, set)
	all, foldOf := set.All, make([]string, set.All.SiteCount())
	for k := range folds.Tasks {
		for _, site := range folds.Task(k).Targets.Site {
			foldOf[site] = strconv.Itoa(k + 1)
		}
	}
	fold := columns.Column{Name: "fold", Cell: func(i int) string { return foldOf[all.Site[i]] }}
	values := columns.List{fold, numberColumn("original", set.Original)}
	targets := func(name string, d eval.Design, own ...columns.Column) exportFile {
		file := exportFile{name: name, columns: own}
		if d.Tasks > 0 {
			file.rows, file.columns = all.IndexOf(d.Targets), slices.Concat(own, windowColumns(all, d.Task(0)))
		}
		return file
	}
	return []exportFile{
		{"train.csv", all.IndexOf(set.Train), values},
		{"test.csv", all.IndexOf(set.Test), values},
		targets("forecast_targets.csv", forecasts),
		targets("cv_targets.csv", folds, fold),
	}
}

// windowColumns give the first and the last step that each target may be predicted from.
func windowColumns(all *data.Observations, t eval.Task) columns.List {
	if t.Window == nil {
		return nil
	}
	end := func(name string, offset int) columns.Column {
		return columns.Column{Name: name, Cell: func(i int) string {
			return strconv.Itoa(min(max(int(all.Step[i])+offset, t.Given.From), t.Given.To-1))
		}}
	}
	return columns.List{end("from_step", t.Window.First), end("to_step", t.Window.Last)}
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
	for _, file := range x.tables {
		fmt.Fprintf(list, "%s: %d rows\n", x.folder.Path(file.name), len(file.rows))
	}
	_, err := fmt.Fprintf(list, "%s: what to predict, and from what\n", x.folder.Path(exportReadme))
	return err
}

func (x *Export) fill(batch *store.Batch) error {
	for _, file := range x.tables {
		if err := batch.Stream(file.name, func(w io.Writer) error { return writeRows(w, x.set, file.rows, file.columns) }); err != nil {
			return err
		}
	}
	rules := rowRules
	if x.set.All.Timed {
		rules = stationRules
	}
	return batch.Write(exportReadme, fmt.Appendf(nil, exportText, exportVersion, x.set.Digest, rules))
}

const (
	exportReadme = "README.txt"
	exportText   = `covlab splits, format version %d, of the data with digest %s

train.csv and test.csv hold the observations, with their values in the data's own units as "original".
Predict that value. Add the columns mean and sd to a file of targets, keep each of its rows once, in any
order, and name it in the experiment. The sd is that of an observation, noise included; it may be left out.

    [[model]]
    name = "mine"
    predictions = "forecasts.csv"     # from forecast_targets.csv: rmse, mae, crps, log_score, coverage95, ...
    cv_predictions = "left-out.csv"   # from cv_targets.csv: cv_rmse, cv_mae, ...

For the scores to compare with those of covlab's models:

%s`
	stationRules = `forecast_targets.csv  Fit on train.csv. Predict each target from the rows of test.csv whose step is from
                      from_step to to_step or, if there are no such columns, from train.csv.
cv_targets.csv        For each fold, fit on the rows of train.csv outside it, and use nothing of its own stations but
                      their positions and covariates. Predict its targets from the rows of both files outside it or,
                      if there are from_step and to_step, from the rows of test.csv outside it in those steps.
`
	rowRules = `forecast_targets.csv  Fit on train.csv, and predict each target from all its rows.
cv_targets.csv        For each fold, fit on the rows of train.csv outside it, and predict its targets from those.
`
)

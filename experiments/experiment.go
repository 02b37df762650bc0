// Package experiments turns a TOML file into a plan of runs, and carries the plan out.
//
//	e, err := experiments.Load("widths.toml")
//	plan, err := e.Plan()
//	results, err := plan.Execute(ctx, experiments.Options{Out: "results/widths"})
package experiments

import (
	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/program"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// Experiment is a decoded file, with its sweeps expanded and its defaults filled in.
type Experiment struct {
	Name     string
	Dir      string // what its paths are relative to
	Command  string // repeats it
	Seeds    []int64
	Study    result.Study
	Setups   []*Setup   // one for each data set and choice of the top-level sweep
	Variants []*Variant // one for each model and choice of its sweep
	Warnings []string

	file File
	top  topLevel
}

// Setup is the data, and the way that they are sampled and scored.
type Setup struct {
	Source      data.Source
	Preparation data.Preparation
	Sampling    data.Sampling
	Eval        eval.Settings
	Swept       []result.Setting

	family *splitFamily // nil unless a plan made the setup for one of several splits
}

// Variant is a model at one choice of its settings.
type Variant struct {
	Name    string
	gp.Spec // zero for predictions made elsewhere
	Outside Outside
	Program *Program       // nil unless the model is one
	Data    map[string]any // its own keys of [data], which say how the values are prepared
	Swept   []result.Setting
}

// Outside names the files of predictions that were made elsewhere.
type Outside struct {
	Predictions   string `toml:"predictions" help:"CSV of forecasts, or of test rows"`
	CVPredictions string `toml:"cv_predictions" help:"CSV of left-out stations, or of folds"`
	Scale         string `toml:"predictions_scale" oneof:"data prepared" help:"that the files are on; prepared only if eval.scale is"`
}

// Program holds the keys of a model that is a program.
type Program = program.Spec

// IsOutside reports whether the model is a program or a file of predictions, instead of a kernel.
func (v *Variant) IsOutside() bool {
	return v.Program != nil || v.Outside.Predictions != "" || v.Outside.CVPredictions != ""
}

// random reports whether the model's runs differ by seed.
func (v *Variant) random() bool {
	if v.Program != nil {
		return v.Program.Random
	}
	return !v.IsOutside() && v.Random()
}

// Run is one row of results.
type Run struct {
	Setup   *Setup
	Variant *Variant
	Seed    *int64 // nil when the model draws nothing at random
}

// Runs lists the runs in plan order: by setup, then model, then seed. A plan, which reads the data, repeats a setup's runs for each split.
func (e *Experiment) Runs() []Run { return e.runsOf(e.Setups) }

func (e *Experiment) runsOf(setups []*Setup) []Run {
	var runs []Run
	for _, setup := range setups {
		for _, variant := range e.Variants {
			own := setup.forModel(variant)
			if !variant.random() {
				runs = append(runs, Run{own, variant, nil})
				continue
			}
			for i := range e.Seeds {
				runs = append(runs, Run{own, variant, &e.Seeds[i]})
			}
		}
	}
	return runs
}

// Swept returns the run's values of the swept keys.
func (r Run) Swept() []result.Setting {
	return append(r.Setup.Swept[:len(r.Setup.Swept):len(r.Setup.Swept)], r.Variant.Swept...)
}

// String names the run, as in "neural hidden=5 seed=1".
func (r Run) String() string { return r.identity().Label() }

// identity returns a record with only what tells the run from others.
func (r Run) identity() *result.Run {
	return &result.Run{Model: r.Variant.Name, Swept: r.Swept(), Seed: r.Seed, Split: result.Split{Name: r.Setup.splitName()}}
}

package experiments

import (
	"fmt"
	"maps"
	"slices"

	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/models"
)

// Training holds the settings of a [[model]] that are not its kernel's.
type Training struct {
	Nugget       models.Value `toml:"nugget" help:"noise variance"`
	Fit          string       `toml:"fit" oneof:"sgd adam lbfgs wls none" help:"the fitter"`
	Objective    string       `toml:"objective" oneof:"mse loglik" help:"what the fitter improves"`
	Steps        int          `toml:"steps" min:"1" max:"100000000" help:"steps of SGD or Adam; the most iterations of L-BFGS"`
	LearningRate float64      `toml:"learning_rate" above:"0" help:"size of a step, for a gradient of 1"`
	RateDecay    float64      `toml:"rate_decay" min:"0" max:"1" help:"share of the learning rate lost, linearly, by the last step"`
	StepLimit    float64      `toml:"step_limit" min:"0" help:"the largest step; 0 for no limit"`
	StepLimitBy  string       `toml:"step_limit_by" oneof:"element norm" help:"clip each parameter's step, or shrink the whole step"`
	Batches      int          `toml:"batches" min:"1" max:"100000" help:"training subsamples averaged in each step or iteration"`
	BatchPoints  int          `toml:"batch_points" min:"2" max:"5000" help:"points in a training subsample for loglik"`
	BatchWindow  int          `toml:"batch_window" min:"0" max:"1000000" help:"time steps in a training subsample; 0 for the sampling window"`
	Restarts     int          `toml:"restarts" min:"0" max:"1000" help:"further starts; the best on training data is kept"`
	Rescale      bool         `toml:"rescale" help:"after a fit on mse, estimate one factor for kernel plus nugget"`
}

var (
	descents   = []string{"sgd", "adam"}
	minimisers = []string{"sgd", "adam", "lbfgs"}

	// fittersOf lists the fitters that read a key, where not all do.
	fittersOf = map[string][]string{
		"learning_rate": descents, "rate_decay": descents, "step_limit": descents, "step_limit_by": descents,
		"objective": minimisers, "steps": minimisers, "batches": minimisers, "batch_points": minimisers,
		"batch_window": minimisers, "restarts": minimisers, "rescale": minimisers,
	}

	// pace holds each fitter's defaults for the keys whose good values depend on the fitter.
	pace = map[string]table{
		"sgd":   {"steps": 10000, "learning_rate": 0.1, "rate_decay": 0, "step_limit": 0.01, "batches": 1},
		"adam":  {"steps": 2000, "learning_rate": 0.02, "rate_decay": 1, "step_limit": 0, "batches": 1},
		"lbfgs": {"steps": 200, "learning_rate": 1, "rate_decay": 0, "step_limit": 0, "batches": 200},
	}
)

// errorBatches is L-BFGS's default for batches on squared error, whose subsamples are small and noisy.
const errorBatches = 2000

func (t Training) stochastic() bool { return slices.Contains(descents, t.Fit) }

// newVariant reads a model's settings. What is given overrides the kernel's defaults, and those the fitter's.
func newVariant(name string, given table) (*Variant, error) {
	v := &Variant{Name: name}
	if given["predictions"] != nil || given["cv_predictions"] != nil {
		if err := settings.Bind(given, &v.Outside); err != nil {
			return nil, fmt.Errorf("with predictions made elsewhere: %w", err)
		}
		if v.IsOutside() {
			return v, nil
		}
	}
	definition, err := models.Lookup(given["kernel"])
	if err != nil {
		return nil, err
	}
	v.Kernel = models.Spec{Definition: definition, Builder: definition.New()}
	t := &v.Training
	*t = Training{Fit: "lbfgs", Objective: "loglik", StepLimitBy: "element", BatchPoints: 100, Rescale: true}
	if err := settings.Bind(definition.Training, t); err != nil {
		return nil, fmt.Errorf("the kernel's defaults: %w", err)
	}
	usualFit := t.Fit
	own := maps.Clone(given)
	delete(own, "kernel")
	if err := settings.Bind(own, t, v.Kernel.Builder); err != nil {
		return nil, err
	}
	defaults := maps.Clone(pace[t.Fit])
	if t.Fit == "lbfgs" && t.Objective == "mse" {
		defaults["batches"] = errorBatches
	}
	maps.DeleteFunc(defaults, func(key string, _ any) bool {
		return given[key] != nil || t.Fit == usualFit && definition.Training[key] != nil
	})
	return v, settings.Bind(defaults, t)
}

// table returns the settings that have an effect, in the form that newVariant reads.
func (v *Variant) table() table {
	if v.IsOutside() {
		return settings.Table(&v.Outside)
	}
	resolved := settings.Table(&v.Training)
	maps.DeleteFunc(resolved, func(key string, _ any) bool {
		return fittersOf[key] != nil && !slices.Contains(fittersOf[key], v.Training.Fit)
	})
	maps.Copy(resolved, v.Kernel.Setting().(table))
	return resolved
}

// Defaults lists a kernel's settings, and optionally those of its training, as key, default and meaning.
func Defaults(d models.Definition, training bool) ([][]string, error) {
	v, err := newVariant(d.Name, table{"kernel": d.Name})
	if err != nil {
		return nil, err
	}
	fields := settings.Fields(v.Kernel.Builder)
	if training {
		fields = append(fields, settings.Fields(&v.Training)...)
	}
	var rows [][]string
	resolved := v.table()
	for _, f := range fields {
		value := ""
		if resolved[f.Key] != nil {
			value = display(resolved[f.Key])
		}
		rows = append(rows, []string{f.Key, value, f.Tag.Get("help")})
	}
	return rows, nil
}

// Package golden records covlab's own numbers, and checks later runs against them.
// To check the numbers of a paper, use claims.
package golden

import (
	"maps"
	"slices"
	"strings"

	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
)

// File is what an experiment is expected to give.
type File struct {
	Version int // of the format that it was read in; version 1 holds no data, verdicts or parameters

	// Experiment is whose file it is: a built-in study's name, or a path from the golden file's folder. Version 1 names none.
	Experiment string

	Tolerances          map[string]Tolerance // by metric
	ParameterTolerances map[string]Tolerance // by parameter

	Data     []string          // the digests of the data as read
	Verdicts map[string]string // by claim and swept settings
	Runs     []Outcome         // in plan order

	comments []comment // those of the file that it was read from, or that it replaces
}

// Tolerance accepts a value within Absolute + Relative * |expected| of the expected one.
type Tolerance struct {
	Absolute float64 `toml:"absolute" min:"0"`
	Relative float64 `toml:"relative" min:"0"`

	// LBFGS takes the place of Relative for fits that are not portable, such as those by L-BFGS.
	LBFGS float64 `toml:"relative_lbfgs" min:"0"`
}

// The tolerances that a value gets when it is first recorded. An optimum is flat, so its position is less exact than its height.
var (
	metricTolerance    = Tolerance{Relative: 1e-9, LBFGS: 1e-5}
	parameterTolerance = Tolerance{Relative: 1e-9, LBFGS: 1e-3}
)

// version1Absolute is the absolute tolerance that version 1 gave every metric.
const version1Absolute = 1e-12

// Outcome is what one run is expected to give.
type Outcome struct {
	Name         string // model, swept settings and seed
	Status       string
	Tags         map[string]string
	Metrics      map[string]float64
	Parameters   map[string]float64
	Undetermined []string // parameters that are not held to any value

	portable bool
}

// Record makes a golden file of results. The experiment, tolerances and comments carry over from an earlier file, which may be nil.
func Record(r *result.Results, earlier *File) *File {
	if earlier == nil {
		earlier = &File{comments: heading}
	}
	f := &File{
		Version: version, Experiment: earlier.Experiment, Tolerances: map[string]Tolerance{}, ParameterTolerances: map[string]Tolerance{},
		Verdicts: map[string]string{}, comments: earlier.comments,
	}
	for _, d := range r.Data {
		if !slices.Contains(f.Data, d.TableDigest) {
			f.Data = append(f.Data, d.TableDigest)
		}
	}
	for _, m := range claims.Verdicts(r) {
		f.Verdicts[strings.TrimSpace(m.Claim.ID+" "+result.Describe(m.Swept))] = string(m.Verdict)
	}
	for i := range r.Runs {
		run := outcomeOf(&r.Runs[i], r.Metrics)
		for metric := range run.Metrics {
			t := earlier.metricTolerance(metric)
			if earlier.Version == 1 && t.Absolute == version1Absolute { // a default, and not an edit
				t.Absolute = metricTolerance.Absolute
			}
			f.Tolerances[metric] = t
		}
		for name := range run.Parameters {
			f.ParameterTolerances[name] = earlier.parameterTolerance(name)
		}
		f.Runs = append(f.Runs, run)
	}
	return f
}

func outcomeOf(run *result.Run, metrics []string) Outcome {
	o := Outcome{
		Name: run.Label(), Status: string(run.Status), Tags: run.Tags, portable: run.Portable,
		Metrics: map[string]float64{}, Parameters: map[string]float64{},
	}
	for _, metric := range slices.Concat(metrics, []string{"shifted", "train_loss"}) {
		if score, ok := run.Reading(metric); ok {
			o.Metrics[metric] = score.Value
		}
	}
	if run.Status != result.OK {
		return o
	}
	bulk := run.Bulk()
	if !run.Portable {
		o.Undetermined = slices.Sorted(slices.Values(bulk.Undetermined))
	}
	o.Parameters = without(bulk.Parameters, o.Undetermined)
	return o
}

func without(values map[string]float64, names []string) map[string]float64 {
	kept := maps.Clone(values)
	maps.DeleteFunc(kept, func(name string, _ float64) bool { return slices.Contains(names, name) })
	return kept
}

func (f *File) metricTolerance(metric string) Tolerance {
	t, ok := f.Tolerances[metric]
	if ok {
		return t
	}
	t = metricTolerance
	if f.Version == 1 {
		t.Absolute = version1Absolute
	}
	return t
}

func (f *File) parameterTolerance(name string) Tolerance {
	if t, ok := f.ParameterTolerances[name]; ok {
		return t
	}
	return parameterTolerance
}

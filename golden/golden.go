// Package golden records covlab's own numbers, and checks later runs against them.
// It is about agreeing with our earlier selves; claims are about agreeing with a paper.
package golden

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/covlab/covlab/result"
)

// File is the expected outcome of each run of an experiment.
type File struct {
	Tolerances map[string]Tolerance // by metric
	Runs       []Outcome            // in plan order
}

// Tolerance accepts a value within Absolute + Relative * |expected| of the expected one.
type Tolerance struct {
	Absolute float64 `toml:"absolute" min:"0"`
	Relative float64 `toml:"relative" min:"0"`

	// LBFGS takes the place of Relative for models fitted by L-BFGS, whose path differs between CPUs.
	LBFGS float64 `toml:"relative_lbfgs" min:"0"`
}

// defaultTolerance is what a metric gets when it is first recorded.
var defaultTolerance = Tolerance{Absolute: 1e-12, Relative: 1e-9, LBFGS: 1e-5}

// Outcome is what one run is expected to give.
type Outcome struct {
	Name    string // model, swept settings and seed
	Status  string
	Tags    map[string]string
	Metrics map[string]float64

	portable bool
}

// Record makes a golden file of results. Tolerances carry over from an earlier file, which may be nil.
func Record(r *result.Results, earlier *File) *File {
	f := &File{Tolerances: map[string]Tolerance{}}
	for i := range r.Runs {
		from := &r.Runs[i]
		run := Outcome{
			Name: from.Label(), Status: string(from.Status), Tags: from.Tags, Metrics: map[string]float64{},
			portable: from.Portable,
		}
		for _, metric := range slices.Concat(r.Metrics, []string{"shifted", "train_loss"}) {
			if score, ok := from.Reading(metric); ok {
				run.Metrics[metric], f.Tolerances[metric] = score.Value, earlier.tolerance(metric)
			}
		}
		f.Runs = append(f.Runs, run)
	}
	return f
}

func (f *File) tolerance(metric string) Tolerance {
	if f != nil {
		if t, ok := f.Tolerances[metric]; ok {
			return t
		}
	}
	return defaultTolerance
}

// Kind says how a result departs from a golden file.
type Kind string

// Missing is in the golden file but not in the results; Extra is the reverse.
const (
	Changed Kind = "changed"
	Missing Kind = "missing"
	Extra   Kind = "extra"
)

// Difference is one departure from a golden file. Metric is empty when it is a whole run.
type Difference struct {
	Kind                   Kind
	Run, Metric            string
	Expected, Got, Allowed string
}

// Check lists every way in which results depart from the file.
func (f *File) Check(r *result.Results) []Difference {
	fresh, unmatched := Record(r, f).Runs, map[string]Outcome{}
	for _, run := range fresh {
		unmatched[run.Name] = run
	}
	var differences []Difference
	for _, want := range f.Runs {
		got, ok := unmatched[want.Name]
		if !ok {
			differences = append(differences, Difference{Kind: Missing, Run: want.Name})
			continue
		}
		delete(unmatched, want.Name)
		differences = append(differences, f.compare(want, got)...)
	}
	for _, run := range fresh {
		if _, ok := unmatched[run.Name]; ok {
			differences = append(differences, Difference{Kind: Extra, Run: run.Name})
		}
	}
	return differences
}

func (f *File) compare(want, got Outcome) []Difference {
	if want.Status != got.Status {
		return []Difference{{Kind: Changed, Run: want.Name, Metric: "status", Expected: want.Status, Got: got.Status}}
	}
	var differences []Difference
	for _, tag := range keysOfEither(want.Tags, got.Tags) {
		if want.Tags[tag] != got.Tags[tag] {
			differences = append(differences, Difference{Kind: Changed, Run: want.Name, Metric: tag, Expected: want.Tags[tag], Got: got.Tags[tag]})
		}
	}
	for _, metric := range keysOfEither(want.Metrics, got.Metrics) {
		expected, isExpected := want.Metrics[metric]
		value, isThere := got.Metrics[metric]
		t := f.tolerance(metric)
		if !got.portable {
			t.Relative = t.LBFGS
		}
		d := Difference{Run: want.Name, Metric: metric}
		switch allowed := t.Absolute + t.Relative*math.Abs(expected); {
		case !isThere:
			d.Kind, d.Expected = Missing, number(expected)
		case !isExpected:
			d.Kind, d.Got = Extra, number(value)
		case math.Abs(value-expected) <= allowed && !math.IsInf(expected, 0): // false for NaN
			continue
		default:
			d.Kind, d.Expected, d.Got, d.Allowed = Changed, number(expected), number(value), strconv.FormatFloat(allowed, 'g', 2, 64)
		}
		differences = append(differences, d)
	}
	return differences
}

func keysOfEither[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

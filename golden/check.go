package golden

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/result"
)

// Kind says how a result departs from a golden file.
type Kind string

// Missing is in the golden file but not in the results; Extra is the reverse.
const (
	Changed Kind = "changed"
	Missing Kind = "missing"
	Extra   Kind = "extra"
)

// Difference is one departure from a golden file.
type Difference struct {
	Kind                   Kind
	Run                    string // empty for the data and for a verdict
	Item                   string // a metric, parameter, tag or claim, "status" or "data"; empty for a whole run
	Expected, Got, Allowed string
}

// Check lists every way in which results depart from the file.
func (f *File) Check(r *result.Results) []Difference {
	fresh := Record(r, nil)
	var differences []Difference
	if f.Version > 1 {
		if !slices.Equal(f.Data, fresh.Data) {
			differences = append(differences, Difference{Kind: Changed, Item: "data", Expected: abridged(f.Data), Got: abridged(fresh.Data)})
		}
		differences = append(differences, compareTexts("", f.Verdicts, fresh.Verdicts)...)
	}
	unmatched := map[string]Outcome{}
	for _, run := range fresh.Runs {
		unmatched[run.Name] = run
	}
	for _, want := range f.Runs {
		got, ok := unmatched[want.Name]
		if !ok {
			differences = append(differences, Difference{Kind: Missing, Run: want.Name})
			continue
		}
		delete(unmatched, want.Name)
		differences = append(differences, f.compareRuns(want, got)...)
	}
	for _, run := range fresh.Runs {
		if _, ok := unmatched[run.Name]; ok {
			differences = append(differences, Difference{Kind: Extra, Run: run.Name})
		}
	}
	return differences
}

func (f *File) compareRuns(want, got Outcome) []Difference {
	if want.Status != got.Status {
		return []Difference{{Kind: Changed, Run: want.Name, Item: "status", Expected: want.Status, Got: got.Status}}
	}
	differences := append(compareTexts(want.Name, want.Tags, got.Tags), compareNumbers(got, want.Metrics, got.Metrics, f.metricTolerance)...)
	if f.Version == 1 {
		return differences
	}
	// A parameter at the edge of being determined may be so on one CPU and not on another.
	either := slices.Concat(want.Undetermined, got.Undetermined)
	return append(differences, compareNumbers(got, without(want.Parameters, either), without(got.Parameters, either), f.parameterTolerance)...)
}

func compareTexts(run string, want, got map[string]string) []Difference {
	var differences []Difference
	for _, item := range keysOfEither(want, got) {
		d := Difference{Kind: Changed, Run: run, Item: item, Expected: want[item], Got: got[item]}
		switch {
		case d.Expected == d.Got:
			continue
		case d.Got == "":
			d.Kind = Missing
		case d.Expected == "":
			d.Kind = Extra
		}
		differences = append(differences, d)
	}
	return differences
}

func compareNumbers(run Outcome, want, got map[string]float64, tolerance func(name string) Tolerance) []Difference {
	var differences []Difference
	for _, item := range keysOfEither(want, got) {
		expected, isExpected := want[item]
		value, isThere := got[item]
		t := tolerance(item)
		if !run.portable {
			t.Relative = t.LBFGS
		}
		d := Difference{Run: run.Name, Item: item}
		switch allowed := t.Absolute + t.Relative*math.Abs(expected); {
		case !isThere:
			d.Kind, d.Expected = Missing, number(expected)
		case !isExpected:
			d.Kind, d.Got = Extra, number(value)
		case approx.Abs(value, expected, allowed):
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

func abridged(digests []string) string {
	starts := make([]string, len(digests))
	for i, digest := range digests {
		starts[i] = fmt.Sprintf("%.12s", digest)
	}
	return strings.Join(starts, " ")
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

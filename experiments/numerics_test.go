package experiments

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

var recordNumerics = flag.Bool("record-numerics", false, "record the numbers of a numericsVersion that has just been raised")

const numericsPath = "testdata/numerics.json"

// numerics are the numbers of one numericsVersion.
type numerics struct {
	Version int
	Weights map[string]store.Key          // by run, where the fitter promises the same bits on every CPU
	Numbers map[string]map[string]float64 // by run and then name
}

// pinned are experiments that between them use every fitter and every protocol.
var pinned = map[string]string{
	"stations": wind + `transform = "sqrt"
season = "polynomial"
season_by = "pooled"
test_from = 1978-09-01
[eval]
subsamples = 10
folds = 2
[[model]]
kernel = "neural"
steps = 300
[[model]]
kernel = "neural-mixture"
steps = 10
[[model]]
kernel = "gneiting"
[[model]]
kernel = "empirical"
nugget = 0.01
[[model]]
kernel = "exponential"
batches = 4
`,
	"rows": `[data]
file = "obs.csv"
inputs = ["date", "lon"]
value = "value"
test_share = 0.97
[eval]
subsamples = 10
folds = 2
[[model]]
kernel = "rational-quadratic"
fit = "adam"
steps = 10
[[model]]
kernel = "deep"
steps = 5
network_steps = 3
`,
}

// TestNumericsVersion pins fits and scores on every CPU. If a change to covlab moves them on purpose,
// raise numericsVersion, so that stored runs are not reused, and run this test with -record-numerics.
// With -short, for an emulated CPU, it checks every fit but only the scores of subsamples.
func TestNumericsVersion(t *testing.T) {
	names, whole := eval.Metrics(), !testing.Short() || *recordNumerics
	if !whole {
		names = []string{"mse", "loglik"}
	}
	got := numerics{numericsVersion, map[string]store.Key{}, map[string]map[string]float64{}}
	unused := gp.Fitters()
	metrics, _ := json.Marshal(names)
	for name, text := range pinned {
		plan := mustPlan(t, smallFolder(t, 20), text, "eval.metrics="+string(metrics))
		for i, run := range execute(t, plan, Options{}).Runs {
			if run.Status != result.OK {
				t.Fatalf("%s: %s", run.Model, run.Reason)
			}
			label, j := name+" "+run.Model, plan.job(i)
			unused = slices.DeleteFunc(unused, func(fitter string) bool { return fitter == j.Variant.Fit })
			got.Numbers[label] = maps.Clone(run.Values)
			for metric, score := range run.Scores {
				got.Numbers[label][metric] = score.Value
			}
			if run.Portable {
				got.Weights[label] = store.KeyOf(fitOf(t, plan, i).Values)
			}
		}
	}
	if len(unused) > 0 {
		t.Errorf("no pinned experiment uses the fitters %q", unused)
	}
	for _, metric := range names {
		if _, scored := got.Numbers["stations neural-mixture"][metric]; !scored {
			t.Errorf("%s is not pinned", metric)
		}
	}

	var want numerics
	text, err := os.ReadFile(numericsPath)
	must(t, err)
	must(t, json.Unmarshal(text, &want))
	if want.Version != numericsVersion {
		if !*recordNumerics {
			t.Fatalf("%s is of version %d; run this test with -record-numerics", numericsPath, want.Version)
		}
		text, err := json.MarshalIndent(got, "", " ")
		must(t, err)
		must(t, os.WriteFile(numericsPath, append(text, '\n'), 0o666))
		return
	}
	if !maps.Equal(got.Weights, want.Weights) {
		t.Errorf("the weights digest to %v, not %v", got.Weights, want.Weights)
	}
	for label, numbers := range got.Numbers {
		tolerance := 1e-5 // L-BFGS runs on gonum's arithmetic, which differs between CPUs
		if got.Weights[label] != "" {
			tolerance = 1e-9
		}
		if whole && len(numbers) != len(want.Numbers[label]) {
			t.Errorf("%s has %d numbers, not %d", label, len(numbers), len(want.Numbers[label]))
		}
		for name, value := range numbers {
			if pin, ok := want.Numbers[label][name]; !ok || !approx.Slices([]float64{value}, []float64{pin}, tolerance) {
				t.Errorf("%s: %s is %v, not %v", label, name, value, pin)
			}
		}
	}
}

package experiments

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/models"
)

// smallFolder writes obs.csv, with four stations over 800 days, and returns its folder.
func smallFolder(t testing.TB, firstValue float64) string {
	text, noise := "station,date,lat,lon,value\n", rng.New(1, rng.Samples, 0)
	var rows strings.Builder
	level := 0.0
	for day := range 800 {
		level = math.FMA(0.6, level, noise.Normal())
		for s := range 4 {
			value := 20 + level + noise.Normal()
			if day+s == 0 {
				value = firstValue
			}
			fmt.Fprintf(&rows, "s%d,%s,%d,%d,%.2f\n", s, firstDay.AddDate(0, 0, day).Format("2006-01-02"), 50+s%2, s, value)
		}
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "obs.csv"), []byte(text+rows.String()), 0o666))
	return dir
}

const small = `
[data]
file = "obs.csv"
season = "harmonic"
[sampling]
window = 8
points = [2, 10]
[eval]
subsamples = 20
likelihood_points = 12
[[model]]
name = "m"
kernel = "neural"
hidden = 3
steps = 30
`

func mustPlan(t testing.TB, dir, text string, overrides ...string) *Plan {
	t.Helper()
	e := mustDecode(t, text, overrides...)
	e.Dir = dir
	plan, err := e.Plan()
	must(t, err)
	return plan
}

// otherValues gives every setting that decides numbers a second value, after any that it needs first.
var otherValues = map[string][]string{
	"data.exclude": {`["s1"]`}, "data.multiply": {"data.scaling=mean", "2"}, "data.transform": {"sqrt"}, "data.season": {"polynomial"},
	"data.season_degree": {"data.season=polynomial", "2"}, "data.season_harmonics": {"1"},
	"data.season_period": {"7"}, "data.split_seed": asRows("2"), "data.scaling": {"mean"}, "data.coordinates": {"degrees"},
	"data.calendar": {"noleap"}, "data.test_from": {"2001-06-01"}, "data.test_share": {"0.3"},
	"data.offset": {"data.transform=sqrt", "5"}, "data.season_by": {"pooled"},
	"data.splits": asRows("data.splits=2", "3"), "data.only_split": asRows("data.splits=2", "data.only_split=1", "2"),

	"sampling.window": {"9"}, "sampling.starts": {"50"}, "sampling.points": {"[3, 10]"}, "sampling.overlap": {"true"},

	"eval.metrics": {`["mse", "rmse"]`}, "eval.subsamples": {"21"}, "eval.likelihood_points": {"13"}, "eval.eigen_floor": {"0.5"},
	"eval.forecast_lags": {`eval.metrics=["rmse"]`, "2"}, "eval.folds": {`eval.metrics=["cv_rmse"]`, "2"},
	"eval.horizon": {`eval.metrics=["rmse"]`, "2"}, "eval.cv_steps": {`eval.metrics=["cv_rmse"]`, "eval.folds=2", "eval.cv_steps=1", "0"},
	"eval.scale": {`eval.metrics=["rmse"]`, "prepared"}, "eval.average": {`eval.metrics=["rmse"]`, "stations"},
	"eval.leave_out":  asRows(`eval.metrics=["cv_rmse"]`, "eval.folds=2", "blocks"),
	"eval.neighbours": {"model.m.kernel=neural-mixture", `eval.metrics=["loglik_vecchia"]`, "model.m.solver=neighbours", "3"},

	"model.m.solver":     {"model.m.kernel=neural-mixture", `eval.metrics=["loglik_vecchia"]`, "neighbours"},
	"model.m.neighbours": {`eval.metrics=["rmse"]`, "model.m.solver=neighbours", "3"},

	"model.m.mean":   asRows(`eval.metrics=["rmse"]`, "linear"),
	"model.m.nugget": {"0.1"}, "model.m.fit": {"adam"}, "model.m.objective": {"loglik"}, "model.m.steps": {"31"},
	"model.m.learning_rate": {"0.101"}, "model.m.rate_decay": {"0.5"}, "model.m.step_limit": {"0.02"}, "model.m.step_limit_by": {"norm"},
	"model.m.batches": {"2"}, "model.m.batch_points": {"model.m.objective=loglik", "9"}, "model.m.batch_window": {"6"},
	"model.m.restarts": {"seeds=[2]", "3"}, "model.m.rescale": {"model.m.nugget=5", "false"},
}

// asRows puts the settings of a small plain regression before others.
func asRows(others ...string) []string {
	return append([]string{"data.inputs=['date', 'lon']", "data.value=value", "data.season=none", "data.test_share=0.97"}, others...)
}

func TestEverySettingMissesTheStore(t *testing.T) {
	dir := smallFolder(t, 20)
	e := mustDecode(t, small)
	setup, model := e.Setups[0], e.Variants[0]
	// A data.Source only says how to read: what it reads is in the data's digest.
	for prefix, fields := range map[string][]settings.Field{
		"data.": settings.Fields(&setup.Preparation), "sampling.": settings.Fields(&setup.Sampling), "eval.": settings.Fields(&setup.Eval),
		"model.m.": append(settings.Fields(&model.Common), settings.Fields(model.Fitter)...),
	} {
		for _, f := range fields {
			key := prefix + f.Key
			values, known := otherValues[key]
			if !known {
				if key != "eval.baseline" {
					t.Errorf("%s has no entry in otherValues", key)
				}
				continue
			}
			needs, out := values[:len(values)-1], t.TempDir()
			before := execute(t, mustPlan(t, dir, small, needs...), Options{Out: out})
			changed := mustPlan(t, dir, small, append(slices.Clone(needs), key+"="+values[len(values)-1])...)
			if changed.Progress(out)[changed.Len()-1].Done() {
				t.Errorf("%s: the store was hit", key)
			}
			// Whatever was reused must be what a fresh start computes.
			reusing, fresh := csvOf(t, execute(t, changed, Options{Out: out})), csvOf(t, execute(t, changed, Options{}))
			if reusing != fresh || fresh == csvOf(t, before) {
				t.Errorf("%s: before\n%s\nreusing\n%s\nfresh\n%s", key, csvOf(t, before), reusing, fresh)
			}
		}
	}
}

func TestEveryKernelSettingIsInItsKey(t *testing.T) {
	for _, d := range models.Definitions() {
		for _, f := range settings.Fields(d.New()) {
			keys := map[store.Key]bool{}
			for _, value := range []any{0.5, 2.5, 2, 3, true, false, []any{table{"kernel": "matern"}, table{"kernel": "neural"}}, []any{table{"kernel": "neural"}, table{"kernel": "neural"}}} {
				if v, err := newVariant("m", table{"kernel": d.Name, f.Key: value}); err == nil {
					keys[store.KeyOf(v.table())] = true
				}
			}
			for value := range strings.FieldsSeq(f.Tag.Get("oneof")) {
				v, err := newVariant("m", table{"kernel": d.Name, f.Key: value})
				must(t, err)
				keys[store.KeyOf(v.table())] = true
			}
			if len(keys) < 2 {
				t.Errorf("%s: %s does not change the key", d.Name, f.Key)
			}
		}
	}
}

func TestWhatHitsTheStore(t *testing.T) {
	out, moved := t.TempDir(), filepath.Join(t.TempDir(), "moved")
	execute(t, mustPlan(t, smallFolder(t, 20), small), Options{Out: out})
	must(t, os.CopyFS(moved, os.DirFS(out)))
	dir := smallFolder(t, 20)
	for name, c := range map[string]struct {
		plan         *Plan
		fitted, done bool
	}{
		"moved":            {mustPlan(t, dir, small), true, true},
		"renamed":          {mustPlan(t, dir, small, "model.m.name=other", "name=another"), true, true},
		"default spelt":    {mustPlan(t, dir, small, "model.m.learning_rate=1e-1"), true, true},
		"now in a sweep":   {mustPlan(t, dir, small, "model.m.sweep.hidden=[3, 4]"), true, true},
		"one more metric":  {mustPlan(t, dir, small, `eval.metrics=["mse", "rmse"]`), true, false},
		"more subsamples":  {mustPlan(t, dir, small, "eval.subsamples=30"), true, false},
		"another seed":     {mustPlan(t, dir, small, "seeds=[2]"), false, false},
		"one cell changed": {mustPlan(t, smallFolder(t, 20.01), small), false, false},
	} {
		if p := c.plan.Progress(moved)[0]; p.Fitted != c.fitted || p.Done() != c.done {
			t.Errorf("%s: fitted %v, done %v", name, p.Fitted, p.Done())
		}
	}
}

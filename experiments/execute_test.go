package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

var firstDay = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t testing.TB, plan *Plan, o Options) *result.Results {
	t.Helper()
	results, err := plan.Execute(t.Context(), o)
	must(t, err)
	return results
}

// fitOf fits run i of a plan.
func fitOf(t testing.TB, plan *Plan, i int) (fit fitRecord) {
	t.Helper()
	must(t, plan.withData(i, func(j *job) (err error) {
		_, fit, err = j.fit(t.Context())
		return err
	}))
	return fit
}

func csvOf(t testing.TB, r *result.Results) string {
	var text strings.Builder
	must(t, r.WriteCSV(&text))
	return text.String()
}

const mixed = "seeds = [1, 2, 3]\n" + small + "[[model]]\nkernel = \"matern\"\nbatches = 40\nrestarts = 1\n"

func TestSameBytesHoweverItIsRun(t *testing.T) {
	plan, out := mustPlan(t, smallFolder(t, 20), mixed), t.TempDir()
	want := csvOf(t, execute(t, plan, Options{Jobs: 1}))
	for index := 1; index <= 3; index++ {
		execute(t, plan, Options{Out: out, Shard: Shard{index, 3}})
	}
	gather := Options{Out: out, Done: func(effort Effort) {
		if effort != Reused {
			t.Error("a run was in no shard")
		}
	}}
	for name, o := range map[string]Options{"five jobs": {Jobs: 5}, "shards": gather} {
		if got := csvOf(t, execute(t, plan, o)); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestTestDataNeverReachAFit(t *testing.T) {
	dir := smallFolder(t, 20)
	fitted := func() (values []float64) {
		plan := mustPlan(t, dir, mixed+"[[model]]\nkernel = 'gneiting'\n[[model]]\nkernel = 'neural-mixture'\nsteps = 5")
		for i := range plan.jobs {
			model := fitOf(t, plan, i)
			values = append(append(values, model.Values...), model.Scale)
		}
		return values
	}
	before := fitted()
	text, err := os.ReadFile(filepath.Join(dir, "obs.csv"))
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	for i := len(lines) - 4*200; i < len(lines); i++ {
		lines[i] = lines[i][:strings.LastIndex(lines[i], ",")] + ",2" + string(rune('0'+i%7))
	}
	must(t, os.WriteFile(filepath.Join(dir, "obs.csv"), []byte(strings.Join(lines, "\n")), 0o666))
	if !slices.Equal(fitted(), before) {
		t.Error("changing the last quarter changed a fit")
	}
}

func TestOnlyDamagedRunsAreRedoneAndNamed(t *testing.T) {
	plan, out := mustPlan(t, smallFolder(t, 20), mixed), t.TempDir()
	want := csvOf(t, execute(t, plan, Options{Out: out}))
	key := string(plan.job(1).key)
	must(t, os.Truncate(filepath.Join(out, "store", "records", key[:2], key+".json"), 100))
	var warnings []string
	computed := 0
	got := csvOf(t, execute(t, plan, Options{
		Out: out, Warn: func(message string) { warnings = append(warnings, message) },
		Done: func(effort Effort) {
			if effort != Reused {
				computed++
			}
		},
	}))
	if got != want || computed != 1 || !slices.Equal(warnings, []string{"redoing m seed=2: its stored record is damaged"}) {
		t.Errorf("computed %d, warned %q, got\n%s", computed, warnings, got)
	}
}

func TestAnInterruptedSweepKeepsItsRuns(t *testing.T) {
	plan, out := mustPlan(t, smallFolder(t, 20), mixed), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := plan.Execute(ctx, Options{Out: out, Jobs: 1, Done: func(Effort) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if p := plan.Progress(out); !p[0].Done() || p[1].Fitted {
		t.Errorf("got %+v", p)
	}
}

// faulty is a kernel from outside the models package, whose code panics.
type faulty struct{}

func (faulty) Traits() models.Traits                       { return models.Traits{} }
func (faulty) Build(models.Context) (models.Kernel, error) { return faulty{}, nil }
func (faulty) Parameters() []models.Parameter              { return nil }
func (faulty) Eval(*mat.Dense, []float64, data.Points, data.Points, *models.Scratch) models.Pullback {
	panic("a bug in the kernel")
}

func init() {
	models.Register(models.Definition{Name: "faulty", New: func() models.Builder { return new(faulty) }})
}

func TestTheRestGoOn(t *testing.T) {
	plan := mustPlan(t, smallFolder(t, 20), small+`
[[model]]
name = "wild"
kernel = "neural"
learning_rate = 1e9
step_limit = 0
[[model]]
kernel = "faulty"
fit = "none"
[[model]]
name = "singular"
kernel = "squared-exponential"
fit = "none"
length_scale = 1e12
nugget = 0
`)
	var warnings []string
	runs := execute(t, plan, Options{Out: t.TempDir(), Warn: func(message string) { warnings = append(warnings, message) }}).Runs
	for i, want := range [][2]string{{"ok", ""}, {"diverged", "at step"}, {"failed", "a bug in the kernel"}, {"failed", "not positive definite"}} {
		if run := runs[i]; string(run.Status) != want[0] || !strings.Contains(run.Reason, want[1]) || (i == 0) != (len(run.Scores) > 0) {
			t.Errorf("%s: %s (%s) with %d scores", run.Model, run.Status, run.Reason, len(run.Scores))
		}
	}
	if len(warnings) != 3 {
		t.Errorf("warned %q", warnings)
	}
}

func TestAKernelFromOutsideIsKeyedByItsProgram(t *testing.T) {
	dir := smallFolder(t, 20)
	text := small + "[[model]]\nkernel = 'faulty'\n[[model]]\nkernel = 'sum'\nparts = [{kernel = 'matern'}, {kernel = 'faulty'}]"
	before, original := mustPlan(t, dir, text).jobs, programDigest
	programDigest = func() ([]byte, error) { return []byte("edited"), nil }
	defer func() { programDigest = original }()
	for i, j := range mustPlan(t, dir, text).jobs {
		if same := j.shared.key == before[i].shared.key; same != (i == 0) {
			t.Errorf("%s: same key: %v", j.shared, same)
		}
	}
}

func TestSavedModelsComeBackWhole(t *testing.T) {
	dir := smallFolder(t, 20)
	plan, out := mustPlan(t, dir, mixed+"[[model]]\nname = 'Matern'\nkernel = 'gneiting'", "data.test_from=2001-06-01"), filepath.Join(dir, "out")
	execute(t, plan, Options{Out: out})
	for name, i := range map[string]int{"m-seed-2.json": 1, "matern.json": 3, "matern~2.json": 4} {
		saved, err := LoadModel(filepath.Join(out, "models", name), "")
		must(t, err)
		want := fitOf(t, plan, i)
		if !slices.Equal(saved.Fitted.Model.Values, want.Values) || saved.Fitted.Model.Scale != want.Scale {
			t.Errorf("%s: got %v, want %v", name, saved.Fitted.Model.Values, want.Values)
		}
	}
	if _, err := LoadModel(filepath.Join(out, "models", "matern.json"), smallFolder(t, 21)); err == nil || !strings.Contains(err.Error(), "have changed") {
		t.Errorf("other data: got %v", err)
	}
}

func TestRescalingFindsTheSizeThatSquaredErrorCannot(t *testing.T) {
	const model = "[[model]]\nkernel = 'exponential'\nobjective = 'mse'\nbatches = 50\nsweep.variance = [0.01, 100]\n"
	runs := execute(t, mustPlan(t, smallFolder(t, 20), small+model, "model.exponential.nugget=fit"), Options{}).Runs[1:]
	for _, run := range runs {
		// The data are z-scores, so kernel plus nugget should come to about 1.
		if total := run.Values["scale"] * (run.Parameters["variance"] + run.Parameters["nugget"]); !approx.Abs(math.Log(total), 0, math.Log(2)) {
			t.Errorf("variance %v: the total variance is %v", run.Parameters["variance"], total)
		}
	}
}

func TestTheDefaultFitFindsAPatternAtAnyScale(t *testing.T) {
	for name, c := range map[string]struct {
		place     func(i int, x float64) float64
		frequency float64
	}{
		"outlier":  {func(i int, x float64) float64 { return x + 5000*float64(i/199) }, 2},
		"clusters": {func(i int, x float64) float64 { return x + 1000*float64(i%2) }, 2},
		"wiggly":   {func(_ int, x float64) float64 { return x }, 40},
		"noise":    {func(_ int, x float64) float64 { return x }, 0},
	} {
		text, random, dir := []byte("a,y\n"), rng.New(1, rng.Samples, 0), t.TempDir()
		for i := range 200 {
			x := c.place(i, 6*random.Float64())
			text = fmt.Appendf(text, "%f,%f\n", x, math.Sin(c.frequency*x)+random.Normal()/10)
		}
		must(t, os.WriteFile(filepath.Join(dir, "rows.csv"), text, 0o666))
		run := execute(t, mustPlan(t, dir, `data = { file = "rows.csv", inputs = ["a"], test_share = 0 }
eval.metrics = ["loglik_exact"]
model = [{ kernel = "squared-exponential" }]`), Options{}).Runs[0]
		// Independent z-scores have a log density of -1.42 each.
		patterned, warned := run.Scores["loglik_exact"].Value/200 > -0.9, strings.Contains(fmt.Sprint(run.Notes), "no pattern")
		if patterned != (c.frequency > 0) || warned == patterned {
			t.Errorf("%s: loglik_exact %v, notes %q", name, run.Scores["loglik_exact"].Value, run.Notes)
		}
	}
}

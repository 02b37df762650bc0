package golden

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/covlab/covlab/result"
)

func results(change func(*result.Results)) *result.Results {
	run := func(model string, portable bool) result.Run {
		return result.Run{
			Model: model, Status: result.OK, Portable: portable, Parameters: map[string]float64{"length": 100, "loose": 1e8}, Undetermined: []string{"loose"},
			Scores: map[string]result.Score{"mse": {Value: 0.5}, "mae": {Value: 1e-14}}, Tags: map[string]string{"basin": "peaked"},
		}
	}
	r := &result.Results{Metrics: []string{"mse", "mae", "loglik"}, Data: []result.Data{{TableDigest: "d1"}}, Runs: []result.Run{run(`sgd "x" # 1`, true), run("lbfgs", false)}}
	r.Study.Claims = []result.Claim{{ID: "c", Model: "lbfgs", Metric: "mse", Accept: []float64{0, 1}}}
	if change != nil {
		change(r)
	}
	return r
}

func score(run int, metric string, value float64) func(*result.Results) {
	return func(r *result.Results) { r.Runs[run].Scores[metric] = result.Score{Value: value} }
}

func parameter(run int, name string, value float64) func(*result.Results) {
	return func(r *result.Results) { r.Runs[run].Parameters[name] = value }
}

func decoded(t *testing.T, text string) *File {
	t.Helper()
	f, err := decode([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return f
}

func written(t *testing.T, f *File) string {
	var text bytes.Buffer
	if err := f.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestCheck(t *testing.T) {
	f := decoded(t, written(t, Record(results(nil), nil)))
	for name, c := range map[string]struct {
		change func(*result.Results)
		want   string
	}{
		"rounding":               {score(0, "mse", 0.5+1e-10), ""},
		"SGD moves":              {score(0, "mse", 0.5+1e-8), "changed mse;"},
		"L-BFGS moves little":    {score(1, "mse", 0.5+1e-8), ""},
		"L-BFGS moves":           {score(1, "mse", 0.501), "changed mse;"},
		"a tiny value grows":     {score(1, "mae", 11e-14), "changed mae;"},
		"NaN":                    {score(0, "mse", math.NaN()), "changed mse;"},
		"new metric":             {score(0, "loglik", 1), "extra loglik;"},
		"a parameter moves":      {parameter(1, "length", 101), "changed length;"},
		"it moves little":        {parameter(1, "length", 100.01), ""},
		"an undetermined one":    {parameter(1, "loose", 3e9), ""},
		"that of a portable fit": {parameter(0, "loose", 3e9), "changed loose;"},
		"other ones are marked":  {func(r *result.Results) { r.Runs[1].Undetermined = []string{"length"} }, ""},
		"lost metric":            {func(r *result.Results) { delete(r.Runs[0].Scores, "mse") }, "missing mse;"},
		"diverged":               {func(r *result.Results) { r.Runs[0].Status = result.Diverged }, "changed status;"},
		"tag":                    {func(r *result.Results) { r.Runs[0].Tags["basin"] = "inverted" }, "changed basin;"},
		"renamed":                {func(r *result.Results) { r.Runs[0].Model = "other" }, "missing ;extra ;"},
		"data":                   {func(r *result.Results) { r.Data[0].TableDigest = "d2" }, "changed data;"},
		"verdict":                {func(r *result.Results) { r.Study.Claims[0].Accept[1] = 0.4 }, "changed c;"},
	} {
		got := ""
		for _, d := range f.Check(results(c.change)) {
			got += string(d.Kind) + " " + d.Item + ";"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNonNumbersInTheFileMatchNothing(t *testing.T) {
	for _, value := range []string{"nan", "inf"} {
		f := decoded(t, strings.ReplaceAll(written(t, Record(results(nil), nil)), "mse = 0.5", "mse = "+value))
		if len(f.Check(results(nil))) != 2 {
			t.Errorf("%s passed for 0.5", value)
		}
	}
}

func TestUpdateKeepsTolerancesAndComments(t *testing.T) {
	edited := strings.NewReplacer(
		"mse = { absolute = 0,", "# the cluster's libm\nmse = { absolute = 0.25,",
		"length = { absolute = 0,", "length = { absolute = 2,",
		"[[run]]\nname = \"lbfgs\"", "# the paper's table 2\n[[run]] # slow\nname = \"lbfgs\" # \"quoted\" # twice",
		"mse = 0.5", "mse = 0.5 # checked",
	).Replace(written(t, Record(results(nil), nil))) + "\n# the end\n"
	for saved, text := range map[string]string{"plainly": edited, "on Windows": "\ufeff" + strings.ReplaceAll(edited, "\n", "\r\n")} {
		if got := written(t, Record(results(nil), decoded(t, text))); got != edited {
			t.Errorf("saved %s, it became\n%s\nwant\n%s", saved, got, edited)
		}
	}
	if differences := decoded(t, edited).Check(results(score(0, "mse", 0.7))); differences != nil {
		t.Errorf("an edited tolerance is not used: %v", differences)
	}
	shorter := written(t, Record(results(func(r *result.Results) { r.Runs = r.Runs[:1] }), decoded(t, edited)))
	if !strings.Contains(shorter, "# the paper's table 2\n") || strings.Count(shorter, "# checked") != 2 {
		t.Errorf("the comments of a run that is gone were lost:\n%s", shorter)
	}
}

const version1File = `# mine
version = 1

[tolerance]
mae = { absolute = 1e-12, relative = 1e-09, relative_lbfgs = 1e-05 }
mse = { absolute = 0.25, relative = 1e-09, relative_lbfgs = 1e-05 }

[[run]]
name = "lbfgs"
status = "ok"
basin = "peaked"
mae = 1e-13
mse = 0.7
`

func TestVersion1ChecksAndComesForward(t *testing.T) {
	old, r := decoded(t, version1File), results(func(r *result.Results) { r.Runs = r.Runs[1:] })
	if differences := old.Check(r); differences != nil {
		t.Errorf("by its own tolerances it differs: %v", differences)
	}
	text := written(t, Record(r, old))
	f := decoded(t, text)
	if !strings.HasPrefix(text, "# mine\nversion = 2\n") || f.Tolerances["mae"] != metricTolerance || f.Tolerances["mse"].Absolute != 0.25 ||
		f.Verdicts["c"] != "reproduced" || f.Runs[0].Parameters["length"] != 100 || f.Check(r) != nil {
		t.Errorf("it became\n%s", text)
	}
}

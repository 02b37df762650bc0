package report

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

func requireText(t *testing.T, text string, wants ...string) {
	t.Helper()
	text = strings.Join(strings.Fields(text), " ")
	for _, want := range wants {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no match for %s in: %.1500s", want, text)
		}
	}
}

func terminal(t *testing.T, r *result.Results) string {
	var out strings.Builder
	if err := Terminal(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNumbersAreRoundedToTheirUncertainty(t *testing.T) {
	for _, c := range []struct {
		x, uncertainty float64
		want           string
	}{
		{0.56312, 0.007, "0.563"}, {0.56312, 0.0021, "0.5631"}, {-43210.9, 900, "-43200"}, {-53139.24, 0, "-53139"},
		{0.000123456, 0, "0.0001235"}, {-0.0001, 0.07, "0.00"}, {0, 0, "0"}, {1.23456e30, 7e27, "1.235e+30"},
		{1, 1e-300, "1.000000000"}, {math.Inf(1), 1, "not finite"},
	} {
		if got := rounded(c.x, c.uncertainty); got != c.want {
			t.Errorf("%v ± %v is written %s, want %s", c.x, c.uncertainty, got, c.want)
		}
	}
}

func TestSweepReport(t *testing.T) {
	r := sweep(2, 5)
	files := render(t, r, "md", "html")
	if !maps.Equal(files, render(t, sweep(2, 5), "md", "html")) {
		t.Error("equal results gave different bytes")
	}
	requireText(t, files["report.md"],
		`hidden matters: going from 5 to 10 changes the mse of \S+ by -0\.0(49|50)`,
		`No clear effect on mse or loglik or rmse was found for nugget and step_limit`,
		`1 of 121 runs diverged`, `\| 4 of 5, 1 diverged \|`, `resample seeds \(4 to 5\) and calendar blocks \(40\)\. Too few seeds`,
		`\| (35[6-8]|[2-4])° \(N\) \|`, `\| climatology \| 1.234 \|`, `Standing out from the rest: Łódź`, "````text name = ",
	)
	links := regexp.MustCompile(`\]\((figures/.*?)\)`).FindAllStringSubmatch(files["report.md"], -1)
	for _, link := range links {
		delete(files, link[1])
	}
	if len(files) != 2 || len(links) < 12 {
		t.Errorf("%d figures are linked, and %d files are not", len(links), len(files)-2)
	}
}

func TestAwkwardNamesStayText(t *testing.T) {
	r := sweep(1, 2)
	r.Name, r.Data[0].Notes = awkward+"\x1b[2J", []string{"1. not a list", "- nor this"}
	files := render(t, r, Formats...)
	files["terminal"] = terminal(t, r)
	for name, want := range map[string]string{
		"terminal":             awkward,
		"report.md":            `| =&lt;script\>a\|b\_%&lt;/script\> |`,
		"report.html":          "<td>=&lt;script&gt;a|b_%&lt;/script&gt;</td>",
		"report.tex":           `=\textless{}script\textgreater{}a\textbar{}b\_\%\textless{}/script\textgreater{} &`,
		"figures/stations.svg": "&lt;script&gt;",
	} {
		if !strings.Contains(files[name], want) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
	requireText(t, files["report.md"], `- 1\\\. not a list - \\- nor this`)
	for name, content := range files {
		if !regexp.MustCompile(`^((figures|tables)/)?[a-z0-9-]+(\.[a-z]+)?$`).MatchString(name) {
			t.Errorf("a file is named %q", name)
		}
		if !strings.HasSuffix(name, ".pdf") && (strings.Contains(content, "\x1b") || name != "terminal" && strings.Contains(content, awkward)) {
			t.Errorf("%s holds a name as it was given", name)
		}
	}
}

func TestOneRun(t *testing.T) {
	r := sweep(1, 1)
	r.Runs, r.Swept = r.Runs[1:2], nil
	r.Runs[0].Swept = nil
	text := render(t, r, "md")["report.md"]
	requireText(t, text, `The mse of \S+ is 0\.60\d ± 0\.0`, "a result from one seed says nothing about other seeds")
	if strings.Contains(text, "best mse") || strings.Contains(text, "Rank") {
		t.Error("one run was ranked")
	}
}

func TestEveryRunDiverged(t *testing.T) {
	r := sweep(1, 2)
	r.Runs = r.Runs[1:]
	for i := range r.Runs {
		r.Runs[i].Status, r.Runs[i].Reason, r.Runs[i].Findings, r.Runs[i].KernelProfile = result.Diverged, "the loss is not finite", result.Findings{}, nil
	}
	text := render(t, r, "md")["report.md"]
	requireText(t, text, `Every run diverged \(24 of 24\)`, `diverged \| 2 of 2 \| seed 0 and 1 \| the loss is not finite`)
	if bad := regexp.MustCompile(`NaN|±|Rank|best`).FindString(text + terminal(t, r)); bad != "" {
		t.Errorf("the report has %q", bad)
	}
}

func TestLargeSweepsAreCutShort(t *testing.T) {
	files := render(t, sweep(30, 1), "md")
	requireText(t, files["report.md"], "first 100 of 361 rows", "Of the 30 values of hidden, 12 are shown")
}

func TestStudyIsFilledIn(t *testing.T) {
	r := sweep(2, 2)
	gain := result.Quantity{ID: "gain", Model: awkward, Versus: "fixed", Metric: "mse", Summary: result.Gain}
	one := gain
	one.ID, one.Where = "one", map[string]result.Literal{"hidden": "5.0", "nugget": "1e-1", "step_limit": "1"}
	r.Study = result.Study{
		Claims:      []result.Claim{{Quantity: gain, Published: "0.2", Accept: []float64{0.18, 0.3}}, {Quantity: one, Published: "0.5", Accept: []float64{0.4, 0.6}}},
		Findings:    []result.Finding{{Text: "It gains {one}, not {one.published}: {one.verdict}."}},
		Assumptions: []result.Assumption{{ID: "window", Settings: []string{"sampling.window", "model." + awkward + ".hidden"}}},
	}
	requireText(t, render(t, r, "md")["report.md"],
		`It gains 14(\.\d)?%, not 50%: not reproduced\.`, `1 dependent on the swept settings \(gain\)`,
		`\| gain \| 20% \| 1\d\S* to 2\d\S* (\| \d* )+\| hidden`, `sampling.window = 30; \S+hidden = 5 and 10`,
	)
}

func TestSharesOfPairsAreNotCountsOfRuns(t *testing.T) {
	r := sweep(1, 2)
	r.Runs, r.Swept = r.Runs[:5], nil
	for i, mse := range []float64{2, 1, 4, 2, 3} {
		run := &r.Runs[i]
		run.Model, run.Swept, run.Scores["mse"] = []string{"fixed", "a", "a", "b", "b"}[i], nil, result.Score{Value: mse}
	}
	for _, rival := range []string{"fixed", "b"} {
		r.Study.Quantities = append(r.Study.Quantities, result.Quantity{ID: rival, Model: "a", Versus: rival, Metric: "mse", Summary: result.Share})
	}
	r.Study.Findings = []result.Finding{{Text: "Runs: {fixed}. Pairs: {b}."}}
	requireText(t, terminal(t, r), `Runs: 1 of 2\. Pairs: 50%\.`)
}

func TestCompare(t *testing.T) {
	before, after := sweep(2, 5), sweep(1, 5)
	for i := range 5 {
		after.Runs[1+i].Scores = before.Runs[61+i].Scores
	}
	after.Runs[0].Scores["loglik"] = result.Score{Basis: "other data"}
	var out strings.Builder
	if err := Compare(&out, before, after); err != nil {
		t.Fatal(err)
	}
	requireText(t, out.String(), `step_limit=1 5 0\.60\d+ ± \S+ 5 0\.55\d+ ± \S+ -0\.0[45]\d+ ± \S+ better 1\.00 \(0\.57 to 1\.00\)`,
		` 0 same `, "not comparable", `Only in the first folder: \S+ hidden=10`)
	after.Metrics = []string{"mae"}
	if err := Compare(&out, before, after); err == nil || !strings.Contains(err.Error(), "share no metric") {
		t.Errorf("got %v", err)
	}
}

func TestCompareMatchesAHeldSettingWithASweptOne(t *testing.T) {
	swept, held := sweep(2, 2), sweep(2, 2)
	held.Runs = slices.DeleteFunc(held.Runs, func(r result.Run) bool { return r.Swept == nil || r.Swept[0].Value != "10" })
	for i := range held.Runs {
		held.Runs[i].Swept = held.Runs[i].Swept[1:]
	}
	held.Swept, held.Experiment = held.Swept[1:], fmt.Sprintf("[[model]]\nname = %q\nhidden = 10\n", awkward)
	for place, folders := range map[string][2]*result.Results{"first": {swept, held}, "second": {held, swept}} {
		var out strings.Builder
		if err := Compare(&out, folders[0], folders[1]); err != nil {
			t.Fatal(err)
		}
		requireText(t, out.String(), `Only in the `+place+` folder: fixed, \S+ hidden=5 `)
		if same, only := strings.Count(out.String(), " same"), strings.Count(out.String(), "Only in"); same != 12*len(swept.Metrics) || only != 1 {
			t.Errorf("%d pairs are the same, and %d folders have others, in:\n%s", same, only, &out)
		}
	}
}

func TestNumbersThatDifferAreNotWrittenAlike(t *testing.T) {
	cells := []*doc.Cell{
		new(numeric("0.56 ± 0.07", 0.56312)), new(numeric("0.56 ± 0.07", 0.56338)), new(numeric("0.56 ± 0.08", 0.56338)),
		new(numeric("0.61 ± 0.07", 0.6123)), new(numeric("-43200*", -43210.9)), new(numeric("-43200", -43208.2)),
	}
	tellApart(cells)
	for i, want := range []string{"0.5631 ± 0.07", "0.5634 ± 0.07", "0.5634 ± 0.08", "0.61 ± 0.07", "-43211*", "-43208"} {
		if cells[i].Text != want {
			t.Errorf("got %s, want %s", cells[i].Text, want)
		}
	}
	if got := signed(result.Estimate{Value: -0.00031, Low: -0.07031, High: 0.06969}); got != "-0.0003 ± 0.070" {
		t.Errorf("a small difference is written %s", got)
	}
	if got := signed(result.Estimate{Value: -9e-6, Low: -3.5e-5, High: 1.7e-6}); got != "-9e-06 (-3.5e-05 to 1.7e-06)" {
		t.Errorf("a tiny difference is written %s", got)
	}
}

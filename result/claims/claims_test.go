package claims

import (
	"fmt"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/internal/fixture"
)

func readStudy(text string) (result.Study, error) {
	var table map[string]any
	var study result.Study
	if _, err := toml.Decode(text, &table); err != nil {
		return study, err
	}
	if err := settings.Bind(table, &study); err != nil {
		return study, err
	}
	return study, Validate(&study, Prospect{
		Runs: fixture.TwoModels(result.Setting{Key: "sampling.window", Value: "10"}), Metrics: []string{"mse", "loglik", "hits", "drift_east"},
		Parameters: map[string][]string{"fixed": {"nugget"}}, Unasked: []string{"rmse"}, Tags: fixture.Glossary.Tags,
	})
}

func studied(t *testing.T, text string, runs []result.Run) *result.Results {
	t.Helper()
	study, err := readStudy(text)
	if err != nil {
		t.Fatal(err)
	}
	return &result.Results{Study: study, Glossary: fixture.Glossary, Runs: runs, Metrics: []string{"mse", "loglik"}}
}

func TestVerdicts(t *testing.T) {
	const peaked = `model = "net", where = {basin = "peaked"}, `
	for _, c := range []struct {
		claim   string
		value   float64
		verdict Verdict
		note    string
	}{
		{peaked + `metric = "mse", accept = [0.5, 0.54]`, 0.52, Reproduced, "1 of 6 runs of net diverged"},
		{peaked + `metric = "mse", accept = [0.51, 0.6]`, 0.52, Inconclusive, ""},
		{peaked + `metric = "mse", accept = [0.54, 0.6]`, 0.52, NotReproduced, ""},
		{peaked + `metric = "mse", versus = "fixed", summary = "gain", accept = [0.15, 0.25]`, 0.2, Reproduced, ""},
		{peaked + `metric = "loglik", versus = "fixed", summary = "gain", accept = [0, 0.1]`, 0.2, NotReproduced, ""},
		{peaked + `metric = "mse", versus = "fixed", summary = "difference", accept = [-1, 0]`, -0.13, Reproduced, ""},
		{`model = "net", metric = "mse", versus = "fixed", summary = "share", accept = [0.5, 1]`, 1, Reproduced, ""},
		{`model = "net", metric = "loglik", accept = [-101, -99]`, -100, Reproduced, "2 of 7 runs of net needed a shift (eigen_floor 0.0001) and are left out"},
		{`model = "net", metric = "loglik", where = {basin = "inverted"}, accept = [-101, -99]`, -40000, NotReproduced, "2 of 2 runs of net needed a shift"},
		{`model = "net", metric = "mse", where = {seed = 3}, accept = [0.54, 0.54]`, 0.54, Reproduced, ""},
		{`model = "net", metric = "drift_east", summary = "share", above = 0, accept = [0.5, 1]`, 5.0 / 7, Inconclusive, ""},
		{`model = "net", metric = "basin", summary = "share", equals = "inverted", accept = [0, 1], exclusive = true`, 2.0 / 7, Reproduced, ""},
		{peaked + `metric = "basin", summary = "share", equals = "peaked", accept = [0, 1], exclusive = true`, 1, Inconclusive, ""},
		{peaked + `metric = "basin", summary = "share", accept = [0.3, 1]`, 5.0 / 7, Reproduced, ""},
		{peaked + `metric = "mse", summary = "share", assumptions = "in words", accept = [0.3, 1]`, 5.0 / 7, Reproduced, ""},
		{peaked + `summary = "share", assumptions = ["in", "words"], accept = [0.3, 1]`, 5.0 / 7, Reproduced, ""},
		{`model = "fixed", metric = "nugget", accept = [0.04, 0.05]`, 0.05, Reproduced, ""},
		{`model = "fixed", metric = "nugget", accept = [0.04, 0.05], exclusive = true`, 0.05, NotReproduced, ""},
		{`model = "fixed", metric = "drift_east", accept = [-1, 1]`, 0, Inconclusive, "no chosen run of fixed has drift_east"},
	} {
		m := Verdicts(studied(t, `claim = [{id = "c", published = 1, `+c.claim+`}]`, fixture.TwoModels()))[0]
		if !approx.Rel(m.Value, c.value, 1e-4) || m.Verdict != c.verdict || !strings.Contains(strings.Join(m.Notes, "\n"), c.note) {
			t.Errorf("%s: %s, %v (%v to %v), with notes %q; want %v, %s and %q", c.claim, m.Verdict, m.Value, m.Low, m.High, m.Notes, c.value, c.verdict, c.note)
		}
	}
}

func TestGainsFollowTheGlossarysDirection(t *testing.T) {
	runs := fixture.TwoModels()[6:]
	runs[0].Scores["hits"], runs[2].Scores["hits"] = result.Score{Value: 0.9}, result.Score{Value: 0.6}
	r := studied(t, `quantity = [{id = "gain", model = "net", versus = "fixed", metric = "hits", summary = "gain"}]`, runs)
	if got := Measurements(r)["gain"][0].Value; !approx.Rel(got, 0.5, 1e-12) {
		t.Errorf("0.9 hits gain %v over 0.6, want 0.5", got)
	}
}

func TestSweptSettingsAreJudgedApart(t *testing.T) {
	runs := append(fixture.TwoModels(result.Setting{Key: "sampling.window", Value: "10"}), fixture.TwoModels(result.Setting{Key: "sampling.window", Value: "30"})...)
	runs[len(runs)-1].Scores["mse"] = result.Score{Value: 1.04}
	r := studied(t, `finding = [{text = "It gains {c}."}]
		claim = [{id = "c", published = 0.2, accept = [0.1, 0.3], model = "net", versus = "fixed", metric = "mse", summary = "gain", where = {basin = "peaked"}}]`, runs)
	r.Swept = []string{"sampling.window"}
	var out strings.Builder
	if err := WriteCSV(&out, r); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out.String(), "\n")
	if len(lines) != 4 || lines[0] != "id,published,measured,low,high,verdict,sampling.window" ||
		!strings.HasSuffix(lines[1], ",reproduced,10") || !strings.HasSuffix(lines[2], ",not reproduced,30") {
		t.Errorf("claims.csv is\n%s", &out)
	}
	if text, ok := Fill(r.Study.Findings[0], Measurements(r), nil); ok {
		t.Errorf("one sentence spoke for two settings: %s", text)
	}
}

func TestFindingsFollowTheResults(t *testing.T) {
	r := studied(t, `
		claim = [{id = "c", published = 1, accept = [0.9, 1.1], model = "fixed", metric = "mse"}]
		quantity = [
			{id = "lead", model = "net", versus = "fixed", metric = "mse", summary = "gain"},
			{id = "east", model = "net", metric = "drift_east", summary = "share", above = 0},
			{id = "absent", model = "fixed", metric = "drift_east"},
		]
		finding = [
			{text = "Yes, {c}\n and {east}.", when = {c = "not reproduced", lead = "positive", east = "some"}},
			{text = "No.", when = {c = "reproduced"}},
			{text = "No.", when = {lead = "negative"}},
			{text = "No.", when = {lead = "unclear"}},
			{text = "No.", when = {east = "all"}},
			{text = "No.", unless = {lead = "positive"}},
			{text = "Yes.", unless = {east = "none"}},
			{text = "No.", unless = {absent = "positive"}},
			{text = "No, {absent}."},
		]`, fixture.TwoModels())
	var printed []string
	for _, f := range r.Study.Findings {
		if text, ok := Fill(f, Measurements(r), func(m Measurement, _ string) string { return fmt.Sprintf("%.2f", m.Value) }); ok {
			printed = append(printed, text)
		}
	}
	if got, want := strings.Join(printed, " "), "Yes, 0.65 and 0.71. Yes."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFaultyStudiesAreRefused(t *testing.T) {
	claim := func(keys string) string {
		return `claim = [{id = "c", published = 1, accept = [0, 1], ` + keys + "}]\n"
	}
	sound := claim(`model = "net", metric = "mse"`)
	for text, want := range map[string]string{
		claim(`model = "nets", metric = "mse"`):                                                               `claim 1 ("c"): unknown model "nets"; did you mean "net"?`,
		claim(`model = "net", metric = "mes"`):                                                                `did you mean "mse"?`,
		claim(`model = "net", metric = "rmse"`):                                                               "add it to eval.metrics",
		claim(`model = "net", metric = "nugget"`):                                                             `another model, not of "net"`,
		claim(`model = "fixed", versus = "net", metric = "nugget", summary = "gain"`):                         `another model, not of "net"`,
		claim(`model = "net", metric = "mse", where = {seed = 9}`):                                            `no run of "net" has the settings under where (seed=9)`,
		claim(`model = "fixed", metric = "mse", where = {"sampling.window" = 20}`):                            `no run of "fixed"`,
		claim(`model = "net"`):                                                                                "metric is missing",
		claim(`model = "net", metric = "mse", summary = "gain"`):                                              "a gain needs versus",
		claim(`model = "net", metric = "mse", versus = "fixed"`):                                              "versus needs summary",
		claim(`model = "net", metric = "mse", summary = "share"`):                                             "a share needs either",
		claim(`model = "net", metric = "mse", above = 1`):                                                     `need summary = "share"`,
		claim(`model = "net", metric = "basin"`):                                                              "basin needs",
		claim(`model = "net", metric = "mse", where = {window = 3}`):                                          `unknown key under where "window"`,
		claim(`model = "net", metric = "mse", where = {basin = "peak"}`):                                      `did you mean "peaked"?`,
		strings.Replace(sound, "[0, 1]", "[1, 0]", 1):                                                         "accept must be [low, high]",
		strings.Replace(sound, "published = 1, ", "", 1):                                                      "published is missing",
		strings.Replace(sound, "published = 1", "published = nan", 1):                                         "must be finite",
		sound + `quantity = [{id = "c", model = "net", metric = "mse"}]`:                                      "differ from every other id",
		sound + `finding = [{text = "{d}"}]`:                                                                  `finding 1: {d}: unknown id "d"`,
		sound + `finding = [{text = "{c.verdit}"}]`:                                                           `did you mean "verdict"?`,
		sound + `finding = [{text = "x", when = {c = "reproduce"}}]`:                                          `did you mean "reproduced"?`,
		`table = [{column = [{model = "net", metric = "mse"}]}]`:                                              "published values",
		claim(`model = "net", metric = "mse", assumptions = ["a"]`) + `assumption = [{id = "b", text = "x"}]`: `unknown assumption "a"`,
	} {
		if _, err := readStudy(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestARandomSplitIsADraw(t *testing.T) {
	const claim = `claim = [{id = "c", published = 0.65, accept = [0.6, 0.7], model = "fixed", metric = "%s"}]`
	runs := fixture.TwoModels()
	tally := result.Tally{Sums: []float64{0.4, 0.9, 0.6, 0.7}, Counts: []int{1, 1, 1, 1}}
	runs[len(runs)-1].Scores = map[string]result.Score{
		"mse":    {Value: 0.65, BlockUnit: "rows", Blocks: tally, StationBlocks: tally},
		"loglik": {Value: 0.65}, // a total has no rows to resample
	}
	for _, metric := range []string{"mse", "loglik"} {
		r := studied(t, fmt.Sprintf(claim, metric), runs)
		if m := Verdicts(r)[0]; m.Verdict != Reproduced || !m.Exact() {
			t.Errorf("%s on a given split: %+v", metric, m)
		}
		r.Data = []result.Data{{RandomSplit: true}}
		if m := Verdicts(r)[0]; m.Verdict != Inconclusive || m.Exact() != m.OneSplit || m.OneSplit != (metric == "loglik") {
			t.Errorf("%s on a random split: %+v", metric, m)
		}
	}
}

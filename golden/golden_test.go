package golden

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/covlab/covlab/result"
)

func results(change func(runs []result.Run) []result.Run) *result.Results {
	run := func(model string, portable bool) result.Run {
		scores := map[string]result.Score{"mse": {Value: 0.5}}
		return result.Run{Model: model, Status: result.OK, Portable: portable, Findings: result.Findings{Scores: scores}}
	}
	return &result.Results{Metrics: []string{"mse", "loglik"}, Runs: change([]result.Run{run(`sgd "x"`, true), run("lbfgs", false)})}
}

func score(run int, metric string, value float64) func([]result.Run) []result.Run {
	return func(runs []result.Run) []result.Run {
		runs[run].Scores[metric] = result.Score{Value: value}
		return runs
	}
}

func written(t *testing.T, f *File) string {
	var text bytes.Buffer
	if err := f.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestCheck(t *testing.T) {
	f, err := decode([]byte(written(t, Record(results(score(0, "mse", 0.5)), nil))))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		change func([]result.Run) []result.Run
		want   []Kind
	}{
		"rounding":            {score(0, "mse", 0.5+1e-10), nil},
		"SGD moves":           {score(0, "mse", 0.5+1e-8), []Kind{Changed}},
		"L-BFGS moves little": {score(1, "mse", 0.5+1e-8), nil},
		"L-BFGS moves":        {score(1, "mse", 0.501), []Kind{Changed}},
		"NaN":                 {score(0, "mse", math.NaN()), []Kind{Changed}},
		"new metric":          {score(0, "loglik", 1), []Kind{Extra}},
		"lost metric":         {func(r []result.Run) []result.Run { r[0].Scores = nil; return r }, []Kind{Missing}},
		"diverged":            {func(r []result.Run) []result.Run { r[0].Status = result.Diverged; return r }, []Kind{Changed}},
		"basin":               {func(r []result.Run) []result.Run { r[0].Tags = map[string]string{"basin": "inverted"}; return r }, []Kind{Changed}},
		"renamed":             {func(r []result.Run) []result.Run { r[0].Model = "other"; return r }, []Kind{Missing, Extra}},
	} {
		var got []Kind
		for _, d := range f.Check(results(c.change)) {
			got = append(got, d.Kind)
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestNonNumbersInTheFileMatchNothing(t *testing.T) {
	same := results(score(0, "mse", 0.5))
	for _, value := range []string{"nan", "inf"} {
		f, err := decode([]byte(strings.ReplaceAll(written(t, Record(same, nil)), "mse = 0.5", "mse = "+value)))
		if err != nil || len(f.Check(same)) != 2 {
			t.Errorf("%s passed for 0.5: %v", value, err)
		}
	}
}

func TestUpdateKeepsTolerances(t *testing.T) {
	edited := Tolerance{Absolute: 0.25}
	f, err := decode([]byte(written(t, Record(results(score(0, "mse", 0.5)), &File{Tolerances: map[string]Tolerance{"mse": edited}}))))
	if err != nil || f.Tolerances["mse"] != edited || len(f.Check(results(score(0, "mse", 0.7)))) != 0 {
		t.Errorf("got %+v, %v", f, err)
	}
}

package result_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/internal/fixture"
)

func TestResultsSurviveStorage(t *testing.T) {
	r := &result.Results{Glossary: fixture.Glossary, Runs: fixture.TwoModels()}
	r.Study.Claims = []result.Claim{{ID: "c", Where: map[string]result.Literal{"seed": "2"}, Published: "both", Accept: []float64{0, 1}}}
	var file bytes.Buffer
	if err := r.Write(&file); err != nil {
		t.Fatal(err)
	}
	stored := file.String()
	if back, err := result.Read(&file); err != nil || !reflect.DeepEqual(back, r) {
		t.Errorf("read back %+v, %v", back, err)
	}
	for text, want := range map[string]string{
		strings.Replace(stored, `"version":2`, `"version":3`, 1): "format version 3",
		strings.Replace(stored, "0.54", "0.45", 1):               "checksum is wrong",
		stored[:len(stored)/2]:                                   "is damaged",
		stored[:len(stored)-2]:                                   "is damaged",
		"":                                                       "is damaged",
		"[1]":                                                    "is damaged",
	} {
		if _, err := result.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCSVFiles(t *testing.T) {
	r := &result.Results{Metrics: []string{"mse"}, Glossary: fixture.Glossary, Swept: []string{"lean"}, Runs: fixture.TwoModels(result.Setting{Key: "lean", Value: "-1"})[6:]}
	r.Runs[2].Model, r.Runs[2].Swept = "=1+1,", nil
	var out strings.Builder
	if err := r.WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	if err := r.WriteParameters(&out); err != nil {
		t.Fatal(err)
	}
	const want = `model,seed,status,lean,mse,mse_se,shifted,basin,drift_east,loglik
net,7,ok,-1,0.62,0.25,0,inverted,5,-40000
net,8,diverged,-1,,,,,,
"'=1+1,",,ok,,0.65,0,,,,-125
model,seed,lean,parameter,value,se,undetermined
"'=1+1,",,,nugget,0.05,,
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestUnknownStandardErrorsAreBlank(t *testing.T) {
	one, two := result.Tally{Sums: []float64{2, 0}, Counts: []int{2, 0}}, result.Tally{Sums: []float64{1, 1}, Counts: []int{1, 1}}
	for want, score := range map[string]result.Score{
		"one block,,ok,1,":         {Value: 1, Blocks: one},
		"equal blocks,,ok,1,0":     {Value: 1, Blocks: two},
		"equal subsamples,,ok,1,0": {Value: 1, Blocks: one, Batches: two},
		"one batch,,ok,1,0.5":      {Value: 1, SE: 0.5, Blocks: one, Batches: one},
	} {
		name, _, _ := strings.Cut(want, ",")
		r := &result.Results{Metrics: []string{"mse"}, Runs: []result.Run{{Model: name, Status: result.OK, Scores: map[string]result.Score{"mse": score}}}}
		var out strings.Builder
		if err := r.WriteCSV(&out); err != nil || !strings.HasSuffix(out.String(), "\n"+want+"\n") {
			t.Errorf("got %q, %v; want %q", &out, err, want)
		}
	}
}

package result

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

func TestResultsSurviveStorage(t *testing.T) {
	r := studied(t, `claim = [{id = "c", published = "both", accept = [0, 1], model = "net", metric = "mse", where = {seed = 2}}]`, twoModels())
	var file bytes.Buffer
	if err := r.Write(&file); err != nil {
		t.Fatal(err)
	}
	stored := file.String()
	if back, err := Read(&file); err != nil || !reflect.DeepEqual(back, r) {
		t.Errorf("read back %+v, %v", back, err)
	}
	for text, want := range map[string]string{
		strings.Replace(stored, `"version":1`, `"version":2`, 1): "format version 2",
		strings.Replace(stored, "0.54", "0.45", 1):               "checksum is wrong",
		stored[:len(stored)/2]:                                   "is damaged",
		stored[:len(stored)-2]:                                   "is damaged",
		"":                                                       "is damaged",
		"[1]":                                                    "is damaged",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCSVFiles(t *testing.T) {
	r := &Results{Metrics: []string{"mse"}, Swept: []string{"lean"}, Runs: twoModels(Setting{"lean", "-1"})[6:]}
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
model,seed,lean,parameter,value
"'=1+1,",,,nugget,0.05
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

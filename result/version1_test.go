package result

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestVersion1OpensWhole(t *testing.T) {
	head := `{"name":"old","metrics":["cv_rmse"],"data":[{"timed":true},{},{"unsplit":true}]}`
	runs := []string{
		`{"model":"sgd","status":"ok","objective":"mse","curve":[1],"basin":"inverted","picture":{"profiles":[{"lags":[0],"values":[1]}]}}`,
		`{"model":"lbfgs","status":"ok","objective":"loglik","basin":"peaked"}`,
		`{"model":"fixed","status":"ok","scores":{"cv_rmse":{"value":0.5,"unit":"rows"}}}`,
	}
	stored := fmt.Sprintf(`{"version":1,"experiment":%s,"runs":[%s],"sha256":"%x"}`, head, strings.Join(runs, ","), sha256.Sum256([]byte(head+strings.Join(runs, ""))))
	r, err := Read(strings.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	want := []Run{
		{
			Model: "sgd", Status: OK, Objective: "mse", Curve: []float64{1}, Portable: true,
			Tags: map[string]string{"basin": "inverted"}, Improper: true,
			KernelProfile: &KernelProfile{Profiles: []Profile{{Lags: []float64{0}, Values: []float64{1}}}},
		},
		{Model: "lbfgs", Status: OK, Objective: "loglik", Tags: map[string]string{"basin": "peaked"}},
		{Model: "fixed", Status: OK, Portable: true, Scores: map[string]Score{"cv_rmse": {Value: 0.5, BlockUnit: "rows"}}},
	}
	if !reflect.DeepEqual(r.Runs, want) {
		t.Errorf("got %+v\nwant %+v", r.Runs, want)
	}
	if r.Data[0].RandomSplit || !r.Data[1].RandomSplit || r.Data[2].RandomSplit {
		t.Errorf("only the split regression is split at random: %+v", r.Data)
	}
	m := r.Glossary.Metric("cv_rmse")
	if m.Unit != (Unit{"prepared", 1}) || !m.PerStation || !r.Glossary.ProtocolOf("cv_rmse").HoldsOut || r.Glossary.ReferenceScore("cv_rmse", "climatology") != "cv_rmse_climatology" {
		t.Errorf("cv_rmse is described as %+v", m)
	}
	var file bytes.Buffer
	if err := r.Write(&file); err != nil {
		t.Fatal(err)
	}
	if again, err := Read(&file); err != nil || !reflect.DeepEqual(again, r) {
		t.Errorf("written in the present version, it reads back as %+v, %v", again, err)
	}
}

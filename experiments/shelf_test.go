package experiments

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/covlab/covlab/internal/shelf"
	"github.com/covlab/covlab/report"
	"github.com/covlab/covlab/result"
)

func outputsOf(t *testing.T, r *result.Results) map[string]string {
	var stored strings.Builder
	must(t, r.Write(&stored))
	files := map[string]string{result.FileName: stored.String(), "results.csv": csvOf(t, r)}
	must(t, report.Files(r, []string{"md"}, func(name string, content []byte) error {
		files[name] = string(content)
		return nil
	}))
	return files
}

func TestShelvedResultsEqualWholeOnesAndOutliveTheirFolder(t *testing.T) {
	defer func(usual float64) { shelf.SmallBytes = usual }(shelf.SmallBytes)
	shelf.SmallBytes = 0
	plan, out := mustPlan(t, smallFolder(t, 20), mixed, `eval.metrics=["mse", "loglik", "rmse"]`), filepath.Join(t.TempDir(), "out")
	shelved, whole := execute(t, plan, Options{Out: out, Shelve: true}), execute(t, plan, Options{Out: out})
	file, err := os.Open(filepath.Join(out, result.FileName))
	must(t, err)
	read, err := result.NewShelf(out).Read(file)
	must(t, err)
	must(t, file.Close())
	must(t, AddTimes(read, out))
	must(t, os.RemoveAll(out))
	want := outputsOf(t, whole)
	for name, r := range map[string]*result.Results{"executed": shelved, "read": read} {
		if r.Runs[1].Scores != nil || whole.Runs[1].Scores == nil {
			t.Errorf("%s: the wrong runs are shelved", name)
		}
		if !reflect.DeepEqual(r.Runs[1].Timing(), whole.Runs[1].Time) || !maps.Equal(outputsOf(t, r), want) {
			t.Errorf("%s: shelved runs give other outputs", name)
		}
	}
}

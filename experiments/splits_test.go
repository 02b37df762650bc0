package experiments_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/result"
)

// tiedRow is a row of data whose inputs repeat. Its labels cut across the ties.
type tiedRow struct {
	x, id int
	y     float64
}

func tiedRows(seed int64) []tiedRow {
	random := rng.New(seed, rng.Samples, 0)
	rows := make([]tiedRow, 60)
	for i := range rows {
		x := random.IntN(16)
		rows[i] = tiedRow{x, i, math.Round(10*(math.Sin(float64(x)/3)+random.Float64())) / 10}
	}
	return rows
}

// runTied returns the results on some rows, and the places among them of the test rows.
func runTied(t *testing.T, rows []tiedRow, keys string) (*result.Results, []int) {
	t.Helper()
	text := "x,y,side,fold,subject\n"
	for _, r := range rows {
		text += fmt.Sprintf("%d,%v,%s,%d,s%d\n", r.x, r.y, []string{"test", "train", "train"}[r.id%3], r.id%4, r.id%11)
	}
	file := experiments.File{Path: "e.toml", Dir: t.TempDir(), Text: fmt.Appendf(nil, `
		data = { file = "obs.csv", inputs = "x", value = "y", %s }
		eval = { metrics = ["rmse", "cv_rmse"], folds = 2 }
		model = [{ kernel = "exponential" }]`, keys)}
	if err := os.WriteFile(filepath.Join(file.Dir, "obs.csv"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	e := fixture.Must(file.Decode())
	set := fixture.Must(data.Load(e.Setups[0].Source, e.Dir, e.Setups[0].Preparation))
	var held []int
	for _, site := range set.Test.Site {
		held = append(held, fixture.Must(strconv.Atoi(set.Label(int(site))[0]))-1)
	}
	slices.Sort(held)
	results := fixture.Must(fixture.Must(e.Plan()).Execute(t.Context(), experiments.Options{}))
	for i := range results.Runs {
		results.Runs[i].Time = nil
	}
	return results, held
}

func TestNeitherTheOrderOfRowsNorTestValuesMoveASplitOrAFit(t *testing.T) {
	for seed, keys := range []string{
		"split_seed = 1", "splits = 3, only_split = 2", `group = "subject"`, `split = "side"`, `fold = "fold", only_split = 1`, "test_from = 11",
	} {
		rows := tiedRows(int64(seed))
		want, held := runTied(t, rows, keys)
		if run := want.Runs[0]; run.Status != result.OK || len(run.Parameters) == 0 || len(held) < 5 {
			t.Fatalf("%s: %d test rows, and the run is %+v", keys, len(held), run)
		}

		shuffled := data.Pick(nil, rows, rng.New(int64(seed), rng.Samples, 1).Perm(len(rows)))
		if got, _ := runTied(t, shuffled, keys); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: shuffling the rows changed the results", keys)
		}

		for k, i := range held {
			rows[i].y = 3*math.Cos(float64(k)) - rows[i].y
		}
		got, heldNow := runTied(t, rows, keys)
		before, after := want.Runs[0], got.Runs[0]
		if !slices.Equal(heldNow, held) || !reflect.DeepEqual(after.Parameters, before.Parameters) || after.Scores["cv_rmse"].Value != before.Scores["cv_rmse"].Value {
			t.Errorf("%s: other test values moved the split or the fit: %v for %v", keys, after.Parameters, before.Parameters)
		}
		if !(after.Scores["rmse"].Value > before.Scores["rmse"].Value) {
			t.Errorf("%s: the changed values were not the ones scored", keys)
		}
	}
}

func TestFoldsAreReplicates(t *testing.T) {
	r, _ := runTied(t, tiedRows(1), `fold = "fold"`)
	var labels []string
	for _, run := range r.Runs {
		labels = append(labels, run.Label())
		alone, _ := runTied(t, tiedRows(1), `fold = "fold", only_split = `+run.Split.Name)
		if got, want := run.Scores["rmse"], alone.Runs[0].Scores["rmse"]; got.Value != want.Value || got.Basis != r.Runs[0].Scores["rmse"].Basis {
			t.Errorf("%s scores %v, and %v alone", run.Label(), got.Value, want.Value)
		}
	}
	const want = "exponential split=0, exponential split=1, exponential split=2, exponential split=3"
	if got := strings.Join(labels, ", "); got != want || len(r.Groups()) != 1 {
		t.Errorf("the runs are %s, in %d groups", got, len(r.Groups()))
	}
}

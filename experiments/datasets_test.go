package experiments

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/covlab/covlab/data"
)

const heldModel = "[eval]\nmetrics = ['rmse']\n[[model]]\nkernel = 'exponential'\nfit = 'none'\nnugget = 0.1\n"

func TestAPlanHoldsOnlyTheLastDataSet(t *testing.T) {
	plan := mustPlan(t, smallFolder(t, 20), "[data]\nfile = 'obs.csv'\n[sweep]\n'data.test_share' = [0.1, 0.2, 0.3, 0.4]\n"+heldModel)
	var sets []weak.Pointer[data.Set]
	for i := range plan.jobs {
		must(t, plan.withData(i, func(j *job) error {
			sets = append(sets, weak.Make(j.set))
			return nil
		}))
	}
	execute(t, plan, Options{Jobs: 3})
	runtime.GC()
	for i, set := range sets[:3] {
		if set.Value() != nil {
			t.Errorf("data set %d is still in memory", i)
		}
	}
	runtime.KeepAlive(plan)
}

func TestDataThatChangeAfterPlanningStopTheRuns(t *testing.T) {
	dir := smallFolder(t, 20)
	text, err := os.ReadFile(filepath.Join(dir, "obs.csv"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "copy.csv"), text, 0o666))
	plan := mustPlan(t, dir, "[sweep]\n'data.file' = ['obs.csv', 'copy.csv']\n"+heldModel)
	lines := strings.SplitAfter(string(text), "\n")
	must(t, os.WriteFile(filepath.Join(dir, "obs.csv"), []byte(strings.Join(lines[:len(lines)-9], "")), 0o666))
	if _, err := plan.Execute(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "obs.csv\"] have changed since") {
		t.Errorf("got the error %v", err)
	}
}

package experiments

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheLeastBudgetGivesTheSameBytesAndLessIsRefused(t *testing.T) {
	plan, out := mustPlan(t, smallFolder(t, 20), mixed, `eval.metrics=["mse", "cv_rmse"]`), filepath.Join(t.TempDir(), "out")
	least := plan.Estimate(Options{}).least
	if _, err := plan.Execute(t.Context(), Options{Out: out, Memory: least - 1}); err == nil || !strings.Contains(err.Error(), "raise --memory") {
		t.Errorf("got the error %v", err)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a refusal made the folder")
	}
	if csvOf(t, execute(t, plan, Options{Jobs: 4, Memory: least})) != csvOf(t, execute(t, plan, Options{Jobs: 4})) {
		t.Error("the budget changed the results")
	}
}

func TestAnEstimateCoversOnlyWhatIsLeft(t *testing.T) {
	plan, out := mustPlan(t, smallFolder(t, 20), mixed), t.TempDir()
	whole := plan.Estimate(Options{Out: out})
	execute(t, plan, Options{Out: out, Shard: Shard{1, 2}})
	left, forced := plan.Estimate(Options{Out: out}), plan.Estimate(Options{Out: out, Force: true})
	if whole.Runs != 4 || left.Runs != 2 || !(left.Seconds > 0 && left.Seconds < whole.Seconds) || forced.Seconds != whole.Seconds {
		t.Errorf("at first %+v, after a shard %+v, and forced %+v", whole, left, forced)
	}
}

func TestProgressMovesWithinARun(t *testing.T) {
	plan := mustPlan(t, smallFolder(t, 20), small, "model.m.steps=10000000", "model.m.learning_rate=1e-6")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := plan.Execute(ctx, Options{Advance: func(share float64) {
		if share > 0 && share < 0.5 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("no progress was heard of early in the run, which ended with %v", err)
	}
}

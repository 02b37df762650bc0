package work

import (
	"math"
	"testing"
)

func TestAStepThatOutrunsItsEstimateKeepsMovingWithinItsShare(t *testing.T) {
	ctx, whole := Begin(t.Context(), 40)
	ctx, step := Begin(ctx, 10)
	last := 0.0
	for second := 1; second <= 30; second++ {
		MeterOf(ctx).Add(1)
		share := whole.Share()
		if !(share > last && share < 0.25) || second == 4 && !(math.Abs(share-0.1) < 1e-12) {
			t.Fatalf("after %d seconds the share went from %v to %v", second, last, share)
		}
		last = share
	}
	step.End()
	if !(math.Abs(whole.Share()-0.25) < 1e-12) {
		t.Errorf("the finished step counts for %v", whole.Share())
	}
}

package optima

import (
	"flag"
	"testing"
)

var seed = flag.Uint64("seed", 0, "run the whole benchmark on the problems of this seed")

// TestDefaultFitFindsTheBestOptimum takes the small problems of seed 1, unless it is given a seed.
func TestDefaultFitFindsTheBestOptimum(t *testing.T) {
	const restarts, quickRows = 30, 50
	tried, missed := 0, 0
	for number := range Count {
		p := New(max(*seed, 1), number)
		if *seed == 0 && len(p.Y) > quickRows {
			continue
		}
		fitted, err := p.Fit(t.Context())
		if err != nil {
			t.Fatalf("%d (%v): %v", number, p, err)
		}
		best, err := p.Restarts(t.Context(), restarts)
		if err != nil {
			t.Fatalf("%d (%v): %v", number, p, err)
		}
		tried++
		if !(*fitted.LogLikelihood >= best-1) {
			missed++
			t.Logf("%d (%v): the default fit has %.1f, and restarts %.1f", number, p, *fitted.LogLikelihood, best)
		}
	}
	t.Logf("within 1 of the best of %d restarts on %d of %d problems", restarts, tried-missed, tried)
	if tried < 20 || 20*missed > tried {
		t.Error("that is under 95%, or of too few")
	}
}

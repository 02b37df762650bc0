package fit

import (
	"errors"
	"math"
	"testing"
)

// valley is a narrow, curved bowl whose minimum is at (shift, shift).
func valley(shift float64, calls *int) Objective {
	return func(grad, x []float64, _ int) (float64, error) {
		*calls++
		along, across := x[0]-shift, x[1]-x[0]
		grad[0], grad[1] = math.Sinh(along)-200*across, 200*across
		return math.Cosh(along) + 100*across*across, nil
	}
}

func TestGuidedEndsAtTheMinimumWhateverTheGuide(t *testing.T) {
	for name, c := range map[string]struct {
		guide Objective
		most  int
	}{
		"close":   {valley(0.2, new(int)), 5},
		"far":     {valley(6, new(int)), 100},
		"failing": {func(_, _ []float64, _ int) (float64, error) { return 0, errors.New("singular") }, 100},
	} {
		x, calls := []float64{3, -2}, 0
		minimum, err := Guided(t.Context(), x, valley(0, &calls), c.guide, 200, 1e-9)
		if err != nil || !minimum.Converged || math.Hypot(x[0], x[1]) > 1e-4 || calls > c.most {
			t.Errorf("%s guide: ended at %v after %d evaluations (%v)", name, x, calls, err)
		}
	}
}

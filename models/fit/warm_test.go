package fit

import (
	"errors"
	"testing"

	"github.com/covlab/covlab/internal/approx"
)

// valley is a narrow quadratic about (centre, -1), which counts its evaluations.
func valley(centre float64, calls *int) Objective {
	return func(grad, x []float64, _ int) (float64, error) {
		*calls++
		along, across := x[0]-centre+x[1]+1, x[0]-centre-x[1]-1
		grad[0], grad[1] = 0.02*along+20*across, 0.02*along-20*across
		return 0.01*along*along + 10*across*across, nil
	}
}

func TestAWarmStartNeedsFewCostlyEvaluations(t *testing.T) {
	var costly, cheap int
	x := []float64{20, 20}
	minimum, err := WarmLBFGS(t.Context(), x, valley(3, &costly), valley(3.2, &cheap), 100, 1e-9)
	if err != nil || !minimum.Converged || !approx.Slices(x, []float64{3, -1}, 1e-3) || costly > 4 {
		t.Errorf("got %v after %d evaluations: %+v, %v", x, costly, minimum, err)
	}
}

func TestAWarmStartSurvivesItsApproximation(t *testing.T) {
	broken := func([]float64, []float64, int) (float64, error) { return 0, errors.New("singular") }
	x := []float64{20, 20}
	if _, err := WarmLBFGS(t.Context(), x, valley(3, new(int)), broken, 100, 1e-12); err != nil || !approx.Slices(x, []float64{3, -1}, 1e-4) {
		t.Errorf("got %v, %v", x, err)
	}
}

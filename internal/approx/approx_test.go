package approx

import (
	"math"
	"testing"
)

func TestComparisons(t *testing.T) {
	if !Abs(1.05, 1, 0.1) || Abs(1.2, 1, 0.1) || !Rel(105, 100, 0.1) || Rel(0.2, 0.1, 0.5) {
		t.Error("finite numbers are compared wrongly")
	}
	if !Slices([]float64{0.05, 105}, []float64{0, 100}, 0.1) || Slices([]float64{1}, []float64{1, 1}, 0.1) {
		t.Error("lists are compared wrongly")
	}
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, pair := range [][2]float64{{bad, 1}, {1, bad}, {bad, bad}} {
			if Within(pair[0], pair[1], 1, 1) || Slices(pair[:1], pair[1:], 1) {
				t.Errorf("%v passes for %v", pair[0], pair[1])
			}
		}
	}
}

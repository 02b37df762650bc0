package stats

import (
	"slices"
	"testing"

	"github.com/covlab/covlab/internal/approx"
)

func TestMidRanksShareTiesAndPutTheUnscoredLast(t *testing.T) {
	if got := MidRanks([]int{0, 1, 3, 1, 0}); !slices.Equal(got, []float64{4.5, 1.5, 3, 1.5, 4.5}) {
		t.Errorf("got %v", got)
	}
}

// The exact chances for three models on four data sets are 6, 54 and all of the 1,296 orders.
func TestFriedmanMatchesTheExactDistribution(t *testing.T) {
	for want, ranks := range map[float64][][]float64{
		6.0 / 1296:  {{1, 2, 3}, {1, 2, 3}, {1, 2, 3}, {1, 2, 3}},
		54.0 / 1296: {{1, 2, 3}, {1, 2, 3}, {1, 2, 3}, {1, 3, 2}},
		1:           {{1, 2, 3}, {3, 2, 1}, {1, 2, 3}, {3, 2, 1}},
	} {
		if got := Friedman(ranks); !approx.Within(got, want, 0.002, 0.1) {
			t.Errorf("%v: p = %v, want %v", ranks, got, want)
		}
	}
}

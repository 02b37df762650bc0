package stats

import (
	"slices"
	"testing"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/result"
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

func TestScoresThatDifferOnlyByAFitsRoundingShareARank(t *testing.T) {
	r := result.Results{Runs: slices.Concat(runsWith("a", 0.7+1e-9), runsWith("b", 0.7), runsWith("c", 0.7001))}
	var ranks []int
	for _, s := range Standings(errorGlossary, r.Groups(), "error", "a")[0] {
		ranks = append(ranks, s.Rank)
	}
	if !slices.Equal(ranks, []int{1, 1, 3}) {
		t.Errorf("got %v", ranks)
	}
}

func TestErraticSeedsMakeNoTie(t *testing.T) {
	for want, errors := range map[bool][]float64{false: {0.3, 0.5, 0.9}, true: {0.19, 0.5, 0.9}} {
		r := result.Results{Runs: slices.Concat(runsWith("steady", 0.2), runsWith("erratic", errors...))}
		if got := TiedWithBest(errorGlossary, "error", Standings(errorGlossary, r.Groups(), "error", "steady")[0], 1); got != want {
			t.Errorf("%v against 0.2: tied is %t", errors, got)
		}
	}
}

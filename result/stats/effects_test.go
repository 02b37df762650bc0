package stats

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/internal/fixture"
)

// grid has an error of width + 10 depth + seed, on a basis of its own for each window. The run at width 2 and depth 2 diverges.
func grid() []*result.Group {
	r := new(result.Results)
	for _, window := range []string{"10", "30"} {
		for i := range 3 * 2 * 2 {
			width, depth, seed := 1+i/4, 1+i/2%2, int64(i%2)
			run := result.Run{
				Model: "net", Seed: &seed, Status: result.OK,
				Swept:  []result.Setting{{Key: "sampling.window", Value: window}, {Key: "width", Value: strconv.Itoa(width)}, {Key: "depth", Value: strconv.Itoa(depth)}},
				Scores: map[string]result.Score{"mse": {Value: float64(width+10*depth) + float64(seed), Basis: window}},
			}
			if width == 2 && depth == 2 {
				run.Status = result.Diverged
			}
			r.Runs = append(r.Runs, run)
		}
	}
	return r.Groups()
}

func TestEffectsCompareLikeWithLike(t *testing.T) {
	byWindow := Ablations(grid(), "width")
	if len(byWindow) != 2 {
		t.Fatalf("%d ablations, want one for each window", len(byWindow))
	}
	// A plain mean at width 2 would lack the worse depth, and show a gain.
	var got []string
	for _, e := range byWindow[0].Effects(&fixture.Glossary, "mse", []string{"1", "2", "3"}) {
		got = append(got, fmt.Sprintf("%s to %s: %g to %g, %d pairs, %d lost, %t", e.From, e.To, e.Low, e.High, e.Pairs, e.Lost, e.Rebased))
	}
	if want := []string{"1 to 2: 1 to 1, 1 pairs, 2 lost, false", "1 to 3: 2 to 2, 2 pairs, 0 lost, false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if e := Ablations(grid(), "sampling.window")[0].Effects(&fixture.Glossary, "mse", []string{"10", "30"})[0]; !e.Rebased {
		t.Errorf("a change of window was taken for a ranking: %+v", e)
	}
}

func TestMeansAreBalanced(t *testing.T) {
	means, lost := Ablations(grid(), "width", "sampling.window")[0].Means(&fixture.Glossary, "mse", []string{"1", "2", "3", "4"}, []string{"10"})
	if !slices.Equal(means[:3], []float64{11.5, 12.5, 13.5}) || !math.IsNaN(means[3]) || !slices.Equal(lost, []int{0, 2, 0, 0}) {
		t.Errorf("got %v with %v lost, want every mean at depth 1 alone", means, lost)
	}
}

func TestStandings(t *testing.T) {
	describe := func(lists [][]Standing) string {
		var out strings.Builder
		for _, list := range lists {
			for _, s := range list {
				fmt.Fprintf(&out, "%d %s %d %.0f; ", s.Rank, s.Model, len(s.Sample), s.Difference.Value)
			}
			out.WriteString("| ")
		}
		return out.String()
	}
	r := &result.Results{Runs: fixture.TwoModels()}
	if got, want := describe(Standings(&fixture.Glossary, r.Groups(), "loglik", "fixed")), "1 fixed 1 0; 2 net 5 25; | "; got != want {
		t.Errorf("with a diverged run: got %q, want %q", got, want)
	}
	r.Runs = slices.Delete(r.Runs, 7, 8)
	if got, want := describe(Standings(&fixture.Glossary, r.Groups(), "loglik", "fixed")), "1 net 5 25; 2 fixed 1 0; | "; got != want {
		t.Errorf("with none: got %q, want %q", got, want)
	}
	r.Runs[7].Scores["loglik"] = result.Score{Value: -125, Basis: "other data"}
	if got, want := describe(Standings(&fixture.Glossary, r.Groups(), "loglik", "fixed")), "1 net 5 0; | 1 fixed 1 0; | "; got != want {
		t.Errorf("on other data: got %q, want %q", got, want)
	}
}

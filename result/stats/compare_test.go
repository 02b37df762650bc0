package stats

import (
	"strconv"
	"testing"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/result"
)

var errorGlossary = &result.Glossary{
	Metrics: []result.Metric{
		{Name: "error", Protocol: "test", Direction: result.Lower, Unit: result.Unit{Scale: "data", Power: 1}, Least: new(0.0)},
		{Name: "error of the mean", Of: "error", Reference: "mean"},
		{Name: "share", Least: new(0.0), Most: new(1.0)},
	},
	Protocols: []result.Protocol{{Name: "test", References: []result.Reference{{Name: "mean"}}}},
}

// runsWith makes a run for each error, with seeds from 0 if there are several. The reference scores 1.
func runsWith(model string, errors ...float64) []result.Run {
	var runs []result.Run
	for seed, value := range errors {
		score := result.Score{Value: value, SE: value / 50, BlockUnit: "rows"}
		for block := range 16 {
			score.Blocks.Sums, score.Blocks.Counts = append(score.Blocks.Sums, value*(0.92+0.16*float64(block%2))), append(score.Blocks.Counts, 1)
		}
		run := result.Run{Model: model, Status: result.OK}
		run.Scores = map[string]result.Score{"error": score, "error of the mean": {Value: 1}}
		if len(errors) > 1 {
			run.Seed = new(int64(seed))
		}
		runs = append(runs, run)
	}
	return runs
}

func sampleWith(errors ...float64) result.Sample {
	return (&result.Results{Runs: runsWith("", errors...)}).Groups()[0].Plain("error")
}

func TestOutcomesWithWildRuns(t *testing.T) {
	good := sampleWith(0.2)
	for _, c := range []struct {
		errors        []float64
		want, inverse Outcome
	}{
		{[]float64{5, 33, 1279}, Worse, Better},
		{[]float64{0.9, 1.1, 1279}, Worse, Better},
		{[]float64{0.25, 0.26, 0.24, 0.25, 1.5}, Worse, Better}, // not far worse than the reference
		{[]float64{0.19, 0.21, 1279}, LessStable, MoreStable},
		{[]float64{0.19, 0.21, 0.22}, Unclear, Unclear},
	} {
		sample := sampleWith(c.errors...)
		if got, inverse := Compare(errorGlossary, "error", sample, good).Outcome(1), Compare(errorGlossary, "error", good, sample).Outcome(1); got != c.want || inverse != c.inverse {
			t.Errorf("%v against 0.2 is %q, and the other way %q; want %q and %q", c.errors, got, inverse, c.want, c.inverse)
		}
	}
}

func TestIntervalsStayInRange(t *testing.T) {
	share, spread := errorGlossary.Metric("share"), sampleWith(0.4, 0.8)
	if e := Mean(spread, share); e.Low != 0 || e.High != 1 || !approx.Rel(e.Value, 0.6, 1e-12) {
		t.Errorf("a share of 0.6 from two seeds runs from %v to %v", e.Low, e.High)
	}
	if e := Compare(errorGlossary, "share", spread, sampleWith(0.5)).Difference; e.Low != -1 || e.High != 1 {
		t.Errorf("a difference of shares runs from %v to %v", e.Low, e.High)
	}
}

func TestAWildRunHidesNoEffect(t *testing.T) {
	for name, c := range map[string]struct {
		seeds int
		wild  float64
		lost  int
	}{"far worse than the reference": {1, 2.5, 1}, "among seeds": {5, 1.2, 1}, "huge": {3, 1279, 1}, "none": {3, 0.2, 0}} {
		r := new(result.Results)
		for i := range 6 { // two widths by three depths; the second width is better by 0.1
			errors := make([]float64, c.seeds)
			for seed := range errors {
				errors[seed] = 0.3 - 0.1*float64(i%2) + 0.002*float64(seed*i%3)
			}
			if i == 1 {
				errors[0] = c.wild
			}
			for _, run := range runsWith("net", errors...) {
				run.Swept = []result.Setting{{Key: "width", Value: strconv.Itoa(i % 2)}, {Key: "depth", Value: strconv.Itoa(i / 2)}}
				r.Runs = append(r.Runs, run)
			}
		}
		e := Ablations(r.Groups(), "width")[0].Effects(errorGlossary, "error", []string{"0", "1"})[0]
		if !e.Differs(1) || !approx.Abs(e.Value, -0.1, 0.005) || e.Wild != c.lost {
			t.Errorf("%s: the effect is %v (%v to %v), with %d wild", name, e.Value, e.Low, e.High, e.Wild)
		}
	}
}

func TestALevelWhoseRunsAreAllWildKeepsItsEffect(t *testing.T) {
	r := &result.Results{Runs: append(runsWith("net", 30), runsWith("net", 0.2)...)}
	r.Runs[0].Swept, r.Runs[1].Swept = []result.Setting{{Key: "rate", Value: "9"}}, []result.Setting{{Key: "rate", Value: "1"}}
	if e := Ablations(r.Groups(), "rate")[0].Effects(errorGlossary, "error", []string{"9", "1"})[0]; e.To != "9" || !approx.Rel(e.Value, 29.8, 1e-12) {
		t.Errorf("got %+v", e)
	}
}

func TestScoresSetApartAreNotRankedOrPaired(t *testing.T) {
	r := &result.Results{Runs: append(runsWith("outside", 0.1), runsWith("own", 0.2)...)}
	score := r.Runs[0].Scores["error"]
	score.Apart = "it saw the level"
	r.Runs[0].Scores["error"] = score
	for _, baseline := range []string{"own", "outside"} {
		list := Standings(errorGlossary, r.Groups(), "error", baseline)[0]
		if own, outside := list[0], list[1]; own.Rank != 1 || own.Baseline != nil || outside.Rank != 0 || outside.Baseline != nil || outside.Mean.Value != 0.1 {
			t.Errorf("against %s: %+v", baseline, list)
		}
	}
}

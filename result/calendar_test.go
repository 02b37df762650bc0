package result

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
)

// errorSeries returns autoregressive errors of variance 1.
func errorSeries(random *rand.Rand, steps int, memory float64) []float64 {
	return world{starts: steps, window: 1, memory: memory}.days(random)
}

// scoreOf tallies a loss for each step as forecasts are tallied, which span four steps and do not overlap.
// With no unit it is not subdivided, and its memory is not measured: that is how version 1 treated it.
func scoreOf(losses []float64, unit string) Sample {
	calendar := NewCalendar(0, len(losses), 4)
	if unit == CalendarBlocks {
		calendar = calendar.Subdivided(1)
	}
	score := Score{Value: stat.Mean(losses, nil), BlockUnit: unit, Subdivision: calendar.Subdivision, Blocks: NewTally(calendar.Blocks)}
	for step, loss := range losses {
		score.Blocks.Add(calendar.Block(step), loss)
	}
	return Sample{NewReading(score, new(Run))}
}

// calledDifferent returns the percentage of trials in which the squared errors of two models clearly differ,
// with blocks merged by memory and with fixed blocks. The second model's errors are larger by a factor.
func calledDifferent(steps int, memory, factor float64) (merged, fixed float64) {
	const trials = 1000
	random := rand.New(rand.NewPCG(3, uint64(steps)))
	for range trials {
		a, b := errorSeries(random, steps, memory), errorSeries(random, steps, memory)
		for i := range a {
			a[i], b[i] = a[i]*a[i], factor*factor*b[i]*b[i]
		}
		if scoreOf(a, CalendarBlocks).Minus(scoreOf(b, CalendarBlocks), OtherPeriods).Differs(1) {
			merged += 100.0 / trials
		}
		if scoreOf(a, "").Minus(scoreOf(b, ""), OtherPeriods).Differs(1) {
			fixed += 100.0 / trials
		}
	}
	return merged, fixed
}

func TestLongMemoryMakesFewFalseAlarms(t *testing.T) {
	for _, steps := range []int{40, 90, 250, 700, 2000} {
		merged, fixed := calledDifferent(steps, 0.98, 1)
		t.Logf("%d steps: equal models called different %.1f%%; with fixed blocks %.1f%%", steps, merged, fixed)
		if merged > 8 {
			t.Errorf("%d steps: want at most 8%%", steps)
		}
	}
}

func TestShortMemoryKeepsItsPower(t *testing.T) {
	for _, steps := range []int{90, 250, 700} {
		for _, memory := range []float64{0, 0.7} {
			merged, fixed := calledDifferent(steps, memory, 1+4/math.Sqrt(float64(steps)))
			t.Logf("%d steps, correlation %v: a true difference found %.1f%%; with fixed blocks %.1f%%", steps, memory, merged, fixed)
			if fixed < 20 || merged < 0.9*fixed {
				t.Errorf("%d steps, correlation %v: want nine tenths as often", steps, memory)
			}
		}
	}
}

func TestWithTooFewBlocksNothingIsClear(t *testing.T) {
	trend := make([]float64, 400)
	for i := range trend {
		trend[i] = 1000 + float64(i)
	}
	e := scoreOf(trend, CalendarBlocks).Minus(scoreOf(make([]float64, 400), CalendarBlocks), OtherPeriods)
	if !e.TooShort || e.Differs(1) || e.Parts != 2 {
		t.Errorf("a difference that is all trend gives %+v", e)
	}
}

func TestSubdividedBlocksMergeIntoTheWholeOnes(t *testing.T) {
	losses := errorSeries(rand.New(rand.NewPCG(1, 2)), 500, 0)
	fine, whole := scoreOf(losses, CalendarBlocks), scoreOf(losses, "")
	near(t, "high", fine.Mean(OtherPeriods).High, whole.Mean(OtherPeriods).High)
	merged := fine[0].Blocks.Merged(fine[0].Subdivision)
	if !slices.Equal(merged.Counts, whole[0].Blocks.Counts) || !approx.Slices(merged.Sums, whole[0].Blocks.Sums, 1e-12) {
		t.Errorf("got %v, want %v", merged, whole[0].Blocks)
	}
}

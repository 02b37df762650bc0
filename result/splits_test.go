package result_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/result"
)

// overFolds makes a sample with one run on each split. A NaN is a run that failed.
func overFolds(random bool, values ...float64) (s result.Sample) {
	for k, x := range values {
		split := result.Split{Name: strconv.Itoa(k), Random: random, TestRatio: 1 / float64(len(values)-1)}
		if !math.IsNaN(x) {
			s = append(s, result.Reading{Value: x, Run: &result.Run{Split: split}})
		}
	}
	return s
}

func TestIntervalsOverSplits(t *testing.T) {
	a, b := []float64{10, 21, 32, 40, 52}, []float64{9, 19, 29, 39, 49}
	const t4, variance = 2.776445, 1.0 // Student's quantile, and the variance of the differences 1, 2, 3, 1, 3
	for name, c := range map[string]struct {
		random bool
		scope  result.Scope
		half   float64
	}{
		"other data":               {false, result.OtherPeriods, t4 * math.Sqrt((1.0/5+1.0/4)*variance)},
		"these data, random":       {true, result.TheseData, t4 * math.Sqrt(variance/5)},
		"these data, as published": {false, result.TheseData, 0},
	} {
		e := overFolds(c.random, a...).Minus(overFolds(c.random, b...), c.scope)
		if !approx.Abs(e.Value, 2, 1e-9) || !approx.Abs(e.High-e.Value, c.half, 1e-5) {
			t.Errorf("%s: %v to %v, want 2 ± %v", name, e.Low, e.High, c.half)
		}
	}
	if e := overFolds(false, a...).Minus(overFolds(false, 9, 19, 29, 39, math.NaN()), result.OtherPeriods); !approx.Abs(e.Value, 1.75, 1e-9) || e.Splits != 4 {
		t.Errorf("with a failed run the difference is %v over %d splits, want 1.75 over the 4 that both have", e.Value, e.Splits)
	}
	if p := overFolds(false, b...).Improvement(overFolds(false, a...), result.Lower); p.Value != 1 {
		t.Errorf("a model that wins on every split improves with probability %v", p.Value)
	}
	if got, want := overFolds(false, a...).SplitError(), stat.StdDev(a, nil)/math.Sqrt(5); !approx.Rel(got, want, 1e-12) {
		t.Errorf("the standard error is %v, want %v", got, want)
	}
}

// Two constant predictors, the training mean and a fixed value, have equal expected errors on normal data.
// Many random splits of one sample agree with each other, and must not make that sample's luck a finding.
func TestOverlappingSplitsDoNotMakeEqualModelsDiffer(t *testing.T) {
	const trials, rows, held, splits = 300, 60, 15, 40
	random, corrected, naive := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range trials {
		y := make([]float64, rows)
		for i := range y {
			y[i] = random.NormFloat64()
		}
		var fitted, fixed result.Sample
		for k := range splits {
			random.Shuffle(rows, func(i, j int) { y[i], y[j] = y[j], y[i] })
			run := &result.Run{Split: result.Split{Name: strconv.Itoa(k), Random: true, TestRatio: float64(held) / (rows - held)}}
			errorOf := func(guess float64) result.Reading {
				return result.Reading{Value: stat.MomentAbout(2, y[:held], guess, nil), Run: run}
			}
			fitted, fixed = append(fitted, errorOf(stat.Mean(y[held:], nil))), append(fixed, errorOf(1/math.Sqrt(rows-held)))
		}
		if fitted.Minus(fixed, result.OtherPeriods).Differs(1) {
			corrected++
		}
		if fitted.Minus(fixed, result.TheseData).Differs(1) {
			naive++
		}
	}
	if corrected > trials/10 || naive < 3*corrected {
		t.Errorf("equal models differ in %d of %d trials, and in %d without the correction", corrected, trials, naive)
	}
}

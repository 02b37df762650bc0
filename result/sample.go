package result

import (
	"math"
	"slices"
)

// Reading returns a run's score, value or parameter of that name, in that order.
// A run that diverged or failed has none.
func (r *Run) Reading(metric string) (Score, bool) {
	if r.Status != OK {
		return Score{}, false
	}
	if score, ok := r.Score(metric); ok {
		return score, true
	}
	bulk := r.Bulk()
	value, ok := bulk.Values[metric]
	if !ok {
		value, ok = bulk.Parameters[metric]
	}
	return Score{Value: value}, ok
}

// Reading is one metric of one run. That of a shelved run has no Score, since a report holds one for each metric of each run.
type Reading struct {
	Value float64
	*Score
	Run *Run

	shelved *shelvedScore
}

// shelvedScore is what the readings of shelved runs hold in place of a Score. They share it.
type shelvedScore struct {
	metric  string
	shifted bool
}

// NewReading returns a reading of a score, which the run need not hold.
func NewReading(score Score, run *Run) Reading {
	return Reading{Value: score.Value, Score: &score, Run: run}
}

// Whole returns the reading's score, from the shelf if need be.
func (r Reading) Whole() (score Score) {
	if r.Score != nil {
		return *r.Score
	}
	if r.shelved != nil {
		score, _ = r.Run.Score(r.shelved.metric)
	}
	score.Value = r.Value // a plain value or a parameter has nothing else
	return score
}

// Sample is one metric of runs that differ only in their seed and their split.
type Sample []Reading

// SampleOf collects a metric from the runs that have it.
func SampleOf(runs []*Run, metric string) Sample {
	var sample Sample
	var shelved *shelvedScore
	for i, run := range runs {
		score, ok := run.Reading(metric)
		if !ok {
			continue
		}
		sample = slices.Grow(sample, len(runs)-i)
		if !run.isShelved() {
			sample = append(sample, NewReading(score, run))
			continue
		}
		if shifted := score.isShifted(run); shelved == nil || shelved.shifted != shifted {
			shelved = &shelvedScore{metric, shifted}
		}
		sample = append(sample, Reading{Value: score.Value, Run: run, shelved: shelved})
	}
	return sample
}

// Split separates the likelihoods that needed a shift from the plain scores. Those likelihoods depend on
// eigen_floor, and so stay out of means, rankings and effects. The shift of a whole-data total is
// fitted, like a nugget, so a total is plain unless its kernel is improper.
func (s Sample) Split() (plain, shifted Sample) {
	for _, r := range s {
		if r.Score != nil && r.isShifted(r.Run) || r.shelved != nil && r.shelved.shifted {
			shifted = append(shifted, r)
		} else {
			plain = append(plain, r)
		}
	}
	return plain, shifted
}

func (s *Score) isShifted(run *Run) bool {
	return s.Floor > 0 && (s.Blocks.Sums != nil || run.Improper)
}

// Sorted returns the values in ascending order.
func (s Sample) Sorted() []float64 {
	values := make([]float64, len(s))
	for i, r := range s {
		values[i] = r.Value
	}
	slices.Sort(values)
	return values
}

// InterquartileMean is the mean of the middle half of the values; a value astride a quartile counts in part.
func (s Sample) InterquartileMean() float64 {
	n, mean := float64(len(s)), 0.0
	for i, x := range s.Sorted() {
		mean += x * max(0, min(float64(i+1), 0.75*n)-max(float64(i), 0.25*n)) / (n / 2)
	}
	return mean
}

// Comparable reports whether both samples were scored, on the same data with the same settings, and neither is set apart.
func (s Sample) Comparable(other Sample) bool {
	return len(s) > 0 && len(other) > 0 && s[0].Whole().Basis == other[0].Whole().Basis && s.Apart()+other.Apart() == "" && shareSplits([]Term{{s, 1}, {other, -1}})
}

// Apart says why the sample is neither ranked nor paired with others, or is empty.
func (s Sample) Apart() string {
	if len(s) == 0 {
		return ""
	}
	return s[0].Whole().Apart
}

// seeded reports whether another seed could have given another value.
func (s Sample) seeded() bool { return len(s) > 0 && s[0].Run.Seed != nil }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Stretch returns the mean of a metric over the i-th of n equal stretches: of training for train_loss, and otherwise
// of the subsamples in the order drawn. It reports false unless the recorded stretches divide evenly into n.
func (r *Run) Stretch(metric string, i, n int) (float64, bool) {
	score, _ := r.Score(metric)
	tally := score.Batches
	if metric == "train_loss" {
		curve := r.Bulk().Curve
		tally = Tally{Sums: curve, Counts: slices.Repeat([]int{1}, len(curve))}
	}
	if r.Status != OK || len(tally.Sums)%n != 0 {
		return 0, false
	}
	sum, count, length := 0.0, 0, len(tally.Sums)/n
	for p := i * length; p < (i+1)*length; p++ {
		sum, count = sum+tally.Sums[p], count+tally.Counts[p]
	}
	return sum / float64(count), count > 0
}

// Runs returns the runs that the sample was read from.
func (s Sample) Runs() []*Run {
	runs := make([]*Run, len(s))
	for i, r := range s {
		runs[i] = r.Run
	}
	return runs
}

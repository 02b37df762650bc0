package result

import (
	"math"
	"slices"
)

// jackknife holds the parts of the scored items that all the scores of a contrast share.
type jackknife struct {
	draws   bool // the parts are batches of draws, not blocks
	unit    string
	kept    []int // empty when there is nothing to resample
	dropped int
}

func newJackknife(scope Scope, terms []Term) *jackknife {
	first := terms[0].Sample[0].Score
	j := &jackknife{unit: first.BlockUnit}
	if scope == TheseData || len(first.Blocks.Sums) < 2 {
		j.draws, j.unit = true, "batches of subsample draws"
	}
	parts := len(j.tally(first).Sums)
	reference := j.failures(first)
	unpaired := make([]bool, parts)
	for _, t := range terms {
		for _, r := range t.Sample {
			if len(j.tally(r.Score).Sums) != parts {
				return j
			}
			if len(terms) == 1 || r.Basis != first.Basis || len(r.Failed)+len(first.Failed) == 0 {
				continue
			}
			for p, failed := range j.failures(r.Score) {
				unpaired[p] = unpaired[p] || !slices.Equal(failed, reference[p])
			}
		}
	}
	for p, count := range j.tally(first).Counts {
		if unpaired[p] {
			j.dropped++
		} else if count > 0 {
			j.kept = append(j.kept, p)
		}
	}
	if len(j.kept) < 2 {
		j.kept = nil
	}
	return j
}

func (j *jackknife) tally(s Score) Tally {
	if j.draws {
		return s.Batches
	}
	return s.Blocks
}

// failures lists the failed subsamples of each part, in order.
func (j *jackknife) failures(s Score) [][]int {
	tally := j.tally(s)
	byPart := make([][]int, len(tally.Sums))
	if len(byPart) == 0 {
		return nil
	}
	drawn := 0
	for _, count := range tally.Counts {
		drawn += count
	}
	for _, f := range s.Failed {
		drawn += len(f.Subsamples)
	}
	for _, f := range s.Failed {
		for i, subsample := range f.Subsamples {
			part := f.Blocks[i]
			if j.draws {
				part = min(subsample*len(byPart)/drawn, len(byPart)-1)
			}
			byPart[part] = append(byPart[part], subsample)
		}
	}
	for _, failed := range byPart {
		slices.Sort(failed)
	}
	return byPart
}

func (j *jackknife) totals(s Score) (sum, count float64) {
	tally := j.tally(s)
	for _, p := range j.kept {
		sum += tally.Sums[p]
		count += float64(tally.Counts[p])
	}
	return sum, count
}

// value is the score over the parts that are kept.
func (j *jackknife) value(s Score) float64 {
	if j.dropped == 0 || j.kept == nil {
		return s.Value
	}
	sum, count := j.totals(s)
	return sum / count
}

func (j *jackknife) mean(s Sample) float64 {
	sum := 0.0
	for _, r := range s {
		sum += j.value(r.Score)
	}
	return sum / float64(len(s))
}

// influences returns how far the score falls when each part is left out, scaled so that the
// squares sum to the jackknife's variance; and last the score itself.
func (j *jackknife) influences(s Score) []float64 {
	tally, n := j.tally(s), float64(len(j.kept))
	sum, count := j.totals(s)
	row := make([]float64, len(j.kept), len(j.kept)+1)
	for i, p := range j.kept {
		if rest := count - float64(tally.Counts[p]); rest > 0 {
			row[i] = (sum/count - (sum-tally.Sums[p])/rest) * math.Sqrt((n-1)/n)
		}
	}
	return append(row, j.value(s))
}

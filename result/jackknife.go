package result

import (
	"math"
	"slices"
)

const batchesOfDraws = "batches of " + Draws

// division is one way to divide the scored items into the parts that a jackknife leaves out in turn.
type division struct {
	tally func(Score) Tally
	parts [][]int // the entries of the tally in each part; nil when there is nothing to resample
}

// jackknife holds the divisions that all the scores of a contrast share.
type jackknife struct {
	blocks, stations division
	unit             string // of the blocks
	dropped          int    // blocks in which the scores failed on different subsamples
}

func newJackknife(scope Scope, terms []Term) *jackknife {
	first := terms[0].Sample[0].Whole()
	j := &jackknife{unit: first.BlockUnit}
	j.blocks.tally = func(s Score) Tally { return s.Blocks }
	if scope == TheseData || len(first.Blocks.Sums) < 2 {
		j.blocks.tally, j.unit = func(s Score) Tally { return s.Batches }, batchesOfDraws
	}
	if j.blocks.isShared(terms) {
		unpaired := j.unpaired(terms)
		j.dropped = len(unpaired)
		j.blocks.fill(first, unpaired)
	}
	j.stations.tally = func(s Score) Tally { return s.StationBlocks }
	if scope == OtherPeriods && j.stations.isShared(terms) {
		j.stations.fill(first, nil)
	}
	return j
}

// isShared reports whether every score has a tally, and all of one length.
func (d division) isShared(terms []Term) bool {
	n := len(d.tally(terms[0].Sample[0].Whole()).Sums)
	return n > 0 && !slices.ContainsFunc(terms, func(t Term) bool {
		return slices.ContainsFunc(t.Sample, func(r Reading) bool { return len(d.tally(r.Whole()).Sums) != n })
	})
}

// fill makes a part of each entry of a score's tally that holds anything and is not skipped, if there are two or more.
func (d *division) fill(s Score, skipped map[int]bool) {
	for entry, count := range d.tally(s).Counts {
		if count > 0 && !skipped[entry] {
			d.parts = append(d.parts, []int{entry})
		}
	}
	if len(d.parts) < 2 {
		d.parts = nil
	}
}

// unpaired returns the blocks in which the sides of a comparison failed on different subsamples.
func (j *jackknife) unpaired(terms []Term) map[int]bool {
	if len(terms) == 1 {
		return nil
	}
	first := terms[0].Sample[0].Whole()
	reference, unpaired := j.failures(first), map[int]bool{}
	for _, t := range terms {
		for _, r := range t.Sample {
			score := r.Whole()
			if score.Basis != first.Basis || len(score.Failed)+len(first.Failed) == 0 {
				continue
			}
			for block, failed := range j.failures(score) {
				if !slices.Equal(failed, reference[block]) {
					unpaired[block] = true
				}
			}
		}
	}
	return unpaired
}

// failures lists the failed subsamples of each part, in order.
func (j *jackknife) failures(s Score) [][]int {
	tally := j.blocks.tally(s)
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
			if j.unit == batchesOfDraws {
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

// value is the score over the blocks that were not dropped.
func (j *jackknife) value(r Reading) float64 {
	if j.dropped == 0 || j.blocks.parts == nil {
		return r.Value
	}
	sum, count := j.blocks.tally(r.Whole()).total(j.blocks.parts...)
	return sum / count
}

func (j *jackknife) mean(s Sample) float64 {
	sum := 0.0
	for _, r := range s {
		sum += j.value(r)
	}
	return sum / float64(len(s))
}

// influences appends how far the score falls when each part is left out, scaled so that the squares sum to the jackknife's variance.
func (d division) influences(to []float64, r Reading) []float64 {
	tally, n := d.tally(r.Whole()), float64(len(d.parts))
	sum, count := tally.total(d.parts...)
	scale := math.Sqrt((n - 1) / n)
	for _, part := range d.parts {
		influence := 0.0
		if partSum, partCount := tally.total(part); partCount < count {
			influence = (sum/count - (sum-partSum)/(count-partCount)) * scale
		}
		to = append(to, influence)
	}
	return to
}

package result

import (
	"math"
	"slices"
)

// mostBlocks bounds the calendar blocks that a score stores.
const mostBlocks = 64

// BlockCount says into how many calendar blocks to cut so many starts of windows. Windows that
// overlap are correlated, so a block is at least four windows long; and the data have a memory
// of their own, so blocks lengthen with the period. One block means that the period is too short.
func BlockCount(starts, window int) int {
	return max(1, min(mostBlocks, starts/(4*max(window, 1)), int(math.Sqrt(float64(starts))/2)))
}

// Calendar cuts a period into blocks.
type Calendar struct {
	Blocks      int
	Subdivision int // for Score.Subdivision
	from, steps int
}

// NewCalendar has blocks long enough to be nearly independent, for items that each start at one of the steps [from, to) and span a window of them.
func NewCalendar(from, to, window int) Calendar {
	return Calendar{BlockCount(to-from, window), 1, from, to - from}
}

// Subdivided cuts each block finer, so that the memory of the scores can be measured.
// Items that start fewer than overlap steps apart share their targets; no finer block is shorter than that.
func (c Calendar) Subdivided(overlap int) Calendar {
	if c.Blocks > 1 {
		c.Subdivision = max(1, min(mostBlocks/c.Blocks, c.steps/(c.Blocks*overlap)))
		c.Blocks *= c.Subdivision
	}
	return c
}

// Block returns that of a step.
func (c Calendar) Block(step int) int { return (step - c.from) * c.Blocks / c.steps }

// mergeByMemory merges stored calendar blocks into blocks that are nearly independent: those of BlockCount, or longer ones.
// If stored blocks have lag-1 correlation r, merging L of them leaves out about 2r / (1 - r^2) / L of the variance of a mean.
func mergeByMemory(stored division, terms []Term) (merged division, lengthened, tooShort bool) {
	const leftOut = 0.2 // the largest share of the variance that the blocks may miss
	first := terms[0].Sample[0].Whole()
	entries := len(first.Blocks.Sums)
	blocks := max(2, entries/max(1, first.Subdivision))
	if r := memory(stored, terms); r > 0 {
		allowed := int(float64(entries) * leftOut * (1 - r*r) / (2 * r))
		lengthened, tooShort = allowed < blocks, allowed < 2
		blocks = max(2, min(blocks, allowed))
	}
	merged = division{tally: stored.tally, parts: make([][]int, blocks)}
	for _, part := range stored.parts {
		block := part[0] * blocks / entries
		merged.parts[block] = append(merged.parts[block], part...)
	}
	merged.parts = slices.DeleteFunc(merged.parts, func(part []int) bool { return part == nil })
	if len(merged.parts) < 2 { // gaps leave all the items in one block
		return stored, lengthened, true
	}
	return merged, lengthened, tooShort
}

// memory estimates the correlation of a contrast between neighbouring stored blocks, by von Neumann's ratio with its
// bias removed. It is 0 unless it exceeds two standard errors, so that chance seldom costs a comparison its power.
func memory(stored division, terms []Term) float64 {
	departures, _ := weightedMean(terms, func(to []float64, r Reading) []float64 {
		blocks := r.Whole().Blocks
		sum, count := blocks.total(stored.parts...)
		for _, part := range stored.parts {
			departure := 0.0
			if partSum, partCount := blocks.total(part); partCount > 0 {
				departure = partSum/partCount - sum/count
			}
			to = append(to, departure)
		}
		return to
	})
	n, steps := float64(len(departures)), 0.0
	for i := 1; i < len(departures); i++ {
		steps += (departures[i] - departures[i-1]) * (departures[i] - departures[i-1])
	}
	if r := 1 - steps/sumOfSquares(departures)/2; r > 2/math.Sqrt(n) { // false for 0/0
		return min(1, r+2*r/n)
	}
	return 0
}

package eval

import (
	"math"

	"github.com/covlab/covlab/result"
)

// calendar cuts the steps [from, to) into blocks long enough to be nearly independent.
type calendar struct{ from, steps, count int }

// newCalendar is for items that each start at one of the steps and span a window of them.
func newCalendar(from, to, window int) calendar {
	return calendar{from, to - from, result.BlockCount(to-from, window)}
}

func (c calendar) block(step int) int { return (step - c.from) * c.count / c.steps }

func newTally(parts int) result.Tally {
	return result.Tally{Sums: make([]float64, parts), Counts: make([]int, parts)}
}

func addTo(t result.Tally, part int, value float64) {
	t.Sums[part] += value
	t.Counts[part]++
}

// meanOf returns the mean of a tally's items and their number. The mean of none is NaN.
func meanOf(t result.Tally) (mean float64, count int) {
	for part, sum := range t.Sums {
		mean, count = mean+sum, count+t.Counts[part]
	}
	return mean / float64(count), count
}

// blockError is the standard error of a tally's mean, with its parts as the independent units.
// It is 0 when fewer than two parts hold anything.
func blockError(t result.Tally) float64 {
	mean, count := meanOf(t)
	var squares, parts float64
	for part, sum := range t.Sums {
		if t.Counts[part] > 0 {
			excess := math.FMA(-mean, float64(t.Counts[part]), sum)
			squares, parts = math.FMA(excess, excess, squares), parts+1
		}
	}
	if parts < 2 {
		return 0
	}
	return math.Sqrt(squares*parts/(parts-1)) / float64(count)
}

package result

import "math"

// Calendar cuts a period into blocks long enough to be nearly independent.
type Calendar struct {
	Blocks      int
	from, steps int
}

// NewCalendar is for items that each start at one of the steps [from, to) and span a window of them.
func NewCalendar(from, to, window int) Calendar {
	return Calendar{BlockCount(to-from, window), from, to - from}
}

// Block returns that of a step.
func (c Calendar) Block(step int) int { return (step - c.from) * c.Blocks / c.steps }

// NewTally returns an empty one.
func NewTally(parts int) Tally {
	return Tally{Sums: make([]float64, parts), Counts: make([]int, parts)}
}

// Add puts an item in a part.
func (t Tally) Add(part int, value float64) {
	t.Sums[part] += value
	t.Counts[part]++
}

// Mean returns the mean of the items and their number. The mean of none is NaN.
func (t Tally) Mean() (mean float64, count int) {
	for part, sum := range t.Sums {
		mean, count = mean+sum, count+t.Counts[part]
	}
	return mean / float64(count), count
}

// StandardError is that of the mean, with the parts as the independent units. It is 0 when fewer than two parts hold anything.
func (t Tally) StandardError() float64 {
	mean, count := t.Mean()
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

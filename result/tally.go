package result

import "math"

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

// Merged returns the tally with every n neighbouring entries added up.
func (t Tally) Merged(n int) Tally {
	n = max(1, n)
	merged := NewTally((len(t.Sums) + n - 1) / n)
	for i, sum := range t.Sums {
		merged.Sums[i/n] += sum
		merged.Counts[i/n] += t.Counts[i]
	}
	return merged
}

// total adds up the entries in some parts.
func (t Tally) total(parts ...[]int) (sum, count float64) {
	for _, part := range parts {
		for _, entry := range part {
			sum, count = sum+t.Sums[entry], count+float64(t.Counts[entry])
		}
	}
	return sum, count
}

// Package moments keeps running means and variances.
package moments

import "math"

// Running holds the moments of the values added so far, by Welford's updates. The zero value is ready.
type Running struct {
	Count, Mean float64
	Squares     float64 // about the mean
}

// Of returns the moments of a list.
func Of(values []float64) (m Running) {
	for _, x := range values {
		m.Add(x)
	}
	return m
}

// Add takes in one value.
func (m *Running) Add(x float64) {
	before := x - m.Mean
	m.Count++
	m.Mean += before / m.Count
	m.Squares = math.FMA(before, x-m.Mean, m.Squares)
}

// Variance has the divisor n.
func (m Running) Variance() float64 { return m.Squares / m.Count }

// SD is the root of Variance.
func (m Running) SD() float64 { return math.Sqrt(m.Variance()) }

// Package work estimates what a computation will take, and measures how far it has come.
// Estimates schedule work and inform the user. They never change a result.
package work

// Cost is an estimate of a computation on one core.
type Cost struct {
	Seconds float64
	Bytes   float64 // the most that it holds at once, beside its inputs
}

// Times returns the cost of doing the same n times, one after another.
func (c Cost) Times(n int) Cost { return Cost{c.Seconds * float64(n), c.Bytes} }

// Then returns the cost of c followed by next.
func (c Cost) Then(next Cost) Cost { return Cost{c.Seconds + next.Seconds, max(c.Bytes, next.Bytes)} }

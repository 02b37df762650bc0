package program

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Blind is a rolling forecast again, with the values changed that come too late for any target to see.
type Blind struct {
	Task
	Last  int     // the targets at the last step, which end the list
	Range float64 // of the values, to tell rounding from a move
}

// CheckBlind runs a program on the changed form of a task that it has answered. It is an error if the predictions move
// far more than they do in a plain repeat, every time. A program that is honest and repeatable is started just once.
func (s *Spec) CheckBlind(ctx context.Context, dir string, task Task, answer Answer, blind Blind) error {
	// The worst case is an honest program whose noise is one unseeded normal draw. It fails a few times in 10,000.
	const rounding, margin, rounds = 1e-9, 3, 4
	// The last step is judged alone too, or else its move could drown in the noise of all the others.
	parts := []int{blind.Last, task.Targets}
	moved, noise := []float64{math.Inf(1), math.Inf(1)}, make([]float64, len(parts))
	suspect := func() int {
		return slices.IndexFunc([]int{0, 1}, func(k int) bool { return moved[k] > rounding*blind.Range+margin*noise[k] })
	}
	for range rounds {
		changed, err := s.Run(ctx, dir, blind.Task)
		if err != nil {
			return err
		}
		for k, last := range parts {
			moved[k] = min(moved[k], answer.distance(changed, last))
		}
		if suspect() < 0 {
			return nil
		}
		repeat, err := s.Run(ctx, dir, task)
		if err != nil {
			return err
		}
		for k, last := range parts {
			noise[k] = max(noise[k], answer.distance(repeat, last))
		}
		if suspect() < 0 {
			return nil
		}
	}
	k := suspect()
	return fmt.Errorf("the program peeks: changing the last values of context.csv, which no target may see, moved its predictions by %.3g, "+
		"and a plain repeat by %.3g; a target may use no row after its to_step", moved[k], noise[k])
}

// distance is the root mean square difference of the last so many predictions, in mean and sd together.
func (a Answer) distance(b Answer, last int) float64 {
	from := len(a.Mean) - last
	apart := floats.Distance(a.Mean[from:], b.Mean[from:], 2)
	if a.SD != nil && b.SD != nil {
		apart = math.Hypot(apart, floats.Distance(a.SD[from:], b.SD[from:], 2))
	}
	return apart / math.Sqrt(float64(last))
}

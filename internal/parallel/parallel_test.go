package parallel

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func each(body func(i int) error) func() func(int) error {
	return func() func(int) error { return body }
}

func TestNestedLoopsVisitAllWithinTheBudget(t *testing.T) {
	ctx := WithJobs(t.Context(), 3)
	var visits [20][50]int
	var busy atomic.Int32
	err := For(ctx, len(visits), each(func(i int) error {
		return For(ctx, len(visits[i]), each(func(j int) error {
			defer busy.Add(-1)
			if busy.Add(1) > 3 {
				return errors.New("more than 3 at once")
			}
			runtime.Gosched()
			visits[i][j]++
			return nil
		}))
	}))
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range visits {
		for j, n := range row {
			if n != 1 {
				t.Fatalf("(%d, %d) was visited %d times", i, j, n)
			}
		}
	}
	// The whole budget is free again, or these three could not meet.
	var meeting sync.WaitGroup
	meeting.Add(3)
	if err := For(ctx, 3, each(func(int) error { meeting.Done(); meeting.Wait(); return nil })); err != nil {
		t.Fatal(err)
	}
}

func TestStops(t *testing.T) {
	if err := For(t.Context(), 100, each(func(int) error { panic("boom") })); err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("panic: got %v", err)
	}
	ctx, cancel := context.WithCancel(WithJobs(t.Context(), 1))
	calls := 0
	if err := For(ctx, 100, each(func(int) error { calls++; cancel(); return nil })); !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("cancel: got %v after %d calls", err, calls)
	}
}

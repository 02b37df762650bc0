// Package parallel shares budgets of goroutines and of memory among nested loops, so that
// many small runs and one large run both keep every core busy.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

type budgetKey struct{}

// WithJobs limits all loops under the context to n goroutines between them.
func WithJobs(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, budgetKey{}, newCores(n))
}

// cores is a budget of goroutines.
type cores struct {
	*semaphore.Weighted
	total int
}

// newCores returns a budget of n goroutines, of which the caller is one.
func newCores(n int) cores {
	c := cores{semaphore.NewWeighted(int64(n)), n}
	c.TryAcquire(1)
	return c
}

func coresOf(ctx context.Context) cores {
	if c, ok := ctx.Value(budgetKey{}).(cores); ok {
		return c
	}
	return everyCore
}

// OnCores calls do, from an item of Schedule, when n cores are free for it, or all if there are fewer.
func OnCores(ctx context.Context, n int, do func(cores int)) {
	c := coresOf(ctx)
	n = min(n, c.total)
	if wanted := int64(n); wanted > 1 {
		// Waiting with one core in hand could deadlock. The wait outlasts the context, since the caller needs its core back.
		c.Release(1)
		_ = c.Acquire(context.WithoutCancel(ctx), wanted)
		defer c.Release(wanted - 1)
	}
	do(n)
}

// everyCore is the budget of loops whose context sets none.
var everyCore = newCores(runtime.GOMAXPROCS(0))

// For calls a body for each i below n, in no fixed order, until one fails or the
// context ends. Each goroutine gets its own body from newBody, which is the place
// to make scratch space. Bodies fill indexed slots; the caller sums them in order.
// A panic in a body comes back as an error.
func For(ctx context.Context, n int, newBody func() func(i int) error) error {
	return run(ctx, n, share{}, newBody)
}

func run(ctx context.Context, n int, each share, newBody func() func(i int) error) error {
	l := loop{n: int64(n), newBody: newBody, spare: coresOf(ctx), each: each}
	err := l.work(ctx)
	if l.recruited.Load() {
		// Lend this goroutine's place while it only waits.
		l.leave()
		if other := l.helpers.Wait(); err == nil {
			err = other
		}
	}
	return err
}

type loop struct {
	n         int64
	newBody   func() func(int) error
	spare     cores
	each      share // of memory, for each goroutine
	next      atomic.Int64
	borrowed  atomic.Int64
	recruited atomic.Bool
	helpers   errgroup.Group
}

// leave gives a place back, except for the last goroutine out: that place is the caller's.
func (l *loop) leave() {
	if l.borrowed.Add(-1) >= 0 {
		l.each.giveBack()
		l.spare.Release(1)
	}
}

// findPlace takes a core and memory for one more goroutine, if both are free.
func (l *loop) findPlace() bool {
	if !l.spare.TryAcquire(1) {
		return false
	}
	if !l.each.tryToTake() {
		l.spare.Release(1)
		return false
	}
	return true
}

func (l *loop) work(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
		if err != nil {
			l.next.Store(l.n)
		}
	}()
	var body func(int) error
	for i := l.next.Add(1) - 1; i < l.n; i = l.next.Add(1) - 1 {
		if err := ctx.Err(); err != nil {
			return err
		}
		if i+1 < l.n && l.findPlace() {
			l.borrowed.Add(1)
			l.recruited.Store(true)
			l.helpers.Go(func() error {
				defer l.leave()
				return l.work(ctx)
			})
		}
		if body == nil {
			body = l.newBody()
		}
		if err := body(int(i)); err != nil {
			return err
		}
	}
	return nil
}

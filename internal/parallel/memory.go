package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// memory is a budget of bytes. The zero value has no limit.
type memory struct {
	free  *semaphore.Weighted
	total int64
}

type memoryKey struct{}

// WithMemory limits the bytes that the items of Schedule and ForLarge under the context hold between them.
// An item that needs more than all of them runs alone.
func WithMemory(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, memoryKey{}, memory{semaphore.NewWeighted(bytes), bytes})
}

// share is one item's part of a memory budget.
type share struct {
	memory
	bytes int64
}

func shareOf(ctx context.Context, bytes int64) share {
	m, _ := ctx.Value(memoryKey{}).(memory)
	return share{m, min(bytes, m.total)}
}

func (s share) take(ctx context.Context) error {
	if s.bytes == 0 {
		return nil
	}
	return s.free.Acquire(ctx, s.bytes)
}

func (s share) tryToTake() bool { return s.bytes == 0 || s.free.TryAcquire(s.bytes) }

func (s share) giveBack() {
	if s.bytes > 0 {
		s.free.Release(s.bytes)
	}
}

// collect frees what a large item has left behind, before the next one takes its place.
func (s share) collect() {
	const large = 64 << 20
	if s.bytes >= large {
		runtime.GC()
	}
}

// ForLarge is For, for items that each hold so many bytes. The caller has reserved the bytes of one item;
// others run beside it only while the memory budget has room.
func ForLarge(ctx context.Context, n int, bytes int64, body func(i int) error) error {
	each := shareOf(ctx, bytes)
	return run(ctx, n, each, func() func(int) error {
		return func(i int) error {
			defer each.collect()
			return body(i)
		}
	})
}

// Schedule starts the items below n in order, each when a core and its bytes are free, until one fails or the context ends.
// Loops within the items use the cores that are left idle. The context must be fresh from WithJobs.
func Schedule(ctx context.Context, n int, bytes func(i int) int64, body func(i int) error) error {
	spare := coresOf(ctx)
	spare.Release(1) // this goroutine only waits
	items, failing := errgroup.WithContext(ctx)
	for i := range n {
		own := shareOf(ctx, bytes(i))
		if own.take(failing) != nil || spare.Acquire(failing, 1) != nil {
			break
		}
		items.Go(func() error {
			err := For(ctx, 1, func() func(int) error { return func(int) error { return body(i) } })
			own.collect()
			own.giveBack()
			spare.Release(1)
			return err
		})
	}
	if err := items.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

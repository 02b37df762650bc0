package parallel

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// gauge records the most that was held at once.
type gauge struct {
	mutex     sync.Mutex
	now, most int64
}

func (g *gauge) hold(amount int64) {
	g.add(amount)
	time.Sleep(time.Second)
	g.add(-amount)
}

func (g *gauge) add(amount int64) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.now += amount
	g.most = max(g.most, g.now)
}

func TestScheduleFillsTheTighterBudgetAndNoMore(t *testing.T) {
	for _, c := range []struct{ jobs, each, want int64 }{{8, 30, 90}, {2, 30, 60}, {8, 500, 500}} {
		synctest.Test(t, func(t *testing.T) {
			var g gauge
			ctx := WithMemory(WithJobs(t.Context(), int(c.jobs)), 100)
			err := Schedule(ctx, 20, func(int) int64 { return c.each }, func(int) error {
				g.hold(c.each)
				return nil
			})
			if err != nil || g.most != c.want {
				t.Errorf("%+v: held %d at once, with the error %v", c, g.most, err)
			}
		})
	}
}

func TestLoopsWithinAnItemTakeOnlyWhatIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var large, small gauge
		ctx := WithMemory(WithJobs(t.Context(), 8), 100)
		err := Schedule(ctx, 1, func(int) int64 { return 30 }, func(int) error {
			return errors.Join(ForLarge(ctx, 20, 30, func(int) error {
				large.hold(30)
				return nil
			}), For(ctx, 20, func() func(int) error {
				return func(int) error {
					small.hold(1)
					return nil
				}
			}))
		})
		if err != nil || large.most != 90 || small.most != 8 {
			t.Errorf("held %d bytes and %d cores at once, with the error %v", large.most, small.most, err)
		}
	})
}

func TestScheduleStopsAtAFailure(t *testing.T) {
	started := 0
	err := Schedule(WithJobs(t.Context(), 1), 100000, func(int) int64 { return 0 }, func(int) error {
		started++
		panic("broken")
	})
	if err == nil || started == 100000 {
		t.Errorf("started %d items, with the error %v", started, err)
	}
}

func TestItemsOnSeveralCoresShareThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gauge
		ctx := WithJobs(t.Context(), 7)
		err := Schedule(ctx, 20, func(int) int64 { return 0 }, func(int) error {
			OnCores(ctx, 3, func(cores int) { g.hold(int64(cores)) })
			return nil
		})
		if err != nil || g.most != 6 {
			t.Errorf("held %d cores at once, with the error %v", g.most, err)
		}
	})
}

package work

import (
	"context"
	"sync"
)

// Meter counts the estimated seconds of work that one step has done, and passes them on to the step that it is part of.
// Many goroutines may use it at once. A nil Meter counts nothing.
type Meter struct {
	whole    *Meter
	estimate float64

	mutex        sync.Mutex
	done, passed float64
}

type meterKey struct{}

// MeterOf returns the meter of the innermost step that the context belongs to, or nil.
func MeterOf(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Begin starts a step that is estimated to take so many seconds.
func Begin(ctx context.Context, seconds float64) (context.Context, *Meter) {
	m := &Meter{whole: MeterOf(ctx), estimate: seconds}
	return context.WithValue(ctx, meterKey{}, m), m
}

// Add counts work that was estimated to take so many seconds.
// A step that outruns its estimate keeps moving towards it, and reaches it only at End.
func (m *Meter) Add(seconds float64) {
	const knee, finest = 0.8, 1e-4
	if m == nil || m.estimate <= 0 {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done += seconds
	share := m.done / m.estimate
	if share > knee {
		share = 1 - (1-knee)*(1-knee)/(share+1-2*knee)
	}
	if more := share*m.estimate - m.passed; more > finest*m.estimate {
		m.passed += more
		m.whole.Add(more)
	}
}

// AddShare counts a share of the step's work.
func (m *Meter) AddShare(share float64) {
	if m != nil {
		m.Add(share * m.estimate)
	}
}

// End counts the rest of the step as done.
func (m *Meter) End() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.whole.Add(m.estimate - m.passed)
	m.done, m.passed = m.estimate, m.estimate
}

// Share returns the share of the estimate that has been counted, from 0 to 1.
func (m *Meter) Share() float64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.done >= m.estimate {
		return 1
	}
	return m.done / m.estimate
}

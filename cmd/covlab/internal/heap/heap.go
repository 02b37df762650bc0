// Package heap sets up the command's heap. It imports little, so that Go initialises it before the large libraries.
package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/covlab/covlab/internal/pages"
)

const readyBytes = 32 << 20

// init readies the first 32 MB of the heap, which is all that a small job needs. Collections and
// page faults there would take a fifth of its time. Large jobs are collected as usual from then on.
//
// The next collection comes when the heap is twice what survives this one. So a block survives it that
// is never touched, and takes no memory.
func init() {
	const untouched = 28 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or the blocks would start a collection of their own
	block := pages.Floats(readyBytes / 8)            // asks for huge pages, and is free again after the collection
	ballast := make([]byte, untouched)
	runtime.KeepAlive(block) // until the ballast has a place of its own
	runtime.GC()
	runtime.KeepAlive(ballast)
}

// Expect makes a large sweep collect sooner while its live data would fit in the ready heap, but not twice over.
// Other jobs are left alone: their few large matrices would only be collected more often.
func Expect(runs int) {
	const manyRuns, goal, leastPercent = 2000, readyBytes * 7 / 8, 40
	if runs < manyRuns {
		return
	}
	var pace func(usual int)
	pace = func(usual int) {
		sample, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, usual
		metrics.Read(sample)
		if live := int(sample[0].Value.Uint64()); goal/2 < live && live < readyBytes {
			percent = min(usual, max(leastPercent, goal/(live/100)-100))
		}
		debug.SetGCPercent(percent)
		runtime.AddCleanup(new([64]byte), pace, usual) // after the next collection
	}
	pace(debug.SetGCPercent(100))
}

package main

import (
	"runtime"
	"runtime/debug"

	"github.com/covlab/covlab/internal/linalg"
)

// startHeap readies the first 32 MB of the heap, which is all that a small job needs. Collections and
// page faults there would take a fifth of its time. Large jobs are collected as usual from then on.
func startHeap() {
	const floats, percent = 4 << 20, 800 // the first collection comes at 4 MB times percent/100
	new(linalg.Scratch).Floats(floats)   // asks for huge pages, and is free again after the collection
	runtime.GC()
	usual := debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

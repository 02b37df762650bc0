package main

import (
	"runtime"

	"github.com/covlab/covlab/internal/linalg"
)

// startHeap readies the first 32 MB of the heap, which is all that a small job needs. Collections and
// page faults there would take a fifth of its time. Large jobs are collected as usual from then on.
//
// The next collection comes when the heap is twice what survives this one. So a block survives it that
// is never touched, and takes no memory.
func startHeap() {
	const ready, untouched = 32 << 20, 28 << 20
	block := new(linalg.Scratch).Floats(ready / 8) // asks for huge pages, and is free again after the collection
	ballast := make([]byte, untouched)
	runtime.KeepAlive(block) // until the ballast has a place of its own
	runtime.GC()
	runtime.KeepAlive(ballast)
}

package pages

import (
	"syscall"
	"unsafe"
)

// preferHuge is only advice, so a refusal does not matter.
func preferHuge(x []float64) {
	_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), 8*len(x)), syscall.MADV_HUGEPAGE)
}

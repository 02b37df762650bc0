package linalg

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a large matrix most of its page faults. It is only advice, so a refusal does not matter.
func preferHugePages(x []float64) {
	const least = 1 << 21
	if len(x) >= least {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), 8*len(x)), unix.MADV_HUGEPAGE)
	}
}

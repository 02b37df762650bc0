// Package portable writes numbers in a form that is the same on every machine.
package portable

import (
	"encoding/binary"
	"hash"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Hash adds the little-endian bytes of some lists of numbers to a hash, which takes any bytes.
func Hash[T int32 | float64](sum hash.Hash, lists ...[]T) {
	for _, x := range lists {
		if cpu.IsBigEndian {
			_ = binary.Write(sum, binary.LittleEndian, x)
		} else {
			sum.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(x[0]))))
		}
	}
}

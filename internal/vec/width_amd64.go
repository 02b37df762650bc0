//go:build !purego

package vec

import "golang.org/x/sys/cpu"

//go:generate go run -C generate . -pkg vec -out ../vector_amd64.s -stubs ../vector_amd64.go

// width is how many numbers the assembly takes at once, or 0 where the Go code runs instead.
var width = widest()

func widest() int {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return 0
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2:
		return 8
	}
	return 4
}

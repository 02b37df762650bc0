//go:build !purego

package vec

// width is how many numbers the assembly takes at once, or 0 where the Go code runs instead.
var width = widest()

// widest is that of a pair of NEON registers, which every arm64 CPU has.
func widest() int { return 4 }

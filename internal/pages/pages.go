// Package pages allocates large blocks of memory.
package pages

// Floats returns n zeros. A large block asks for huge pages, which spares it most of its page faults.
func Floats(n int) []float64 {
	const large = 1 << 21
	x := make([]float64, n)
	if n >= large {
		preferHuge(x)
	}
	return x
}

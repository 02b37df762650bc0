package vec

import "runtime"

// Slowness is about how many times longer the arithmetic takes on this CPU than with the widest vectors.
func Slowness() float64 {
	const portable = 6
	switch {
	case width == 0:
		return portable
	case runtime.GOARCH == "arm64":
		return 0.35 * portable // NEON's share of the scalar cycles, as the command cycles models it
	case width == 4:
		return 1.3
	}
	return 1
}

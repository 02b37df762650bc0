package vec

// Slowness is about how many times longer the arithmetic takes on this CPU than with the widest vectors.
func Slowness() float64 {
	switch width {
	case 0:
		return 6
	case 4:
		return 1.3
	}
	return 1
}

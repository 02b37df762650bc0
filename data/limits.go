package data

// The limits on what is read.
const (
	mostBytes    = 2_000_000_000
	mostColumns  = 100_000
	mostValues   = 50_000_000
	mostStations = 2_000_000
	mostSteps    = 20_000_000
	mostInputs   = 100
	largest      = 1e100 // number: its square, summed, stays finite
)

package table

// The limits on what is read.
const (
	maxBytes      = 2_000_000_000
	maxLineBytes  = 16_000_000
	maxColumns    = 100_000
	maxValues     = 50_000_000
	maxStations   = 2_000_000
	maxSteps      = 20_000_000
	maxCovariates = 100
	maxLevels     = 100 // categories of a covariate
	maxInputs     = 1000
)

// MaxNumber bounds the size of a number, so that sums of squares stay finite.
const MaxNumber = 1e100

// MaxSplits bounds the number of given folds.
const MaxSplits = 1000

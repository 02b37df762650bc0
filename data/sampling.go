package data

// Sampling is an experiment's [sampling] table.
type Sampling struct {
	Window  int    `toml:"window" min:"1" max:"1000000" help:"time steps that a subsample is drawn from"`
	Starts  int    `toml:"starts" min:"0" help:"windows start in the period's first so many steps; 0 for all"`
	Points  [2]int `toml:"points" min:"1" max:"5000" help:"range of the input count, and of the output count"`
	Overlap bool   `toml:"overlap" help:"whether an output may also be an input"`
}

// DefaultSampling returns the [sampling] table of an experiment that has none.
func DefaultSampling() Sampling { return Sampling{Window: 30, Points: [2]int{2, 51}} }

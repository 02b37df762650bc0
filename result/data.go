package result

// Data describes a data set after preparation.
type Data struct {
	Digest      string `json:"digest"`                 // of the prepared values and their split
	TableDigest string `json:"table_digest,omitempty"` // of the values, times and positions as read, which no rounding in preparation can move
	Source      string `json:"source"`                 // the file's base name, or the built-in name
	Credit      string `json:"credit,omitempty"`
	Value       string `json:"value"` // what was measured, with its unit when known
	Axes        []Axis `json:"axes"`
	Timed       bool   `json:"timed"` // station data: the axes are east, north and time

	Transformed  string `json:"transformed,omitempty"`  // Value after any factor, offset and transform: sqrt(rain + 1)
	Standardised bool   `json:"standardised,omitempty"` // the prepared values are z-scores

	Clock Clock `json:"clock,omitzero"` // of station data

	Unsplit     bool `json:"unsplit,omitempty"`      // nothing is held out: the test data are the training data
	RandomSplit bool `json:"random_split,omitempty"` // the test rows were drawn at random, so another seed gives others

	Facts []Fact   `json:"facts"`           // columns, extent, period, step, gaps, split, what was dropped
	Notes []string `json:"notes,omitempty"` // sentences that a reader must see

	Stations []Station `json:"stations,omitempty"`
	Coverage Series    `json:"coverage,omitzero"` // share of stations observed, over time
	Season   Series    `json:"season,omitzero"`   // the fitted season, over one cycle
	Seasonal Series    `json:"seasonal,omitzero"` // the pooled means that it was fitted to

	// Correlations are those of the training period: between pairs of stations (a sample
	// of them when there are many) at time lags 0 and +1, and by time lag at one station.
	Pairs           []Pair `json:"pairs,omitempty"`
	Autocorrelation Series `json:"autocorrelation,omitzero"`
}

// Clock says that step k is at about First + k Step: in days from 1970 if Dated, and otherwise in the file's own numbers.
type Clock struct {
	First float64 `json:"first"`
	Step  float64 `json:"step"`
	Dated bool    `json:"dated,omitempty"`
}

// Axis names one coordinate of a point.
type Axis struct {
	Name string `json:"name"`
	Unit string `json:"unit,omitempty"`
}

// Fact is one line of a description.
type Fact struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Station is one site of measurement.
type Station struct {
	Name     string  `json:"name"`
	East     float64 `json:"east"`
	North    float64 `json:"north"`
	Observed int     `json:"observed"`
	Misfit   float64 `json:"misfit"` // mean of its correlations less those usual at the same distances
	Outlier  bool    `json:"outlier,omitempty"`
}

// Series is a curve with the label of its horizontal axis.
type Series struct {
	Label string    `json:"label"`
	X     []float64 `json:"x"`
	Y     []float64 `json:"y"`
}

// Pair is the correlation of station From with station To, TimeLag steps later.
type Pair struct {
	From        int     `json:"from"`
	To          int     `json:"to"`
	TimeLag     int     `json:"time_lag"`
	Correlation float64 `json:"correlation"`
}

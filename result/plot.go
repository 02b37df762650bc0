package result

// Plot holds what a figure of a prediction shows, in the data's own units: either a Band or Maps.
type Plot struct {
	Value string // what was measured
	Band  *Band
	Maps  *Maps
}

// Band is a prediction along one axis: its mean, its central 95% interval, and the data.
type Band struct {
	Axis         Axis
	X, Mean      []float64   // X ascends
	Low, High    []float64   // nil when the model gives no spread
	Latent       bool        // the interval leaves out the noise
	Samples      [][]float64 // curves over X
	DataX, DataY []float64
}

// Maps is a prediction at points on two axes, with the sites of the data.
type Maps struct {
	Axes         [2]Axis
	Time         string    // empty in plain regression
	X, Y         []float64 // of each point
	Mean, SD     []float64 // likewise; SD is nil when the model gives none
	SiteX, SiteY []float64
}

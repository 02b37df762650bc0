// Package data reads measurements, splits and prepares them, and draws subsamples.
package data

// Set is a table after splitting and preparation: what models are fitted to and scored on.
type Set struct {
	All, Train, Test *Observations // prepared values; Test is Train when nothing is held out
	Names            []string      // of the stations; nil in plain regression
	Axes             []Axis        // of a point, time included
	Degrees          bool          // positions are degrees, used as plane coordinates
	Digest           string        // covers all that a fit or a score can see
}

// Axis names one coordinate of a point.
type Axis struct {
	Name string // east, north, time, or the name of an input
	Unit string // km, degrees, days, 6 hours; empty when unknown
}

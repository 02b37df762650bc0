// Package approx compares floating-point numbers. Every comparison is false if either side is NaN or infinite.
package approx

import (
	"math"
	"slices"
)

// Within reports whether |got - want| <= absolute + relative |want|.
func Within(got, want, absolute, relative float64) bool {
	return math.Abs(got-want) <= absolute+relative*math.Abs(want) && !math.IsInf(got-want, 0)
}

// Abs reports whether |got - want| <= tolerance.
func Abs(got, want, tolerance float64) bool { return Within(got, want, tolerance, 0) }

// Rel reports whether |got - want| <= tolerance |want|.
func Rel(got, want, tolerance float64) bool { return Within(got, want, 0, tolerance) }

// Slices reports whether two lists have one length, and each entry is within tolerance max(1, |want|).
func Slices(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(g, w float64) bool { return Abs(g, w, tolerance*max(1, math.Abs(w))) })
}

package vec

import "math"

// Lanes is the number of partial sums in every reduction: term i goes to sum i mod Lanes.
const Lanes = 8

// total adds partial sums in the one order that every path uses.
func total(s *[Lanes]float64) float64 {
	return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))
}

// Sum returns the sum of x.
func Sum(x []float64) float64 {
	if width > 0 {
		return sumVector(x)
	}
	var s [Lanes]float64
	for i, v := range x {
		s[i%Lanes] += v
	}
	return total(&s)
}

// Dot returns the sum of x y.
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	if width > 0 {
		return dotVector(x, y)
	}
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for ; len(x) >= Lanes && len(y) >= Lanes; x, y = x[Lanes:], y[Lanes:] {
		s0, s1, s2, s3 = math.FMA(x[0], y[0], s0), math.FMA(x[1], y[1], s1), math.FMA(x[2], y[2], s2), math.FMA(x[3], y[3], s3)
		s4, s5, s6, s7 = math.FMA(x[4], y[4], s4), math.FMA(x[5], y[5], s5), math.FMA(x[6], y[6], s6), math.FMA(x[7], y[7], s7)
	}
	s := [Lanes]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	for i, v := range x {
		s[i] = math.FMA(v, y[i], s[i])
	}
	if len(x) > 0 {
		s[Lanes-1] += 0 // the assembly fills the last group with zeros, which turns a sum of -0 into 0
	}
	return total(&s)
}

// inFours returns how many of n results the assembly gives, which makes four at a time.
func inFours(n int) int {
	if width == 0 {
		return 0
	}
	return n &^ 3
}

// Dots sets dst[i] to the dot product of x with row i of a.
func Dots(dst []float64, a Rows, x []float64) {
	done := inFours(len(dst))
	if done > 0 {
		dotsVector(dst[:done], a.span(done, len(x)), a.Stride, x)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = Dot(x, a.Row(i, 0, len(x)))
	}
}

// Totals sets dst[i] to the sum of lanes[i*Lanes:][:Lanes].
func Totals(dst, lanes []float64) {
	done := inFours(len(dst))
	if done > 0 {
		totalsVector(dst[:done], lanes[:done*Lanes])
	}
	for i := done; i < len(dst); i++ {
		dst[i] = total((*[Lanes]float64)(lanes[i*Lanes:]))
	}
}

// Range returns the least and greatest of some numbers, none of them NaN.
func Range(x []float64) (low, high float64) {
	if inFours(len(x)) > 0 {
		return rangeVector(x)
	}
	low, high = x[0], x[0]
	for _, v := range x {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

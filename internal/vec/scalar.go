// Package vec is arithmetic that gives the same bits on every CPU: elementary functions,
// operations on slices, and the small kernels that matrix algorithms are built from.
//
// The Go code defines each result. The assembly does the same operations in the same order.
// A destination may be one of the operands, but must not otherwise overlap them.
package vec

import "math"

const (
	// rounder, when added, rounds a small number to an integer held in the low bits of the sum.
	rounder = 0x1.8p52

	ln2High = 0x1.62e42fefa39efp-1
	ln2Low  = math.Ln2 - ln2High

	// Exp is 0 below expLow and +Inf above expHigh. Tanh is 1 above tanhHigh.
	expLow, expHigh, tanhHigh = -746, 710, 20
)

// reduce returns k and p with exp(x) = 2^k (1 + p), by Taylor's series on |r| <= log(2)/2.
func reduce(x float64) (k int64, p float64) {
	t := math.FMA(x, math.Log2E, rounder)
	whole := t - rounder
	r := math.FMA(whole, -ln2Low, math.FMA(whole, -ln2High, x))
	z := r * r
	odd, even := math.FMA(z, 1.0/6227020800, 1.0/39916800), math.FMA(z, 1.0/479001600, 1.0/3628800)
	odd, even = math.FMA(odd, z, 1.0/362880), math.FMA(even, z, 1.0/40320)
	odd, even = math.FMA(odd, z, 1.0/5040), math.FMA(even, z, 1.0/720)
	odd, even = math.FMA(odd, z, 1.0/120), math.FMA(even, z, 1.0/24)
	odd, even = math.FMA(odd, z, 1.0/6), math.FMA(even, z, 1.0/2)
	return int64(whole), math.FMA(math.FMA(odd, r, even), z, r)
}

// twoTo returns 2^k for k from -1022 to 1023.
func twoTo(k int64) float64 { return math.Float64frombits(uint64(k+1023) << 52) }

// Exp returns e^x.
func Exp(x float64) float64 {
	switch {
	case x < expLow:
		return 0
	case x > expHigh:
		return math.Inf(1)
	}
	k, p := reduce(x)
	// Two factors reach the subnormal numbers with a single rounding.
	return float64((1 + p) * twoTo(k>>1) * twoTo(k-k>>1))
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	size := min(math.Abs(x), tanhHigh)
	k, p := reduce(size + size)
	e := math.FMA(twoTo(k), p, twoTo(k)-1)
	return math.Copysign(e/(e+2), x)
}

// rootHalf is the bit pattern of sqrt(1/2).
const rootHalf = 0x3fe6a09e667f3bcd

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	var k int64
	switch {
	case !(x > 0 && x <= math.MaxFloat64):
		return math.Log(x) // infinite or NaN, so the same everywhere
	case x < 0x1p-1022:
		x, k = x*0x1p54, -54
	}
	// x = 2^k (1 + f), and log(1 + f) = 2 atanh(s).
	e := int64(math.Float64bits(x)-rootHalf) >> 52
	f := math.Float64frombits(math.Float64bits(x)-uint64(e)<<52) - 1
	s := f / (f + 2)
	z := s * s
	p := math.FMA(z, 2.0/21, 2.0/19)
	p = math.FMA(p, z, 2.0/17)
	p = math.FMA(p, z, 2.0/15)
	p = math.FMA(p, z, 2.0/13)
	p = math.FMA(p, z, 2.0/11)
	p = math.FMA(p, z, 2.0/9)
	p = math.FMA(p, z, 2.0/7)
	p = math.FMA(p, z, 2.0/5)
	p = math.FMA(p, z, 2.0/3)
	whole := float64(k + e)
	return math.FMA(whole, ln2High, math.FMA(whole, ln2Low, math.FMA(s, math.FMA(p, z, -f), f)))
}

// Pow returns x^y, with the special cases of math.Pow. Its relative error is about |y log x| roundings.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return float64(x * x)
	case x == 0 || x == 1 || y == 0 || y == 1 || y == 0.5 || !Finite(x) || !Finite(y):
		return math.Pow(x, y) // exact, or a square root
	case x < 0 && y == math.Trunc(y):
		if math.Mod(y, 2) != 0 {
			return -Pow(-x, y)
		}
		return Pow(-x, y)
	}
	return Exp(float64(y * Log(x)))
}

// Finite reports whether x is neither infinite nor NaN. It does no arithmetic, which the compiler could fuse with a caller's product.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Sin returns the sine of x. It is accurate for |x| below 2^40.
func Sin(x float64) float64 { return sine(x, 0) }

// Cos returns the cosine of x. It is accurate for |x| below 2^40.
func Cos(x float64) float64 { return sine(x, 1) }

// sine returns sin(x + quarters pi/2).
func sine(x float64, quarters int64) float64 {
	const (
		high   = 0x1.921fb54442d18p0
		middle = 0x1.1a62633145c07p-54
		low    = math.Pi/2 - high - middle
	)
	if math.Abs(x) > 0x1p40 {
		x = math.Mod(x, 2*math.Pi)
	}
	whole := math.FMA(x, 2/math.Pi, rounder) - rounder
	r := math.FMA(whole, -low, math.FMA(whole, -middle, math.FMA(whole, -high, x)))
	quarters += int64(whole)
	series, first := &sineSeries, r
	if quarters&1 != 0 {
		series, first = &cosineSeries, 1
	}
	if quarters&2 != 0 {
		first = -first
	}
	z, p := r*r, 0.0
	for _, c := range series {
		p = math.FMA(p, z, c)
	}
	return math.FMA(first, p*z, first)
}

// Taylor's series of (sin(r)/r - 1)/r^2 and (cos(r) - 1)/r^2 in r^2, highest power first.
var (
	sineSeries   = [...]float64{1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6}
	cosineSeries = [...]float64{1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800, 1.0 / 40320, -1.0 / 720, 1.0 / 24, -1.0 / 2}
)

package main

import (
	"math"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/covlab/covlab/internal/vec/generate/neon"
)

const (
	rounder = 0x1.8p52
	ln2High = 0x1.62e42fefa39efp-1
	ln2Low  = math.Ln2 - ln2High
)

// polynomial returns a function that emits Horner's rule, for coefficients from the highest power down.
func polynomial(g *target, coefficients []float64) func(p, x reg.Register) reg.Register {
	var ops []Op
	for _, c := range coefficients {
		ops = append(ops, g.constant(c))
	}
	return func(p, x reg.Register) reg.Register {
		VMOVUPD(ops[0], p)
		for _, c := range ops[1:] {
			VFMADD213PD(c, x, p)
		}
		return p
	}
}

// reduction emits vec's reduce in two parts.
type reduction struct {
	// split turns x into r, and sets the low bits of t to k.
	split  func(x, t, square reg.Register)
	series func(p, r, square reg.Register)
	round  Op
}

func newReduction(g *target) reduction {
	var taylor [2][]float64
	for n, factorial := 13, 6227020800; n >= 2; n, factorial = n-1, factorial/n {
		taylor[n%2] = append(taylor[n%2], 1/float64(factorial))
	}
	even, odd := polynomial(g, taylor[0]), polynomial(g, taylor[1])
	log2e, round, high, low := g.held(math.Log2E), g.held(rounder), g.held(-ln2High), g.held(-ln2Low)
	split := func(x, t, square reg.Register) {
		whole := square
		VMOVUPD(round, t)
		VFMADD231PD(log2e, x, t)
		VSUBPD(round, t, whole)
		VFMADD231PD(high, whole, x)
		VFMADD231PD(low, whole, x)
		VMULPD(x, x, square)
	}
	series := func(p, r, square reg.Register) {
		even(p, square)
		g.scope(func() { VFMADD231PD(odd(g.vector(), square), r, p) })
		VFMADD213PD(r, square, p)
	}
	return reduction{split, series, round}
}

func exponential(g *target) {
	reduce, low, high, one := newReduction(g), g.held(-746), g.held(710), g.constant(1)
	split := func(x reg.Register, out []reg.Register) {
		VMAXPD(x, low, out[0]) // with the operands in this order, NaN passes through
		VMINPD(out[0], high, out[0])
		reduce.split(out[0], out[1], out[2])
	}
	series := func(in, out []reg.Register) {
		reduce.series(out[0], in[0], in[2])
		VMOVAPD(in[1], out[1])
	}
	scale := func(in []reg.Register) reg.Register {
		p, t := in[0], in[1]
		VADDPD(one, p, p)
		if g.wide() {
			VSUBPD(reduce.round, t, t)
			VSCALEFPD(t, p, p)
			return p
		}
		half := g.vector()
		VPADDQ(g.bits(2*1023), t, t)
		VPSRLQ(U8(1), t, half)
		VPSUBQ(half, t, t)
		for _, exponent := range []reg.Register{half, t} {
			VPSLLQ(U8(52), exponent, exponent)
			VMULPD(exponent, p, p)
		}
		return p
	}

	// One vector's work is a long chain, so whole vectors go through a pipeline if there are enough.
	dst, x, left, short := base("dst"), base("x"), length("dst"), g.label("short")
	CMPQ(left, U8(2*g.width))
	JLT(LabelRef(short))
	g.scope(func() {
		vectors := copyOf(left)
		SHRQ(U8(bits.TrailingZeros(uint(g.width))), vectors)
		ANDQ(U8(g.width-1), left)
		g.pipeline(vectors, stage{func(_, out []reg.Register) {
			VMOVUPD(Mem{Base: x}, out[0])
			split(out[0], out)
			ADDQ(U8(8*g.width), x)
		}, 3}, stage{series, 2}, stage{func(in, _ []reg.Register) {
			VMOVUPD(scale(in), Mem{Base: dst})
			ADDQ(U8(8*g.width), dst)
		}, 0})
	})
	Label(short)
	g.apply(func(load func(string) reg.Register) reg.Register {
		reduced, summed := g.vectors(3), g.vectors(2)
		split(load("x"), reduced)
		series(reduced, summed)
		return scale(summed)
	}, map[string]reg.Register{"dst": dst, "x": x}, left)
}

func hyperbolicTangent(g *target) formula {
	reduce, high, one, two, sign, bias := newReduction(g), g.held(20), g.constant(1), g.constant(2), g.bits(1<<63), g.bits(1023)
	return func(load func(string) reg.Register) reg.Register {
		x, signs := load("x"), g.vector()
		VANDPD(sign, x, signs)
		VXORPD(signs, x, x)
		VMINPD(x, high, x)
		VADDPD(x, x, x)
		power, e, p := g.vector(), g.vector(), g.vector()
		reduce.split(x, power, e)
		reduce.series(p, x, e)
		VPADDQ(bias, power, power)
		VPSLLQ(U8(52), power, power)
		VSUBPD(one, power, e)
		VFMADD231PD(power, p, e)
		VADDPD(two, e, p)
		VDIVPD(p, e, e)
		VORPD(signs, e, e)
		return e
	}
}

func logarithm(g *target) formula {
	const rootHalf = 0x3fe6a09e667f3bcd
	var coefficients []float64
	for n := 21.0; n >= 3; n -= 2 {
		coefficients = append(coefficients, 2/n)
	}
	series := polynomial(g, coefficients)
	zero, one, two, infinity := g.constant(0), g.constant(1), g.constant(2), g.constant(math.Inf(1))
	lift, bias, high, low := g.bits(1023<<52-rootHalf), g.constant(rounder+1023), g.constant(ln2High), g.constant(ln2Low)
	tiny, round, tinyBias := g.constant(0x1p-1022), g.constant(rounder), g.constant(rounder+1023+54)
	boost, minusInfinity, nan := g.constant(0x1p54), g.constant(math.Inf(-1)), g.constant(math.NaN())
	return func(load func(string) reg.Register) reg.Register {
		x, f, whole, s, z := load("x"), g.vector(), g.vector(), g.vector(), g.vector()
		VMOVUPD(one, f)
		g.where(x, neon.Less, tiny, boost, f)
		VMULPD(x, f, f)
		VPADDQ(lift, f, whole)
		VPSRLQ(U8(52), whole, whole) // the exponent, plus 1023
		VPSLLQ(U8(52), whole, s)
		VPSUBQ(s, f, f)
		VPADDQ(one, f, f)
		VSUBPD(one, f, f)
		VMOVUPD(bias, s)
		g.where(x, neon.Less, tiny, tinyBias, s)
		VORPD(round, whole, whole)
		VSUBPD(s, whole, whole)
		VADDPD(two, f, s)
		VDIVPD(s, f, s)
		VMULPD(s, s, z)
		p := series(g.vector(), z)
		VFMSUB213PD(f, z, p)
		VFMADD213PD(f, s, p)
		VFMADD231PD(low, whole, p)
		VFMADD231PD(high, whole, p)
		g.where(x, neon.Equal, zero, minusInfinity, p)
		g.where(x, neon.Equal, infinity, infinity, p)
		g.where(x, neon.NotAtLeast, zero, nan, p)
		return p
	}
}

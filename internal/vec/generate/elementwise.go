package main

import (
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/covlab/covlab/internal/vec/generate/neon"
)

// formula emits the work on one vector, given a way to load it from each slice, and returns the result.
type formula func(load func(slice string) reg.Register) reg.Register

// mapping emits dst[i] = formula. prepare runs once, before the loop.
func mapping(name, signature string, prepare func(g *target) formula) {
	routine(name, signature, func(g *target) {
		slices := map[string]reg.Register{"dst": base("dst")}
		for _, slice := range []string{"x", "y"} {
			if strings.Contains(signature, " "+slice) {
				slices[slice] = base(slice)
			}
		}
		compute := prepare(g)
		g.sweep(length("dst"), g.width, func(i, left reg.Register) {
			masked := g.maskFirst(left, 0)
			result := compute(func(slice string) reg.Register { return g.load(at(slices[slice], i, 0), masked) })
			g.store(result, at(slices["dst"], i, 0), masked)
		})
	})
}

// instruction emits dst = op(operands), where each operand is a slice or the number a or b, and the last is overwritten.
func instruction(name, signature string, op func(...Op), operands ...string) {
	mapping(name, signature, func(g *target) formula {
		numbers := map[string]reg.Register{}
		for _, operand := range operands {
			if operand == "a" || operand == "b" {
				numbers[operand] = g.broadcast(argument(operand))
			}
		}
		return func(load func(string) reg.Register) reg.Register {
			var ops []Op
			for _, operand := range operands {
				switch {
				case operand == "result":
					ops = append(ops, g.vector())
				case numbers[operand] != nil:
					ops = append(ops, numbers[operand])
				default:
					ops = append(ops, load(operand))
				}
			}
			op(ops...)
			return ops[len(ops)-1].(reg.Register)
		}
	})
}

func elementwise() {
	const unary, binary, scalar = "(dst, x []float64)", "(dst, x, y []float64)", "(dst []float64, a float64, x []float64)"
	instruction("sqrtTo", unary, VSQRTPD, "x", "result")
	instruction("addTo", binary, VADDPD, "y", "x", "result")
	instruction("subTo", binary, VSUBPD, "y", "x", "result")
	instruction("mulTo", binary, VMULPD, "y", "x", "result")
	instruction("divTo", binary, VDIVPD, "y", "x", "result")
	instruction("mulAdd", binary, VFMADD231PD, "x", "y", "dst")
	instruction("scaleTo", scalar, VMULPD, "a", "x", "result")
	instruction("addConstTo", scalar, VADDPD, "a", "x", "result")
	instruction("axpy", scalar, VFMADD231PD, "a", "x", "dst")
	instruction("affineTo", "(dst []float64, a float64, x []float64, b float64)", VFMADD213PD, "b", "a", "x")
	instruction("fill", "(dst []float64, a float64)", func(...Op) {}, "a")
	mapping("expTo", unary, exponential)
	mapping("tanhTo", unary, hyperbolicTangent)
	mapping("logTo", unary, logarithm)
}

const (
	rounder = 0x1.8p52
	ln2High = 0x1.62e42fefa39efp-1
	ln2Low  = math.Ln2 - ln2High
)

// polynomial returns a function that emits Horner's rule, for coefficients from the highest power down.
func polynomial(g *target, coefficients []float64) func(x reg.Register) reg.Register {
	var ops []Op
	for _, c := range coefficients {
		ops = append(ops, g.constant(c))
	}
	return func(x reg.Register) reg.Register {
		p := g.vector()
		VMOVUPD(ops[0], p)
		for _, c := range ops[1:] {
			VFMADD213PD(c, x, p)
		}
		return p
	}
}

// reduction returns a function that emits vec's reduce, overwriting x. k is whole, and the low bits of t.
func reduction(g *target) func(x reg.Register) (t, whole, p reg.Register) {
	var taylor [2][]float64
	for n, factorial := 13, 6227020800; n >= 2; n, factorial = n-1, factorial/n {
		taylor[n%2] = append(taylor[n%2], 1/float64(factorial))
	}
	even, odd := polynomial(g, taylor[0]), polynomial(g, taylor[1])
	log2e, round, high, low := g.constant(math.Log2E), g.constant(rounder), g.constant(-ln2High), g.constant(-ln2Low)
	return func(x reg.Register) (t, whole, p reg.Register) {
		t, whole = g.vector(), g.vector()
		VMOVUPD(round, t)
		VFMADD231PD(log2e, x, t)
		VSUBPD(round, t, whole)
		VFMADD231PD(high, whole, x)
		VFMADD231PD(low, whole, x)
		square := g.vector()
		VMULPD(x, x, square)
		p = even(square)
		VFMADD231PD(odd(square), x, p)
		VFMADD213PD(x, square, p)
		return t, whole, p
	}
}

func exponential(g *target) formula {
	reduce, low, high, one := reduction(g), g.held(-746), g.held(710), g.constant(1)
	return func(load func(string) reg.Register) reg.Register {
		x := load("x")
		VMAXPD(x, low, x) // with the operands in this order, NaN passes through
		VMINPD(x, high, x)
		t, whole, p := reduce(x)
		VADDPD(one, p, p)
		if g.wide() {
			VSCALEFPD(whole, p, p)
			return p
		}
		VPADDQ(g.bits(2*1023), t, t)
		VPSRLQ(U8(1), t, whole)
		VPSUBQ(whole, t, t)
		for _, exponent := range []reg.Register{whole, t} {
			VPSLLQ(U8(52), exponent, exponent)
			VMULPD(exponent, p, p)
		}
		return p
	}
}

func hyperbolicTangent(g *target) formula {
	reduce, high, one, two, sign, bias := reduction(g), g.held(20), g.constant(1), g.constant(2), g.bits(1<<63), g.bits(1023)
	return func(load func(string) reg.Register) reg.Register {
		x, signs := load("x"), g.vector()
		VANDPD(sign, x, signs)
		VXORPD(signs, x, x)
		VMINPD(x, high, x)
		VADDPD(x, x, x)
		power, e, p := reduce(x)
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
		p := series(z)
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

package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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
		g.apply(prepare(g), slices, length("dst"))
	})
}

// rowMapping is mapping for matrices of so many rows and columns. Each slice has a stride named after it.
// prepare may return a function that starts each row.
func rowMapping(name, signature string, prepare func(g *target) (compute formula, startRow func())) {
	routine(name, signature, func(g *target) {
		var operands []string
		rows, steps := map[string]reg.Register{}, map[string]reg.Register{}
		for _, slice := range []string{"dst", "x", "y"} {
			if strings.Contains(signature, slice+"Stride") {
				operands, rows[slice], steps[slice] = append(operands, slice), base(slice), stride(slice+"Stride")
			}
		}
		compute, startRow := prepare(g)
		g.count(word("rows"), 1, func(reg.Register) {
			if startRow != nil {
				startRow()
			}
			g.apply(compute, rows, word("cols"))
			for _, slice := range operands {
				ADDQ(steps[slice], rows[slice])
			}
		})
	})
}

// apply stores a formula of n numbers from each of the slices in dst.
func (g *target) apply(compute formula, slices map[string]reg.Register, n reg.Register) {
	result := func(i reg.Register, masked bool) reg.Register {
		return compute(func(slice string) reg.Register { return g.load(at(slices[slice], i, 0), masked) })
	}
	short, done := g.label("short"), g.label("applied")
	if !g.wide() {
		// AVX2's masked stores are slow, so the last vector overlaps the one before. It is computed first, since dst may be an operand.
		CMPQ(n, U8(g.width))
		JLT(LabelRef(short))
		g.scope(func() {
			last, held := copyOf(n), g.vector()
			SUBQ(U8(g.width), last)
			g.scope(func() { VMOVAPD(result(last, false), held) })
			g.count(last, g.width, func(i reg.Register) { g.store(result(i, false), at(slices["dst"], i, 0), false) })
			g.store(held, at(slices["dst"], last, 0), false)
		})
		JMP(LabelRef(done))
		Label(short)
	}
	g.sweep(n, g.width, func(i, left reg.Register) {
		masked := g.maskFirst(left, 0)
		g.store(result(i, masked), at(slices["dst"], i, 0), masked)
	})
	Label(done)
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
	routine("expTo", unary, exponential)
	mapping("tanhTo", unary, hyperbolicTangent)
	mapping("logTo", unary, logarithm)
}

func rowwise() {
	const operands, size = "(dst []float64, dstStride int, x []float64, xStride int", ", rows, cols int)"
	rowMapping("mulRows", operands+", y []float64, yStride int"+size, func(*target) (formula, func()) {
		return func(load func(string) reg.Register) reg.Register {
			x := load("x")
			VMULPD(load("y"), x, x)
			return x
		}, nil
	})
	rowMapping("scaleRows", operands+", a []float64, aStep int"+size, func(g *target) (formula, func()) {
		a, step, factor := base("a"), stride("aStep"), g.vector()
		compute := func(load func(string) reg.Register) reg.Register {
			x := load("x")
			VMULPD(factor, x, x)
			return x
		}
		return compute, func() {
			VBROADCASTSD(Mem{Base: a}, factor)
			ADDQ(step, a)
		}
	})
}

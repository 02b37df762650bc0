package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func logistic() {
	const (
		add  = "(dst []float64, dstStride int, a, b []float64, stride int, c *[4]float64, rows, cols int)"
		sums = "(slopes, lanes []float64, lanesStride int, levels *[16]float64, g []float64, gStride int, a, b []float64, stride, rows, cols int)"
	)
	routine("addLogistic", add, func(g *target) { addLogistic(g, true) })
	routine("addTameLogistic", add, func(g *target) { addLogistic(g, false) })
	routine("logisticSums", sums, func(g *target) { logisticSums(g, true) })
	routine("tameLogisticSums", sums, func(g *target) { logisticSums(g, false) })
}

// denominators returns a function that emits vec's denominator into d, for the row's factor at a and a vector of the columns'.
func denominators(g *target, limited bool) (one reg.Register, emit func(d reg.Register, a Mem, b reg.Register)) {
	var huge reg.Register
	if limited {
		huge = g.held(0x1p200)
	}
	one = g.held(1)
	return one, func(d reg.Register, a Mem, b reg.Register) {
		VBROADCASTSD(a, d)
		VFMADD213PD(one, b, d)
		if limited {
			VMINPD(d, huge, d) // with the operands in this order, NaN passes through
		}
	}
}

func addLogistic(g *target, limited bool) {
	_, denominator := denominators(g, limited)
	unit, step, rows := fourRows(stride("stride")), stride("dstStride"), word("rows")
	var c [4]reg.Register
	weights := word("c")
	for h := range c {
		c[h] = g.broadcast(at(weights, nil, h))
	}
	g.count(word("cols"), g.width, func(j reg.Register) {
		dst, a, column := base("dst"), base("a"), base("b")
		LEAQ(at(column, j, 0), column)
		var b [4]reg.Register
		for h := range b {
			b[h] = g.load(unit(column, h, 0), false)
		}
		g.count(rows, 1, func(reg.Register) {
			var above, below [2]reg.Register
			for pair := range above {
				h := 2 * pair
				d0, d1, product := g.vector(), g.vector(), g.vector()
				denominator(d0, unit(a, h, 0), b[h])
				denominator(d1, unit(a, h+1, 0), b[h+1])
				VMULPD(d0, d1, product)
				VMULPD(c[h+1], d0, d0)
				VFMADD231PD(c[h], d1, d0)
				above[pair], below[pair] = d0, product
			}
			VMULPD(below[0], above[1], above[1])
			VFMADD231PD(below[1], above[0], above[1])
			VMULPD(below[0], below[1], below[0])
			VDIVPD(below[0], above[1], above[1])
			VADDPD(at(dst, j, 0), above[1], above[1])
			VMOVUPD(above[1], at(dst, j, 0))
			ADDQ(U8(8), a)
			ADDQ(step, dst)
		})
	})
}

func logisticSums(g *target, limited bool) {
	one, denominator := denominators(g, limited)
	step, gStep, lanesStep, rows := stride("stride"), stride("gStride"), stride("lanesStride"), word("rows")
	unit := func(first, step reg.Register, h int) Mem {
		return [...]Mem{{Base: first}, {Base: first, Index: step, Scale: 1}}[h]
	}
	// strip emits the work on one vector of columns. The first for each lane starts its sums.
	strip := func(j reg.Register, first bool) {
		// from returns the address of a slice's entry j, or of its lane.
		from := func(slice, index reg.Register) reg.Register {
			LEAQ(at(slice, index, 0), slice)
			return slice
		}
		lane := copyOf(j)
		ANDQ(U8(lanes-1), lane)
		a, column, weight, sums := base("a"), from(base("b"), j), from(base("g"), j), from(base("lanes"), lane)
		b := []reg.Register{g.load(unit(column, step, 0), false), g.load(unit(column, step, 1), false)}
		slopes, levels := g.zeros(2), g.zeros(2)
		divide := func(_, out []reg.Register) {
			d1, d0, r := out[0], out[1], out[2]
			denominator(d0, unit(a, step, 0), b[0])
			denominator(d1, unit(a, step, 1), b[1])
			VMULPD(d0, d1, r)
			VDIVPD(r, one, r)
			ADDQ(U8(8), a)
		}
		separate := func(in, q []reg.Register) {
			VMULPD(in[2], in[0], q[0])
			VMULPD(in[2], in[1], q[1])
		}
		add := func(q, _ []reg.Register) {
			t := g.vector()
			for h := range slopes {
				VMULPD(Mem{Base: weight}, q[h], t)
				VADDPD(t, levels[h], levels[h])
				VFNMADD231PD(t, q[h], t)
				VADDPD(t, slopes[h], slopes[h])
				if !first {
					VADDPD(unit(sums, lanesStep, h), t, t)
				}
				VMOVUPD(t, unit(sums, lanesStep, h))
			}
			ADDQ(U8(8*lanes), sums)
			ADDQ(gStep, weight)
		}
		if limited { // the limit takes a register that a third stage would need
			g.pipeline(rows, stage{divide, 3}, stage{func(in, _ []reg.Register) { separate(in, in); add(in, nil) }, 0})
		} else {
			g.pipeline(rows, slices.Concat([]stage{{divide, 3}}, g.delays(2, 3), []stage{{separate, 2}, {add, 0}})...)
		}
		slope, level := from(base("slopes"), j), from(word("levels"), lane)
		for h := range slopes {
			VMOVUPD(slopes[h], unit(slope, step, h))
			VADDPD(at(level, nil, h*lanes), levels[h], levels[h])
			VMOVUPD(levels[h], at(level, nil, h*lanes))
		}
	}
	g.count(U8(lanes), g.width, func(j reg.Register) { strip(j, true) })
	g.countFrom(lanes, word("cols"), g.width, func(j reg.Register) { strip(j, false) })
}

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func logistic() {
	routine("addLogistic", "(dst []float64, dstStride int, a, b []float64, stride int, c *[4]float64, rows, cols int)", addLogistic)
	routine("logisticSums", "(slopes, lanes []float64, lanesStride int, levels *[16]float64, g []float64, gStride int, a, b []float64, stride, rows, cols int)", logisticSums)
}

// denominators returns a function that emits vec's denominator for the row's factor at a, and a vector of the columns'.
func denominators(g *target) (one reg.Register, emit func(a Mem, b reg.Register) reg.Register) {
	one = g.held(1)
	huge := g.held(0x1p200)
	return one, func(a Mem, b reg.Register) reg.Register {
		d := g.broadcast(a)
		VFMADD213PD(one, b, d)
		VMINPD(d, huge, d) // with the operands in this order, NaN passes through
		return d
	}
}

func addLogistic(g *target) {
	_, denominator := denominators(g)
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
				d0, d1, product := denominator(unit(a, h, 0), b[h]), denominator(unit(a, h+1, 0), b[h+1]), g.vector()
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

func logisticSums(g *target) {
	one, denominator := denominators(g)
	step, gStep, lanesStep, rows := stride("stride"), stride("gStride"), stride("lanesStride"), word("rows")
	unit := func(first, step reg.Register, h int) Mem {
		return [...]Mem{{Base: first}, {Base: first, Index: step, Scale: 1}}[h]
	}
	g.count(word("cols"), g.width, func(j reg.Register) {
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
		g.overlap(rows, func() []reg.Register {
			d0, d1, r := denominator(unit(a, step, 0), b[0]), denominator(unit(a, step, 1), b[1]), g.vector()
			VMULPD(d0, d1, r)
			VDIVPD(r, one, r)
			ADDQ(U8(8), a)
			return []reg.Register{d1, d0, r}
		}, func(started []reg.Register) {
			r, x, t := started[2], g.load(Mem{Base: weight}, false), g.vector()
			for h, q := range started[:2] {
				VMULPD(r, q, q)
				VMULPD(x, q, t)
				VADDPD(t, levels[h], levels[h])
				VFNMADD231PD(t, q, t)
				VADDPD(t, slopes[h], slopes[h])
				VADDPD(unit(sums, lanesStep, h), t, t)
				VMOVUPD(t, unit(sums, lanesStep, h))
			}
			ADDQ(U8(8*lanes), sums)
			ADDQ(gStep, weight)
		})
		slope, level := from(base("slopes"), j), from(word("levels"), lane)
		for h := range slopes {
			VMOVUPD(slopes[h], unit(slope, step, h))
			VADDPD(at(level, nil, h*lanes), levels[h], levels[h])
			VMOVUPD(levels[h], at(level, nil, h*lanes))
		}
	})
}

// overlap repeats start and then finish n times, n at least 1. Each start is emitted ahead of the
// finish before it, or the wait for a division would fill the processor's queue.
func (g *target) overlap(n reg.Register, start func() []reg.Register, finish func([]reg.Register)) {
	current, left := start(), copyOf(n)
	g.while(left, U8(2), func() {
		next := start()
		finish(current)
		for i := range next {
			VMOVAPD(next[i], current[i])
		}
		DECQ(left)
	})
	finish(current)
}

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// partial is one group of partial sums, in as many vectors as it takes. They must be among the first 16 registers.
type partial []reg.VecPhysical

func (g *target) partials(n int) []partial {
	all := make([]partial, n)
	for i := range all {
		all[i] = g.zeros(g.parts())
	}
	return all
}

// spare is a register that the folds overwrite.
var spare = reg.Y15

// fold adds the upper four partial sums to the lower.
func (g *target) fold(s partial) reg.Register {
	if g.wide() {
		VEXTRACTF64X4(U8(1), s[0], spare)
		VADDPD(spare, s[0].AsY(), s[0].AsY())
	} else {
		VADDPD(s[1], s[0], s[0])
	}
	return s[0].AsY()
}

// total emits vec's total, into the low number of the register returned.
func (g *target) total(s partial) reg.Register {
	x := s[0].AsX()
	VEXTRACTF128(U8(1), g.fold(s), spare.AsX())
	VADDPD(spare.AsX(), x, x)
	VHADDPD(x, x, x)
	return x
}

// totals emits four totals at once, into one AVX2 vector.
func (g *target) totals(s []partial) reg.Register {
	var pairs [2]reg.Register
	for i := range pairs {
		a, b := g.fold(s[i]), g.fold(s[i+2])
		VPERM2F128(U8(0x31), b, a, spare)
		VPERM2F128(U8(0x20), b, a, a)
		VADDPD(spare, a, a)
		pairs[i] = a
	}
	VHADDPD(pairs[1], pairs[0], pairs[0])
	return pairs[0]
}

// eightTotals is totals for one AVX-512 vector.
func (g *target) eightTotals(s []partial) reg.Register {
	// halve adds one choice of the pairs of numbers in two vectors to another.
	other := g.vector()
	halve := func(low, high U8, a, b reg.Register) reg.Register {
		VSHUFF64X2(high, b, a, other)
		VSHUFF64X2(low, b, a, a)
		VADDPD(other, a, a)
		return a
	}
	var pairs [2]reg.Register // of the even sums, and of the odd ones
	for i := range pairs {
		pairs[i] = halve(0x88, 0xdd, halve(0x44, 0xee, s[i][0], s[i+2][0]), halve(0x44, 0xee, s[i+4][0], s[i+6][0]))
	}
	VUNPCKHPD(pairs[1], pairs[0], other)
	VUNPCKLPD(pairs[1], pairs[0], pairs[0])
	VADDPD(other, pairs[0], pairs[0])
	return pairs[0]
}

// accumulate calls add for each vector of n numbers, with the part of the partial sums that it belongs to.
func (g *target) accumulate(n reg.Register, add func(part int, load func(base reg.Register) reg.Register)) {
	g.sweep(n, lanes, func(i, left reg.Register) {
		for part := range g.parts() {
			g.scope(func() {
				masked := g.maskFirst(left, part*g.width)
				add(part, func(base reg.Register) reg.Register { return g.load(at(base, i, part*g.width), masked) })
			})
		}
	})
}

// dotProducts returns the partial sums of x times each row.
func (g *target) dotProducts(x reg.Register, rows ...reg.Register) []partial {
	sums := g.partials(len(rows))
	g.accumulate(length("x"), func(part int, load func(reg.Register) reg.Register) {
		v := load(x)
		for r, row := range rows {
			VFMADD231PD(load(row), v, sums[r][part])
		}
	})
	return sums
}

func reductions() {
	routine("sum", "(x []float64) float64", func(g *target) {
		x, s := base("x"), g.partials(1)[0]
		g.accumulate(length("x"), func(part int, load func(reg.Register) reg.Register) { VADDPD(load(x), s[part], s[part]) })
		Store(g.total(s), ReturnIndex(0))
	})
	routine("dot", "(x, y []float64) float64", func(g *target) {
		Store(g.total(g.dotProducts(base("x"), base("y"))[0]), ReturnIndex(0))
	})
	routine("dots", "(dst, a []float64, stride int, x []float64)", func(g *target) {
		dst, a, step, x := base("dst"), base("a"), stride("stride"), base("x")
		g.count(length("dst"), 4, func(i reg.Register) {
			var rows []reg.Register
			for range 4 {
				rows = append(rows, copyOf(a))
				ADDQ(step, a)
			}
			VMOVUPD(g.totals(g.dotProducts(x, rows...)), at(dst, i, 0))
		})
	})
	routine("totals", "(dst, lanes []float64)", func(g *target) {
		dst, from, left := base("dst"), base("lanes"), length("dst")
		each := func(count int, totals func(sums []partial) reg.Register) {
			g.while(left, U8(count), func() {
				sums := make([]partial, count)
				for r := range sums {
					sums[r] = g.loadStrip(from, g.parts(), false)
					ADDQ(U8(8*lanes), from)
				}
				VMOVUPD(totals(sums), Mem{Base: dst})
				ADDQ(U8(8*count), dst)
				SUBQ(U8(count), left)
			})
		}
		if g.wide() {
			each(lanes, g.eightTotals)
		}
		each(4, g.totals)
	})
	narrowRoutine("range", "(x []float64) (low, high float64)", func(g *target) {
		// The last vector overlaps those before it, so x needs at least one whole vector.
		x, last := base("x"), length("x")
		SUBQ(U8(g.width), last)
		low, high := g.load(at(x, last, 0), false), g.load(at(x, last, 0), false)
		g.count(last, g.width, func(i reg.Register) {
			VMINPD(at(x, i, 0), low, low)
			VMAXPD(at(x, i, 0), high, high)
		})
		for i, op := range []func(...Op){VMINPD, VMAXPD} {
			v := []reg.VecPhysical{low, high}[i]
			VEXTRACTF128(U8(1), v, spare.AsX())
			op(spare.AsX(), v.AsX(), v.AsX())
			VPERMILPD(U8(1), v.AsX(), spare.AsX())
			op(spare.AsX(), v.AsX(), v.AsX())
			Store(v.AsX(), ReturnIndex(i))
		}
	})
}

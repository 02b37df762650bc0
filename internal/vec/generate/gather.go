package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transpose turns a group of lanes' worth of rows, in squares of four.
func transpose() {
	narrowRoutine("transpose", "(dst []float64, dstStride int, a []float64, aStride, cols int)", func(g *target) {
		dst, dstStep, a, aStep := base("dst"), stride("dstStride"), base("a"), stride("aStride")
		to, from := fourRows(dstStep), fourRows(aStep)
		g.count(word("cols"), 4, func(j reg.Register) {
			square := GP64()
			LEAQ(at(a, j, 0), square)
			for offset := 0; offset < lanes; offset += 4 {
				for column := 0; column < 4; column += 2 {
					// Two columns of rows 0 and 2, and of rows 1 and 3.
					even, odd, out := g.vector(), g.vector(), g.vector()
					for r, v := range []reg.VecPhysical{even, odd} {
						VMOVUPD(from(square, r, column), v.AsX())
						VINSERTF128(U8(1), from(square, r+2, column), v, v)
					}
					VUNPCKLPD(odd, even, out)
					VMOVUPD(out, to(dst, column, offset))
					VUNPCKHPD(odd, even, out)
					VMOVUPD(out, to(dst, column+1, offset))
				}
				LEAQ(Mem{Base: square, Index: aStep, Scale: 4}, square)
			}
			LEAQ(Mem{Base: dst, Index: dstStep, Scale: 4}, dst)
		})
	})
}

// gather uses plain moves, since the gather instructions are slower on many CPUs.
func gather() {
	narrowRoutine("gatherStrip", "(dst []float64, stride int, src []float64, rows []int32, cols *[4]int32)", func(g *target) {
		dst, step, src, rows, cols := base("dst"), stride("stride"), base("src"), base("rows"), word("cols")
		var columns [4]reg.Register
		for j := range columns {
			columns[j] = GP64()
			MOVLQSX(Mem{Base: cols, Disp: 4 * j}, columns[j])
			LEAQ(at(src, columns[j], 0), columns[j])
		}
		g.count(length("rows"), 1, func(i reg.Register) {
			offset := GP64()
			MOVLQSX(Mem{Base: rows, Index: i, Scale: 4}, offset)
			for j, column := range columns {
				MOVQ(copyOf(at(column, offset, 0)), at(dst, nil, j))
			}
			ADDQ(step, dst)
		})
	})
}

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

// gather fills strips of four columns, of which the last may overlap the one before. A strip goes down to so many rows
// below its diagonal block. It uses plain loads, since the gather instructions are slower on many CPUs.
func gather() {
	narrowRoutine("gather", "(dst []float64, stride int, src []float64, rows, cols []int32, below int)", func(g *target) {
		step, rows := stride("stride"), base("rows")
		g.count(length("cols"), 4, func(j reg.Register) {
			last := length("cols")
			SUBQ(U8(4), last)
			first := leastOf(last, j)
			dst, cols, src := base("dst"), base("cols"), base("src")
			LEAQ(at(dst, first, 0), dst)
			var columns [4]reg.Register
			for c := range columns {
				columns[c] = GP64()
				MOVLQSX(Mem{Base: cols, Index: first, Scale: 4, Disp: 4 * c}, columns[c])
				LEAQ(at(src, columns[c], 0), columns[c])
			}
			LEAQ(Mem{Base: word("below"), Index: first, Scale: 1, Disp: 4}, first)
			g.count(leastOf(first, length("rows")), 1, func(i reg.Register) {
				offset, halves := GP64(), []reg.VecPhysical{g.vector(), g.vector()}
				MOVLQSX(Mem{Base: rows, Index: i, Scale: 4}, offset)
				for h, half := range halves {
					VMOVSD(at(columns[2*h], offset, 0), half.AsX())
					VMOVHPD(at(columns[2*h+1], offset, 0), half.AsX(), half.AsX())
				}
				VINSERTF128(U8(1), halves[1].AsX(), halves[0], halves[0])
				VMOVUPD(halves[0], Mem{Base: dst})
				ADDQ(step, dst)
			})
		})
	})
}

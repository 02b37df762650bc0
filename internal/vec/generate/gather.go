package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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

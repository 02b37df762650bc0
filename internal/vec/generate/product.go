package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func product() {
	const signature = "(c []float64, cStride int, a []float64, down, across int, b []float64, bStride, m, n, k int)"
	routine("addProduct", signature, func(g *target) { newMultiplier(g, VFMADD231PD).emit() })
	routine("subProduct", signature, func(g *target) { newMultiplier(g, VFNMADD231PD).emit() })
}

// multiplier emits a matrix product as strips of up to three vectors, cut into tiles that stay in registers.
type multiplier struct {
	*target
	fma                   func(...Op)
	down, across, bStride reg.Register
	column                reg.Register // of the strip, in bytes
	row                   func(first reg.Register, row, offset int) Mem
}

func newMultiplier(g *target, fma func(...Op)) multiplier {
	m := multiplier{target: g, fma: fma, down: stride("down"), across: stride("across"), bStride: stride("bStride"), column: GP64()}
	m.row = fourRows(m.down)
	XORQ(m.column, m.column)
	return m
}

func (m multiplier) emit() {
	m.strips(word("n"), 3, m.column, m.strip)
}

func (m multiplier) strip(vectors int, masked bool) {
	a, c, left := base("a"), base("c"), word("m")
	ADDQ(m.column, c)
	for rows := 8; rows > 0; rows /= 2 {
		if m.used+(rows+1)*vectors+1 > m.registers() {
			continue
		}
		m.while(left, U8(rows), func() {
			m.tile(a, c, rows, vectors, masked)
			LEAQ(Mem{Base: a, Index: m.down, Scale: uint8(rows)}, a)
			SUBQ(U8(rows), left)
		})
	}
}

// tile updates one tile, and moves c to the next.
func (m multiplier) tile(a, c reg.Register, rows, vectors int, masked bool) {
	var sums [][]reg.VecPhysical
	cRow, cStride := copyOf(c), stride("cStride")
	for range rows {
		sums = append(sums, m.loadStrip(cRow, vectors, masked))
		ADDQ(cStride, cRow)
	}
	quads := []reg.Register{copyOf(a)}
	if rows > 4 {
		quads = append(quads, GP64())
		LEAQ(Mem{Base: a, Index: m.down, Scale: 4}, quads[1])
	}
	b, terms, loop := base("b"), word("k"), m.label("term")
	ADDQ(m.column, b)
	Label(loop)
	factors := m.loadStrip(b, vectors, masked)
	for r := range rows {
		m.scope(func() {
			x := m.broadcast(m.row(quads[r/4], r%4, 0))
			for v, factor := range factors {
				m.fma(x, factor, sums[r][v])
			}
		})
	}
	for _, quad := range quads {
		ADDQ(m.across, quad)
	}
	ADDQ(m.bStride, b)
	DECQ(terms)
	JNE(LabelRef(loop))
	cStride = stride("cStride")
	for r := range rows {
		m.storeStrip(sums[r], c, masked)
		ADDQ(cStride, c)
	}
}

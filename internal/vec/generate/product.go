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
	column                reg.Register
	row                   func(first reg.Register, row, offset int) Mem
}

func newMultiplier(g *target, fma func(...Op)) multiplier {
	m := multiplier{target: g, fma: fma, down: stride("down"), across: stride("across"), bStride: stride("bStride"), column: GP64()}
	m.row = fourRows(m.down)
	XORQ(m.column, m.column)
	return m
}

func (m multiplier) emit() {
	left := word("n")
	for vectors := 3; vectors > 0; vectors-- {
		// AVX-512's masks cost nothing, so every strip has one. AVX2 keeps its mask for a last, narrow strip.
		least, masked := vectors*m.width, m.wide() || vectors == 1
		if masked {
			least -= m.width - 1
		}
		m.while(left, U8(least), func() {
			if masked {
				columns := GP64()
				MOVQ(U32(vectors*m.width), columns)
				CMPQ(left, columns)
				CMOVQLT(left, columns)
				m.maskFirst(columns, (vectors-1)*m.width)
			}
			m.strip(vectors, masked)
			ADDQ(U8(vectors*m.width), m.column)
			SUBQ(U8(vectors*m.width), left)
		})
	}
}

func (m multiplier) strip(vectors int, masked bool) {
	a, c, left := base("a"), base("c"), word("m")
	LEAQ(at(c, m.column, 0), c)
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
	isMasked := func(v int) bool { return masked && v == vectors-1 }
	var sums []reg.Register
	cRow, cStride := copyOf(c), stride("cStride")
	for range rows {
		for v := range vectors {
			sums = append(sums, m.load(at(cRow, nil, v*m.width), isMasked(v)))
		}
		ADDQ(cStride, cRow)
	}
	quads := []reg.Register{copyOf(a)}
	if rows > 4 {
		quads = append(quads, GP64())
		LEAQ(Mem{Base: a, Index: m.down, Scale: 4}, quads[1])
	}
	b, terms, loop := base("b"), word("k"), m.label("term")
	LEAQ(at(b, m.column, 0), b)
	Label(loop)
	var factors []reg.Register
	for v := range vectors {
		factors = append(factors, m.load(at(b, nil, v*m.width), isMasked(v)))
	}
	for r := range rows {
		m.scope(func() {
			x := m.broadcast(m.row(quads[r/4], r%4, 0))
			for v, factor := range factors {
				m.fma(x, factor, sums[r*vectors+v])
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
		for v := range vectors {
			m.store(sums[r*vectors+v], at(c, nil, v*m.width), isMasked(v))
		}
		ADDQ(cStride, c)
	}
}

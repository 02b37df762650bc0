package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func factorisations() {
	routine("substitute", "(b []float64, step int, t *[8][8]float64, rows, n int)", substitute)
	narrowRoutine("factorTile", "(t *[8][8]float64, pivots *[8]float64, a []float64, stride int)", factorTile)
	routine("eliminate", "(a []float64, stride, column, rows int, scale float64) int", eliminate)
	routine("swap", "(x, y []float64)", swap)
	routine("updateAndApply", "(a []float64, stride, first int, v, w, u, p, rest []float64)", updateAndApply)
}

// substitute has a body for each number of rows. Only a triangle's last tile has fewer than lanes, and it goes a vector at a time.
func substitute(g *target) {
	s := substitution{g, base("b"), stride("step"), word("t")}
	rows, n, done := word("rows"), word("n"), g.label("solved")
	for count, widest := lanes, 3; count > 0; count, widest = count-1, 1 {
		fewer := g.label("fewer")
		CMPQ(rows, U8(count))
		JNE(LabelRef(fewer))
		g.strips(n, widest, s.strip, func(vectors int, masked bool) {
			group := lanes // of rows, which stay in registers
			if (lanes+1)*vectors > g.registers() {
				group /= 2
			}
			next := copyOf(s.strip)
			for top := 0; top < count; top += group {
				g.scope(func() { s.solve(next, top, min(top+group, count), vectors, masked) })
			}
		})
		JMP(LabelRef(done))
		Label(fewer)
	}
	Label(done)
}

// substitution emits the work on a strip of columns, whose vectors share each entry of the tile.
type substitution struct {
	*target
	strip, step, tile reg.Register
}

// solve finishes rows [top, end), of which next addresses the first, and moves next past them.
// A finished row is subtracted from all the others at once, which keeps the queue of waiting instructions short.
func (s substitution) solve(next reg.Register, top, end, vectors int, masked bool) {
	var rows [lanes][]reg.VecPhysical
	finished, from := copyOf(s.strip), copyOf(next)
	for r := top; r < end; r++ {
		rows[r] = s.loadStrip(from, vectors, masked)
		ADDQ(s.step, from)
	}
	// apply emits op(t[p][r], row p, row r).
	apply := func(op func(...Op), p, r int) {
		s.scope(func() {
			entry := s.broadcast(at(s.tile, nil, p*lanes+r))
			for v := range vectors {
				op(entry, rows[p][v], rows[r][v])
			}
		})
	}
	for p := range end {
		s.scope(func() {
			if p < top {
				rows[p] = s.loadStrip(finished, vectors, masked)
				ADDQ(s.step, finished)
			} else {
				apply(VMULPD, p, p)
				s.storeStrip(rows[p], next, masked)
				ADDQ(s.step, next)
			}
			for r := max(top, p+1); r < end; r++ {
				apply(VFNMADD231PD, p, r)
			}
		})
	}
}

func factorTile(g *target) {
	tile, pivots, a, step := word("t"), word("pivots"), base("a"), stride("stride")
	var rows [lanes][2]reg.Register // only the halves that reach the upper triangle
	for r := range rows {
		for half := r / 4; half < 2; half++ {
			rows[r][half] = g.load(at(a, nil, 4*half), false)
		}
		ADDQ(step, a)
	}
	// Each pivot waits for the division by the one before, so it is updated first, in all the lanes of a vector of its own.
	pivot, reciprocal, x, scaled := g.vector(), g.vector(), g.vector(), g.vector()
	spread := func(r, column int, to reg.Register) { VPERMPD(U8(column%4*0x55), rows[r][column/4], to) }
	spread(0, 0, pivot)
	for p, row := range rows {
		VMOVUPD(g.constant(1), reciprocal)
		VDIVPD(pivot, reciprocal, reciprocal)
		VMOVSD(pivot.AsX(), at(pivots, nil, p))
		for half := p / 4; half < 2; half++ {
			VMOVUPD(row[half], at(tile, nil, p*lanes+4*half))
		}
		if p+1 < lanes {
			spread(p, p+1, x)
			spread(p+1, p+1, pivot)
			VMULPD(reciprocal, x, scaled)
			VFNMADD231PD(x, scaled, pivot)
		}
		for half := (p + 1) / 4; half < 2; half++ {
			VMULPD(reciprocal, row[half], scaled)
			for r := p + 1; r < 4*(half+1); r++ {
				VBROADCASTSD(at(tile, nil, p*lanes+r), x)
				VFNMADD231PD(x, scaled, rows[r][half])
			}
		}
		VSQRTPD(reciprocal, reciprocal)
		for half := p / 4; half < 2; half++ {
			VMULPD(reciprocal, row[half], x)
			VMOVUPD(x, at(tile, nil, p*lanes+4*half))
		}
		VMOVSD(reciprocal.AsX(), at(tile, nil, p*lanes+p))
	}
}

func eliminate(g *target) {
	a, step, column, scale := base("a"), stride("stride"), word("column"), g.broadcast(argument("scale"))
	// pivot is the first row, scaled after the column and zero up to it.
	kept, pivot := GP64(), make([]reg.Register, g.parts())
	LEAQ(Mem{Base: column, Disp: 1}, kept)
	for part := range pivot {
		here := at(a, nil, part*g.width)
		row, scaled := g.load(here, false), g.vector()
		VMULPD(scale, row, scaled)
		g.maskFirst(kept, part*g.width)
		g.move(row, scaled)
		VMOVUPD(scaled, here)
		g.move(g.zeros(1)[0], scaled)
		pivot[part] = scaled
	}
	// Sizes of numbers are in the order of their bits without the sign.
	best, largest := GP64(), GP64()
	XORQ(best, best)
	XORQ(largest, largest)
	ANDQ(U8(lanes-1), kept)
	g.count(word("rows"), 1, func(i reg.Register) {
		ADDQ(step, a)
		x := g.broadcast(at(a, column, 0))
		for part, p := range pivot {
			v := g.load(at(a, nil, part*g.width), false)
			VFNMADD231PD(x, p, v)
			VMOVUPD(v, at(a, nil, part*g.width))
		}
		size := copyOf(at(a, kept, 0))
		ADDQ(size, size)
		CMPQ(size, largest)
		CMOVQHI(size, largest)
		CMOVQHI(i, best)
	})
	Store(best, ReturnIndex(0))
}

func swap(g *target) {
	x, y := base("x"), base("y")
	g.sweep(length("x"), g.width, func(i, left reg.Register) {
		masked := g.maskFirst(left, 0)
		a, b := g.load(at(x, i, 0), masked), g.load(at(y, i, 0), masked)
		g.store(a, at(y, i, 0), masked)
		g.store(b, at(x, i, 0), masked)
	})
}

func updateAndApply(g *target) {
	top, last := word("first"), length("p")
	v, w, u, p := base("v"), base("w"), base("u"), base("p")
	step := stride("stride")
	row := fourRows(step)
	DECQ(last)
	g.while(last, top, func() {
		sums := g.partials(4)
		// A row's three factors stay in registers where there are enough.
		factor := func(slice reg.Register, r int) reg.Register { return g.broadcast(at(slice, top, r)) }
		if g.wide() {
			held := map[reg.Register][]reg.Register{}
			for _, slice := range []reg.Register{v, w, u} {
				for r := range sums {
					held[slice] = append(held[slice], factor(slice, r))
				}
			}
			factor = func(slice reg.Register, r int) reg.Register { return held[slice][r] }
		}
		j, a := copyOf(top), copyOf(top)
		ANDQ(I8(-lanes), j)
		IMULQ(step, a)
		ADDQ(base("a"), a)
		LEAQ(at(a, j, 0), a)
		block := func(offDiagonal bool) {
			for part := range g.parts() {
				g.scope(func() {
					offset := part * g.width
					load := func(slice reg.Register) reg.Register { return g.load(at(slice, j, offset), false) }
					vj, wj, uj, pj := load(v), load(w), load(u), load(p)
					for r, sum := range sums {
						g.scope(func() {
							x := g.load(row(a, r, offset), false)
							g.scope(func() { VFNMADD231PD(factor(v, r), wj, x) })
							g.scope(func() { VFNMADD231PD(factor(w, r), vj, x) })
							VMOVUPD(x, row(a, r, offset))
							VFMADD231PD(factor(u, r), x, pj)
							if offDiagonal {
								VFMADD231PD(uj, x, sum[part])
							}
						})
					}
					VMOVUPD(pj, at(p, j, offset))
				})
			}
			ADDQ(U8(lanes), j)
			ADDQ(U8(8*lanes), a)
		}
		block(false)
		g.while(last, j, func() { block(true) })
		VMOVUPD(g.totals(sums), at(base("rest"), top, 0))
		ADDQ(U8(4), top)
	})
}

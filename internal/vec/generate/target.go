package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/covlab/covlab/internal/vec/generate/neon"
)

// lanes is vec.Lanes.
const lanes = 8

// target hides the differences between AVX2 and AVX-512. It hands out vector registers itself,
// because avo would let an AVX2 body use those that only AVX-512 has.
type target struct {
	name   string
	width  int // numbers in a vector
	used   int
	labels int
	mask   reg.VecPhysical // AVX2's; AVX-512 uses K1
}

func (g *target) wide() bool { return g.width == lanes }

// parts returns the number of vectors in a group of lanes.
func (g *target) parts() int { return lanes / g.width }

func (g *target) registers() int { return 4 * g.width }

func (g *target) vector() reg.VecPhysical {
	if g.used == g.registers() {
		panic("out of vector registers")
	}
	spec := reg.S256
	if g.wide() {
		spec = reg.S512
	}
	g.used++
	return reg.Vector.Lookup(reg.Index(g.used-1), spec).(reg.VecPhysical)
}

func (g *target) zeros(n int) []reg.VecPhysical {
	all := make([]reg.VecPhysical, n)
	for i := range all {
		all[i] = g.vector()
		VXORPD(all[i], all[i], all[i])
	}
	return all
}

// scope takes back the registers that body asks for.
func (g *target) scope(body func()) {
	used := g.used
	body()
	g.used = used
}

func (g *target) label(name string) string {
	g.labels++
	return fmt.Sprintf("%s_%s%d", g.name, name, g.labels)
}

// while repeats body as long as a is at least b.
func (g *target) while(a, b Op, body func()) {
	loop, done := g.label("loop"), g.label("done")
	CMPQ(a, b)
	JLT(LabelRef(done))
	Label(loop)
	g.scope(body)
	CMPQ(a, b)
	JGE(LabelRef(loop))
	Label(done)
}

// count runs body with i = 0, step, ... below n.
func (g *target) count(n Op, step int, body func(i reg.Register)) { g.countFrom(0, n, step, body) }

func (g *target) countFrom(first int, n Op, step int, body func(i reg.Register)) {
	i, loop, test := GP64(), g.label("loop"), g.label("test")
	XORQ(i, i)
	if first > 0 {
		ADDQ(U8(first), i)
	}
	JMP(LabelRef(test))
	Label(loop)
	g.scope(func() { body(i) })
	ADDQ(U8(step), i)
	Label(test)
	CMPQ(i, n)
	JLT(LabelRef(loop))
}

// sweep runs body at each whole step of n numbers, and then once more for any that are left, with their number.
func (g *target) sweep(n reg.Register, step int, body func(i, left reg.Register)) {
	i, left, done := GP64(), copyOf(n), g.label("swept")
	XORQ(i, i)
	g.while(left, U8(step), func() {
		body(i, nil)
		ADDQ(U8(step), i)
		SUBQ(U8(step), left)
	})
	TESTQ(left, left)
	JEQ(LabelRef(done))
	g.scope(func() { body(i, left) })
	Label(done)
}

// maskFirst makes masked loads and stores touch the first n - skip numbers, where that is from -width to lanes.
// It does nothing when n is nil, and reports whether it set a mask.
func (g *target) maskFirst(n reg.Register, skip int) bool {
	if n == nil {
		return false
	}
	if g.wide() {
		bits := GP64()
		LEAQ(Mem{Base: n, Disp: -skip}, bits)
		ones := GP64()
		MOVQ(I32(-1), ones)
		BZHIQ(bits, ones, ones)
		KMOVW(ones.As32(), reg.K1)
		return true
	}
	table, back := GP64(), copyOf(n)
	g.mask = g.vector()
	LEAQ(NewDataAddr(NewStaticSymbol("masks"), 0), table)
	NEGQ(back)
	VMOVUPD(at(table, back, lanes+skip), g.mask)
	return true
}

// load reads a vector, with zeros outside the mask if masked.
func (g *target) load(from Mem, masked bool) reg.VecPhysical {
	v := g.vector()
	switch {
	case !masked:
		VMOVUPD(from, v)
	case g.wide():
		VMOVUPD_Z(from, reg.K1, v)
	default:
		VMASKMOVPD(from, g.mask, v)
	}
	return v
}

func (g *target) store(v reg.Register, to Mem, masked bool) {
	switch {
	case !masked:
		VMOVUPD(v, to)
	case g.wide():
		VMOVUPD(v, reg.K1, to)
	default:
		VMASKMOVPD(v, g.mask, to)
	}
}

// move copies the lanes inside the mask.
func (g *target) move(from, to reg.Register) {
	if g.wide() {
		VMOVUPD(from, reg.K1, to)
	} else {
		VBLENDVPD(g.mask, from, to, to)
	}
}

func (g *target) broadcast(from Mem) reg.VecPhysical {
	v := g.vector()
	VBROADCASTSD(from, v)
	return v
}

// where sets dst to value in the lanes where x compares so with limit.
func (g *target) where(x reg.Register, predicate U8, limit, value Op, dst reg.Register) {
	if g.wide() {
		VCMPPD(predicate, limit, x, reg.K2)
		VMOVUPD(value, reg.K2, dst)
		return
	}
	g.scope(func() {
		chosen := g.vector()
		VCMPPD(predicate, limit, x, chosen)
		VBLENDVPD(chosen, value, dst, dst)
	})
}

// constants lists the bit patterns in the table of constants, where each fills an AVX2 vector.
var constants []uint64

func constantAt(bits uint64) Mem {
	if !slices.Contains(constants, bits) {
		constants = append(constants, bits)
	}
	return NewDataAddr(NewStaticSymbol(neon.Constants), 32*slices.Index(constants, bits))
}

// bits returns a constant operand: in a register where there are plenty, and otherwise in memory.
func (g *target) bits(pattern uint64) Op {
	if g.wide() {
		return g.broadcast(constantAt(pattern))
	}
	return constantAt(pattern)
}

func (g *target) constant(x float64) Op { return g.bits(math.Float64bits(x)) }

// held returns a constant in a register.
func (g *target) held(x float64) reg.VecPhysical { return g.broadcast(constantAt(math.Float64bits(x))) }

func writeConstants() {
	GLOBL(neon.Constants, RODATA|NOPTR)
	for i := range 4 * len(constants) {
		DATA(8*i, U64(constants[i/4]))
	}
	GLOBL("masks", RODATA|NOPTR)
	for i := range lanes {
		DATA(8*i, U64(math.MaxUint64))
	}
	for i := range lanes {
		DATA(8*(lanes+i), U64(0))
	}
}

// at addresses base[i+offset], where i may be nil.
func at(base, i reg.Register, offset int) Mem {
	if i == nil {
		return Mem{Base: base, Disp: 8 * offset}
	}
	return Mem{Base: base, Index: i, Scale: 8, Disp: 8 * offset}
}

func copyOf(r Op) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// leastOf lowers a to b, if b is less, and returns a.
func leastOf(a, b reg.Register) reg.Register {
	CMPQ(b, a)
	CMOVQLT(b, a)
	return a
}

// argument returns where an argument is, so that it can be read without holding a register.
func argument(name string) Mem {
	resolved, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func word(name string) reg.Register   { return Load(Param(name), GP64()) }
func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// stride loads a count of numbers as a count of bytes.
func stride(name string) reg.Register {
	r := word(name)
	SHLQ(U8(3), r)
	return r
}

// fourRows returns a function that addresses four rows, step bytes apart, from a pointer to the first.
func fourRows(step reg.Register) func(first reg.Register, row, offset int) Mem {
	triple := GP64()
	LEAQ(Mem{Base: step, Index: step, Scale: 2}, triple)
	return func(first reg.Register, row, offset int) Mem {
		return [...]Mem{
			{Base: first},
			{Base: first, Index: step, Scale: 1},
			{Base: first, Index: step, Scale: 2},
			{Base: first, Index: triple, Scale: 1},
		}[row].Offset(8 * offset)
	}
}

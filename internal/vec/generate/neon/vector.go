package neon

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The halves of AVX2's register i are the values 2i and 2i+1. Temporaries follow.
const firstTemporary value = 32

// pair is the low and the high half of a vector.
type pair [2]value

// Predicates of VCMPPD.
const (
	Equal      = 0x00
	Less       = 0x11
	NotAtLeast = 0x19 // less, or NaN
)

// binaries has the instructions that work on each half alone, with the same operands on both sides.
var binaries = map[string]string{
	"VADDPD": "fadd", "VSUBPD": "fsub", "VMULPD": "fmul", "VDIVPD": "fdiv", "VHADDPD": "faddp",
	// These two pass on a NaN from either operand, and amd64's from only one.
	"VMINPD": "fmin", "VMAXPD": "fmax",

	"VPADDQ":    "VADD V{2}.D2, V{1}.D2, V{0}.D2",
	"VPSUBQ":    "VSUB V{2}.D2, V{1}.D2, V{0}.D2",
	"VANDPD":    "VAND V{2}.B16, V{1}.B16, V{0}.B16",
	"VORPD":     "VORR V{2}.B16, V{1}.B16, V{0}.B16",
	"VXORPD":    "VEOR V{2}.B16, V{1}.B16, V{0}.B16",
	"VUNPCKLPD": "VZIP1 V{2}.D2, V{1}.D2, V{0}.D2",
	"VUNPCKHPD": "VZIP2 V{2}.D2, V{1}.D2, V{0}.D2",
}

// vector translates an instruction on vectors, whose last operand is its destination.
func (t *translator) vector(name string, ops []operand.Op) {
	switch {
	case name == "VZEROUPPER":
	case operand.IsMem(ops[len(ops)-1]):
		t.store(name, ops)
	default:
		t.assign(ops[len(ops)-1], t.result(name, ops))
	}
}

func (t *translator) result(name string, ops []operand.Op) pair {
	in := func(i int) pair { return t.halves(ops[i], ops[len(ops)-1]) }
	immediate, _ := ops[0].(operand.U8)
	switch {
	case name == "VXORPD" && ops[0] == ops[1]:
		return both(t.zero())
	case binaries[name] != "":
		return t.each(binaries[name], in(1), in(0))
	case name == "VMOVUPD", name == "VMOVAPD":
		return in(0)
	case name == "VMOVSD": // a load, which clears the rest of the register on both sides
		return both(t.loadNumber(ops[0].(operand.Mem)))
	case name == "VMOVHPD":
		return t.each(binaries["VUNPCKLPD"], in(1), both(t.loadNumber(ops[0].(operand.Mem))))
	case name == "VSQRTPD":
		return t.each("fsqrt", in(0))
	case name == "VFMADD231PD":
		return t.update("fmla", in(2), in(1), in(0))
	case name == "VFNMADD231PD":
		return t.update("fmls", in(2), in(1), in(0))
	case name == "VFMADD213PD":
		// NEON overwrites the addend, so a constant one is loaded for each half.
		if m, ok := ops[0].(operand.Mem); ok {
			return t.update("fmla", t.loadPair(m), in(2), in(1))
		}
		return t.update("fmla", in(0), in(2), in(1))
	case name == "VFMSUB213PD":
		return t.update("fmla", t.each("fneg", in(0)), in(2), in(1))
	case name == "VPSLLQ":
		return t.each(fmt.Sprintf("VSHL $%d, V{1}.D2, V{0}.D2", immediate), in(1))
	case name == "VPSRLQ":
		return t.each(fmt.Sprintf("VUSHR $%d, V{1}.D2, V{0}.D2", immediate), in(1))
	case name == "VCMPPD" && immediate == Equal:
		return t.each("fcmeq", in(2), in(1))
	case name == "VCMPPD" && immediate == Less:
		return t.each("fcmgt", in(1), in(2))
	case name == "VCMPPD" && immediate == NotAtLeast:
		return t.each("VCMEQ V{2}.D2, V{1}.D2, V{0}.D2", t.each("fcmge", in(2), in(1)), both(t.zero()))
	case name == "VBLENDVPD": // a mask's lanes are all ones or all zeros
		return t.update("VBIT V{2}.B16, V{1}.B16, V{0}.B16", in(2), in(1), in(0))
	case name == "VMASKMOVPD":
		return t.loadMasked(ops[0].(operand.Mem), in(1))
	case name == "VBROADCASTSD":
		from := ops[0].(operand.Mem)
		if from.Symbol.Name == Constants {
			return in(0)
		}
		return both(t.compute(broadcast, t.loadNumber(from)))
	case name == "VPERMPD" && immediate%0x55 == 0:
		lane := immediate % 4
		return both(t.compute(fmt.Sprintf("VDUP V{1}.D[%d], V{0}.D2", lane%2), in(1)[lane/2]))
	case name == "VPERMILPD" && immediate == 1 && operand.IsXMM(ops[2]):
		return t.each("VEXT $8, V{1}.B16, V{1}.B16, V{0}.B16", in(1))
	case name == "VPERM2F128" && immediate&^0x33 == 0:
		from := [2]pair{in(2), in(1)}
		return pair{from[immediate>>1&1][immediate&1], from[immediate>>5][immediate>>4&1]}
	case name == "VEXTRACTF128":
		return both(in(1)[immediate])
	case name == "VINSERTF128":
		inserted := in(2)
		inserted[immediate] = t.halves(ops[1], reg.X0)[0]
		return inserted
	}
	panic("no translation of this " + name)
}

func (t *translator) store(name string, ops []operand.Op) {
	from, to := t.halves(ops[0], ops[0]), ops[len(ops)-1].(operand.Mem)
	switch {
	case name == "VMOVUPD" && operand.IsYMM(ops[0]):
		t.storePair(from, to)
	case name == "VMOVSD", name == "MOVSD":
		t.add(instruction{text: "FMOVD F{0}, " + t.scalarAddress(to, 8), operands: from[:1]})
	case name == "VMASKMOVPD":
		for half, mask := range t.halves(ops[1], ops[1]) {
			t.add(instruction{text: masked("F{0}, " + t.address(to.Offset(16*half))), operands: []value{from[half], mask}})
		}
	default:
		panic("no translation of this " + name)
	}
}

// masked returns code that moves two numbers, one or none, as the mask in operand 1 says.
// A mask covers the first lanes of a vector, so one that has the second number has the first.
func masked(operands string) string {
	return fmt.Sprintf("VMOV V{1}.D[1], %[1]s; CBZ %[1]s, 3(PC); FMOVQ %[2]s; B 4(PC); "+
		"VMOV V{1}.D[0], %[1]s; CBZ %[1]s, 2(PC); FMOVD %[2]s", maskRegister, operands)
}

func (t *translator) loadMasked(from operand.Mem, masks pair) (loaded pair) {
	for half, mask := range masks {
		loaded[half] = t.zero()
		text := masked(t.address(from.Offset(16*half)) + ", F{0}")
		t.add(instruction{text: text, operands: []value{loaded[half], mask}, results: 1, updates: true})
	}
	return loaded
}

func (t *translator) loadPair(from operand.Mem) pair {
	loaded := pair{t.temporary(), t.temporary()}
	t.add(instruction{text: "FLDPQ " + t.address(from) + ", (F{0}, F{1})", operands: loaded[:], results: 2})
	return loaded
}

func (t *translator) storePair(from pair, to operand.Mem) {
	t.add(instruction{text: storePair + t.address(to), operands: from[:]})
}

func (t *translator) loadNumber(from operand.Mem) value {
	return t.compute("FMOVD " + t.scalarAddress(from, 8) + ", F{0}")
}

func both(v value) pair { return pair{v, v} }

func lowHalf(register operand.Op) value { return 2 * value(register.(reg.Physical).PhysicalIndex()) }

// halves returns the values of an operand. One in memory is loaded, and is as wide as the register like.
// A vector whose halves are known to be equal, or that has only one, gives the same value twice.
func (t *translator) halves(op, like operand.Op) pair {
	if m, ok := op.(operand.Mem); ok {
		if m.Symbol.Name == Constants || operand.IsXMM(like) {
			return both(t.compute("FMOVQ " + t.address(m) + ", F{0}"))
		}
		return t.loadPair(m)
	}
	low := lowHalf(op)
	if t.uniform[low] || operand.IsXMM(op) {
		return both(low)
	}
	return pair{low, low + 1}
}

// assign moves values into a register. Allocation removes nearly all such moves.
func (t *translator) assign(register operand.Op, from pair) {
	low := lowHalf(register)
	high := low // what the high half is copied from
	t.uniform[low] = operand.IsYMM(register) && from[0] == from[1]
	switch {
	case operand.IsXMM(register):
		high = t.zero()
	case !t.uniform[low]:
		high = t.compute(move, from[1]) // which the low half may be about to overwrite
	}
	t.add(instruction{text: move, operands: []value{low, from[0]}, results: 1})
	t.add(instruction{text: move, operands: []value{low + 1, high}, results: 1})
}

// each computes an instruction on each half of its operands.
func (t *translator) each(text string, operands ...pair) pair {
	return byHalves(operands, func(halves []value) value { return t.compute(text, halves...) })
}

// update is each for an instruction that reads its destination, which starts as a copy of the first operand.
func (t *translator) update(text string, operands ...pair) pair {
	return byHalves(operands, func(halves []value) value {
		result := t.compute(move, halves[0])
		t.add(instruction{text: text, operands: append([]value{result}, halves[1:]...), results: 1, updates: true})
		return result
	})
}

// byHalves calls emit on the low halves, and on the high ones unless they are the same.
func byHalves(operands []pair, emit func(halves []value) value) pair {
	var low, high []value
	for _, p := range operands {
		low, high = append(low, p[0]), append(high, p[1])
	}
	if slices.Equal(low, high) {
		return both(emit(low))
	}
	return pair{emit(low), emit(high)}
}

// compute adds an instruction that writes a new value.
func (t *translator) compute(text string, operands ...value) value {
	result := t.temporary()
	t.add(instruction{text: text, operands: append([]value{result}, operands...), results: 1})
	return result
}

func (t *translator) zero() value { return t.compute("VMOVI $0, V{0}.B16") }

func (t *translator) temporary() value {
	t.values++
	return t.values - 1
}

func (t *translator) add(in instruction) {
	in.operands = slices.Clone(in.operands)
	t.code = append(t.code, in)
}

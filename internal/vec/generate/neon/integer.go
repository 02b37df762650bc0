package neon

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// R0 to R15 stand for amd64's general registers, and the translation has these for itself. That leaves alone the
// linker's R16 and R17, the R18 of macOS and Windows, the assembler's R27, and Go's R28 to R30.
const (
	maskRegister      = "R25"
	constantsRegister = "R26"
)

var addressRegisters = [...]string{"R19", "R20", "R21", "R22", "R23", "R24"}

// general returns the arm64 name of a general register or an immediate.
func general(op operand.Op) string {
	if constant, ok := op.(operand.Constant); ok {
		return constant.Asm()
	}
	r, ok := op.(reg.Physical)
	if !ok || r.Kind() != reg.KindGP || r.Size() != 8 {
		panic(op.Asm() + " is neither a 64-bit register nor an immediate")
	}
	return fmt.Sprintf("R%d", r.PhysicalIndex())
}

var (
	twoOperand = map[string]string{"ADDQ": "ADD", "SUBQ": "SUB", "ANDQ": "AND", "XORQ": "EOR", "SHLQ": "LSL", "SHRQ": "LSR", "IMULQ": "MUL"}
	conditions = []string{"EQ", "NE", "LT", "GE", "HI"} // those that the two instruction sets name alike
)

// integer translates an instruction on general registers, or a branch.
func (t *translator) integer(in *ir.Instruction) {
	ops := in.Operands
	switch name := in.Opcode; {
	case name == "MOVQ":
		t.emit("MOVD %s, %s", t.word(ops[0]), t.word(ops[1]))
	case name == "MOVLQSX":
		t.emit("MOVW %s, %s", t.scalarAddress(ops[0].(operand.Mem), 4), general(ops[1]))
	case name == "LEAQ":
		t.loadAddress(ops[0].(operand.Mem), general(ops[1]))
	case name == "XORQ" && ops[0] == ops[1]:
		t.emit("MOVD ZR, %s", general(ops[0]))
		t.flagsAgree = false
	case twoOperand[name] != "":
		t.emit("%s %s, %s", twoOperand[name], general(ops[0]), general(ops[1]))
		t.flagsAgree = false
	case name == "NEGQ":
		t.emit("NEG %[1]s, %[1]s", general(ops[0]))
		t.flagsAgree = false
	case name == "DECQ":
		t.emit("SUBS $1, %s", general(ops[0]))
		t.flagsAgree = true
	case name == "CMPQ":
		t.emit("CMP %s, %s", general(ops[1]), general(ops[0]))
		t.flagsAgree = true
	case name == "TESTQ" && ops[0] == ops[1]:
		t.emit("CMP $0, %s", general(ops[0]))
		t.flagsAgree = true
	case strings.HasPrefix(name, "CMOVQ"):
		t.emit("CSEL %s, %s, %[3]s, %[3]s", t.condition(name, "CMOVQ"), general(ops[0]), general(ops[1]))
	case name == "RET":
		t.code = append(t.code, instruction{text: "RET", stops: true})
	case in.IsBranch:
		branch, target := "B", localName(ops[0].Asm())
		if in.IsConditional {
			branch += t.condition(name, "J")
		}
		t.code = append(t.code, instruction{text: branch + " " + target, target: target, stops: !in.IsConditional})
	default:
		panic("no translation of " + name)
	}
}

// condition returns the condition that follows the prefix of an opcode.
func (t *translator) condition(opcode, prefix string) string {
	condition := strings.TrimPrefix(opcode, prefix)
	if !t.flagsAgree || !slices.Contains(conditions, condition) {
		panic("no translation of " + opcode + ", or no comparison before it")
	}
	return condition
}

// word returns a 64-bit operand of any kind.
func (t *translator) word(op operand.Op) string {
	if m, ok := op.(operand.Mem); ok {
		return t.scalarAddress(m, 8)
	}
	return general(op)
}

// indexed is base + index<<shift.
type indexed struct {
	base, index string
	shift       int
}

func indexedBy(m operand.Mem) indexed {
	return indexed{general(m.Base), general(m.Index), bits.TrailingZeros8(m.Scale)}
}

func (a indexed) offset() string {
	if a.shift == 0 {
		return a.index
	}
	return fmt.Sprintf("%s<<%d", a.index, a.shift)
}

func (t *translator) loadAddress(m operand.Mem, to string) {
	if m.Symbol.Name != "" {
		t.emit("MOVD $%s, %s", m.Asm(), to)
		return
	}
	from := general(m.Base)
	if m.Index != nil {
		t.emit("ADD %s, %s, %s", indexedBy(m).offset(), from, to)
		from = to
	}
	if m.Disp != 0 || from != to {
		t.emit("ADD $%d, %s, %s", m.Disp, from, to)
	}
}

// scalarAddress is address for one number of the given size, whose load or store can scale an index itself.
func (t *translator) scalarAddress(m operand.Mem, size uint8) string {
	if m.Index != nil && m.Disp == 0 && (m.Scale == 1 || m.Scale == size) {
		return fmt.Sprintf("(%s)(%s)", general(m.Base), indexedBy(m).offset())
	}
	return t.address(m)
}

// address returns a memory operand as a register and a displacement. A base and an index are added once, and reused.
func (t *translator) address(m operand.Mem) string {
	switch {
	case m.Symbol.Name == Constants:
		t.readsConstants = true
		return fmt.Sprintf("%d(%s)", m.Disp, constantsRegister)
	case m.Symbol.Name != "":
		return m.Asm()
	case m.Index == nil:
		return fmt.Sprintf("%d(%s)", m.Disp, general(m.Base))
	}
	sum := indexedBy(m)
	place := slices.Index(t.addresses[:], sum)
	if place < 0 {
		place, t.nextAddress = t.nextAddress, (t.nextAddress+1)%len(t.addresses)
		t.addresses[place] = sum
		t.emit("ADD %s, %s, %s", sum.offset(), sum.base, addressRegisters[place])
	}
	return fmt.Sprintf("%d(%s)", m.Disp, addressRegisters[place])
}

func (t *translator) forgetAddresses(changed string) {
	for i, sum := range t.addresses {
		if sum.base == changed || sum.index == changed {
			t.addresses[i] = indexed{}
		}
	}
}

package neon

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// A value is 128 bits that need a NEON register. After allocation, it is the register's number.
type value int

// instruction is a label, or arm64 code that runs from its start to its end.
type instruction struct {
	label string

	// text is Go assembly in which {i} stands for operand i, or a key of encodings.
	text      string
	operands  []value
	results   int  // how many of the first operands are written
	updates   bool // whether the results are read too
	byElement bool // whether only the low number of the last operand counts

	target string // the label of a branch
	stops  bool   // whether the next instruction is never reached from here
}

// The instructions that later steps know by name.
const (
	move      = "VMOV V{1}.B16, V{0}.B16"
	broadcast = "VDUP V{1}.D[0], V{0}.D2"
	storePair = "FSTPQ (F{0}, F{1}), " // an address follows
)

func (in instruction) loadsConstant() bool {
	return strings.HasPrefix(in.text, "FMOVQ ") && strings.HasSuffix(in.text, "("+constantsRegister+"), F{0}")
}

func (in instruction) written() []value { return in.operands[:in.results] }

func (in instruction) read() []value {
	if in.updates {
		return in.operands
	}
	return in.operands[in.results:]
}

// encodings has the instructions that Go's assembler lacks in some or all forms, with every register 0.
var encodings = map[string]struct{ vector, byElement uint32 }{
	"fadd":  {vector: 0x4e60d400},
	"faddp": {vector: 0x6e60d400},
	"fsub":  {vector: 0x4ee0d400},
	"fmul":  {vector: 0x6e60dc00, byElement: 0x4fc09000},
	"fmla":  {vector: 0x4e60cc00, byElement: 0x4fc01000},
	"fmls":  {vector: 0x4ee0cc00, byElement: 0x4fc05000},
	"fdiv":  {vector: 0x6e60fc00},
	"fsqrt": {vector: 0x6ee1f800},
	"fneg":  {vector: 0x6ee0f800},
	"fmin":  {vector: 0x4ee0f400},
	"fmax":  {vector: 0x4e60f400},
	"fcmeq": {vector: 0x4e60e400},
	"fcmge": {vector: 0x6e60e400},
	"fcmgt": {vector: 0x6ee0e400},
}

// assembly returns the lines of an instruction whose operands are registers.
func (in instruction) assembly() string {
	if in.label != "" {
		return "\n" + in.label + ":\n"
	}
	if _, encoded := encodings[in.text]; encoded {
		word, meaning := in.encode()
		return fmt.Sprintf("\tWORD $%#08x // %s\n", word, meaning)
	}
	text := strings.ReplaceAll(in.text, "; ", "\n\t")
	// ST1 takes only neighbouring registers and no displacement, but has twice the throughput of STP on Neoverse N1.
	if base, ok := strings.CutPrefix(text, storePair+"0"); ok && in.operands[1] == in.operands[0]+1 {
		text = "VST1 [V{0}.D2, V{1}.D2], " + base
	}
	for i, register := range in.operands {
		text = strings.ReplaceAll(text, fmt.Sprintf("{%d}", i), strconv.Itoa(int(register)))
	}
	return "\t" + text + "\n"
}

// encode returns an instruction's bits and Arm's way of writing it. It panics unless the disassembler agrees.
func (in instruction) encode() (word uint32, meaning string) {
	word = encodings[in.text].vector
	if in.byElement {
		word = encodings[in.text].byElement
	}
	var names []string
	for i, register := range in.operands {
		word |= uint32(register) << [...]int{0, 5, 16}[i]
		names = append(names, fmt.Sprintf("v%d.2d", register))
	}
	if in.byElement {
		names[2] = fmt.Sprintf("v%d.d[0]", in.operands[2])
	}
	meaning = in.text + " " + strings.Join(names, ", ")
	decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		panic(fmt.Sprintf("%#08x is not %s: %v", word, meaning, err))
	}
	if got := arm64asm.GNUSyntax(decoded); got != meaning {
		panic(fmt.Sprintf("%#08x is %s, not %s", word, got, meaning))
	}
	return word, meaning
}

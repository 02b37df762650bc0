// Package neon translates AVX2 routines, as avo has compiled them, to Go's arm64 assembly.
//
// Each half of an AVX2 vector becomes a NEON register, so the arithmetic and its order stay the same.
// The package knows only the instructions that vec uses, and panics on any other.
package neon

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/ir"
)

// Constants names the table whose every entry fills an AVX2 vector with one number.
const Constants = "constants"

// Function returns the arm64 version of a function, given the nodes of its AVX2 body.
func Function(f *ir.Function, body []ir.Node) string {
	t := translator{values: firstTemporary}
	t.startBlock()
	for len(body) > 0 {
		if taken := t.gather(body, f.Allocation); taken > 0 {
			body = body[taken:]
			continue
		}
		switch node := body[0].(type) {
		case ir.Label:
			t.code = append(t.code, instruction{label: localName(string(node))})
			t.startBlock()
		case *ir.Instruction:
			t.translate(node)
		}
		body = body[1:]
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n// %s\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", f.Stub(), f.Name, f.ArgumentBytes())
	if t.readsConstants {
		fmt.Fprintf(&text, "\tMOVD $%s<>(SB), %s\n", Constants, constantsRegister)
	}
	for _, in := range allocate(t.code) {
		text.WriteString(in.assembly())
	}
	return text.String()
}

// Data returns the assembly of a table.
func Data(table *ir.Global) string {
	var text strings.Builder
	text.WriteString("\n")
	for _, d := range table.Data {
		fmt.Fprintf(&text, "DATA %s+%d(SB)/%d, %s\n", table.Symbol, d.Offset, d.Value.Bytes(), d.Value.Asm())
	}
	fmt.Fprintf(&text, "GLOBL %s(SB), %s, $%d\n", table.Symbol, table.Attributes.Asm(), table.Size)
	return text.String()
}

func localName(label string) string { return strings.TrimPrefix(label, "avx2_") }

// translator holds the code of one function, and what is known since the last label.
type translator struct {
	code           []instruction
	values         value // how many have been named
	readsConstants bool

	uniform     map[value]bool // by low half: the vectors whose halves are equal
	addresses   [len(addressRegisters)]indexed
	nextAddress int
	flagsAgree  bool // whether arm64's condition flags mean what amd64's would
}

func (t *translator) startBlock() {
	t.uniform, t.flagsAgree = map[value]bool{}, false
	clear(t.addresses[:])
}

func (t *translator) translate(in *ir.Instruction) {
	if strings.HasPrefix(in.Opcode, "V") || in.Opcode == "MOVSD" {
		t.vector(in.OpcodeWithSuffixes(), in.Operands)
		return
	}
	t.integer(in)
	for _, r := range in.OutputRegisters() {
		t.forgetAddresses(general(r))
	}
}

// emit adds an instruction that has no vector operand.
func (t *translator) emit(format string, args ...any) {
	t.code = append(t.code, instruction{text: fmt.Sprintf(format, args...)})
}

package neon

import (
	"os"
	"regexp"
	"testing"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func TestAWrongEncodingIsCaught(t *testing.T) {
	add := instruction{text: "fadd", operands: []value{31, 0, 17}}
	if got, want := add.assembly(), "\tWORD $0x4e71d41f // fadd v31.2d, v0.2d, v17.2d\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	right := encodings["fadd"]
	defer func() { encodings["fadd"] = right }()
	encodings["fadd"] = encodings["fsub"]
	if !panics(func() { add.assembly() }) {
		t.Error("a subtraction passed as an addition")
	}
}

func TestWhatCannotBeTranslatedIsRefused(t *testing.T) {
	of := func(opcode string, operands ...operand.Op) *ir.Instruction {
		return &ir.Instruction{Opcode: opcode, Operands: operands}
	}
	translate := func(body ...ir.Node) func() {
		return func() { Function(ir.NewFunction("f"), append(body, &ir.Instruction{Opcode: "RET"})) }
	}
	compare, choose := of("CMPQ", reg.RAX, reg.RBX), of("CMOVQLT", reg.RAX, reg.RBX)
	if panics(translate(compare, choose)) {
		t.Fatal("a comparison and a choice were refused")
	}
	for name, f := range map[string]func(){
		"an unknown instruction": translate(of("VROUNDPD", operand.U8(0), reg.Y0, reg.Y1)),
		"a 32-bit register":      translate(of("ADDQ", reg.EAX, reg.EBX)),
		"the flags of a sum":     translate(compare, of("ADDQ", reg.RAX, reg.RBX), choose),
		"flags across a label":   translate(compare, ir.Label("here"), choose),
	} {
		if !panics(f) {
			t.Errorf("%s was translated", name)
		}
	}
}

func TestReservedRegistersAreLeftAlone(t *testing.T) {
	assembly, err := os.ReadFile("../../vector_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	if reserved := regexp.MustCompile(`\b(R(1[678]|2[789]|30)(_PLATFORM)?|g|RSP|LR)\b[,)\n]`).Find(assembly); reserved != nil {
		t.Errorf("the assembly uses %s", reserved)
	}
}

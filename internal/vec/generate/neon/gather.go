package neon

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gather translates four copies of single numbers to consecutive addresses as one store of a vector, since Arm cores
// have few ports for stores. It returns how many nodes that took, or 0 if they start with something else.
// As everywhere in vec, the destination must not overlap the sources.
func (t *translator) gather(nodes []ir.Node, allocation reg.Allocation) int {
	const copies = 4
	if len(nodes) < 2*copies {
		return 0
	}
	var from, to [copies]operand.Mem
	for i := range copies {
		var ok bool
		from[i], to[i], ok = copied(nodes[2*i], nodes[2*i+1], allocation)
		if !ok || to[i] != to[0].Offset(8*i) {
			return 0
		}
	}
	var gathered pair
	for half := range gathered {
		gathered[half] = t.compute(binaries["VUNPCKLPD"], t.loadNumber(from[2*half]), t.loadNumber(from[2*half+1]))
	}
	t.storePair(gathered, to[0])
	return 2 * copies
}

// copied reports whether two nodes copy a number from memory to memory, through a register that is not read again.
func copied(first, second ir.Node, allocation reg.Allocation) (from, to operand.Mem, ok bool) {
	load, _ := first.(*ir.Instruction)
	store, _ := second.(*ir.Instruction)
	if load == nil || store == nil || load.Opcode != "MOVQ" || store.Opcode != "MOVQ" || load.Operands[1] != store.Operands[0] {
		return from, to, false
	}
	from, loads := load.Operands[0].(operand.Mem)
	to, stores := store.Operands[1].(operand.Mem)
	if !loads || !stores {
		return from, to, false
	}
	for id := range store.LiveOut {
		if allocation.LookupDefault(id) == store.Operands[0].(reg.Register).ID() {
			return from, to, false
		}
	}
	return from, to, true
}

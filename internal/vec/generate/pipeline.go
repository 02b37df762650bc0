package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stage is part of the work on one item. It reads the vectors of the stage before, and fills so many for the next.
type stage struct {
	emit    func(in, out []reg.Register)
	results int
}

// delays returns stages that only pass on so many vectors, to give a slow stage's results time to arrive.
// AVX2 has too few registers for any.
func (g *target) delays(turns, vectors int) []stage {
	if !g.wide() {
		return nil
	}
	return slices.Repeat([]stage{{func(in, out []reg.Register) {
		for i := range in {
			VMOVAPD(in[i], out[i])
		}
	}, vectors}}, turns)
}

// pipeline takes n items through the stages, where n is at least one less than their number. Each turn of the
// loop has every stage work on another item, or the wait for a division would fill the processor's queue.
func (g *target) pipeline(n reg.Register, stages ...stage) {
	last := len(stages) - 1
	held := make([][]reg.Register, len(stages))
	for s := range stages {
		held[s] = g.vectors(stages[s].results)
	}
	// The first stage goes first, into spare vectors, and the others from the last back.
	turn := func(from, to int) {
		g.scope(func() {
			var started []reg.Register
			if from == 0 {
				started = g.vectors(stages[0].results)
				stages[0].emit(nil, started)
			}
			for s := to; s >= max(from, 1); s-- {
				stages[s].emit(held[s-1], held[s])
			}
			for i, v := range started {
				VMOVAPD(v, held[0][i])
			}
		})
	}
	for s := range last {
		turn(0, s)
	}
	left := copyOf(n)
	g.while(left, U8(len(stages)), func() {
		turn(0, last)
		DECQ(left)
	})
	for s := range last {
		turn(s+1, last)
	}
}

func (g *target) vectors(n int) []reg.Register {
	all := make([]reg.Register, n)
	for i := range all {
		all[i] = g.vector()
	}
	return all
}

package neon

import (
	"maps"
	"slices"
)

const registers = 32

// allocate gives each value a register, and removes the moves that this makes needless. Nothing is spilled to memory.
func allocate(code []instruction) []instruction {
	code = withoutDeadCode(code)
	separate(code)
	code = coalesce(code)
	multiplyByElement(code)
	code = coalesce(code)
	reloadConstants(code)
	code = withoutDeadCode(code)
	colour(code)
	return withoutIdleMoves(code)
}

type set = map[value]bool

// successors returns the places of the instructions that can follow each.
func successors(code []instruction) [][]int {
	next := make([][]int, len(code))
	for i, in := range code {
		if !in.stops {
			next[i] = append(next[i], i+1)
		}
		if in.target != "" {
			next[i] = append(next[i], slices.IndexFunc(code, func(to instruction) bool { return to.label == in.target }))
		}
	}
	return next
}

// liveAfter returns, for each instruction, the values that may be read later.
func liveAfter(code []instruction) []set {
	live, next := make([]set, len(code)), successors(code)
	for i := range live {
		live[i] = set{}
	}
	for grew := true; grew; {
		grew = false
		for i := range slices.Backward(code) {
			size := len(live[i])
			for _, j := range next[i] {
				for v := range live[j] {
					if !slices.Contains(code[j].written(), v) {
						live[i][v] = true
					}
				}
				for _, v := range code[j].read() {
					live[i][v] = true
				}
			}
			grew = grew || len(live[i]) > size
		}
	}
	return live
}

func withoutDeadCode(code []instruction) []instruction {
	var kept []instruction
	for i, live := range liveAfter(code) {
		if code[i].results == 0 || slices.ContainsFunc(code[i].written(), func(v value) bool { return live[v] }) {
			kept = append(kept, code[i])
		}
	}
	if len(kept) < len(code) {
		return withoutDeadCode(kept)
	}
	return kept
}

func withoutIdleMoves(code []instruction) []instruction {
	return slices.DeleteFunc(code, func(in instruction) bool { return in.text == move && in.operands[0] == in.operands[1] })
}

// groups is a union-find structure: each member points to another of its group, except one.
type groups[T comparable] map[T]T

func (g groups[T]) find(member T) T {
	parent, ok := g[member]
	if !ok {
		return member
	}
	g[member] = g.find(parent)
	return g[member]
}

// join makes b's group part of a's.
func (g groups[T]) join(a, b T) {
	if a, b = g.find(a), g.find(b); a != b {
		g[b] = a
	}
}

// separate gives different names to the unrelated lives of one value.
func separate(code []instruction) {
	type point struct {
		value
		place   int
		written bool // by the instruction there; otherwise the value is as that instruction finds it
	}
	lives, live := groups[point]{}, liveAfter(code)
	for i, next := range successors(code) {
		for v := range live[i] {
			written := slices.Contains(code[i].written(), v)
			if written && code[i].updates {
				lives.join(point{v, i, false}, point{v, i, true})
			}
			for _, j := range next {
				if slices.Contains(code[j].read(), v) || live[j][v] && !slices.Contains(code[j].written(), v) {
					lives.join(point{v, i, written}, point{v, j, false})
				}
			}
		}
	}
	names := map[point]value{}
	for i, in := range code {
		for k, v := range in.operands {
			life := lives.find(point{v, i, k < in.results})
			if _, named := names[life]; !named {
				names[life] = value(len(names))
			}
			in.operands[k] = names[life]
		}
	}
}

// conflicts has, for each value, those that cannot share its register.
type conflicts map[value]set

func (c conflicts) add(a, b value) {
	for _, edge := range [][2]value{{a, b}, {b, a}} {
		if c[edge[0]] == nil {
			c[edge[0]] = set{}
		}
		c[edge[0]][edge[1]] = true
	}
}

func findConflicts(code []instruction) conflicts {
	c := conflicts{}
	for i, live := range liveAfter(code) {
		in := code[i]
		for _, result := range in.written() {
			for _, other := range slices.Concat(slices.Collect(maps.Keys(live)), in.written()) {
				if other != result && (in.text != move || other != in.operands[1]) {
					c.add(result, other)
				}
			}
		}
	}
	return c
}

// coalesce gives one name to the two ends of each move, unless they conflict.
func coalesce(code []instruction) []instruction {
	conflict, merged := findConflicts(code), groups[value]{}
	for _, in := range code {
		if in.text != move {
			continue
		}
		to, from := merged.find(in.operands[0]), merged.find(in.operands[1])
		if to != from && !conflict[to][from] {
			merged.join(from, to)
			for other := range conflict[to] {
				conflict.add(from, other)
			}
		}
	}
	rename(code, merged.find)
	return withoutIdleMoves(code)
}

func rename(code []instruction, name func(value) value) {
	for _, in := range code {
		for k, v := range in.operands {
			in.operands[k] = name(v)
		}
	}
}

// multiplyByElement turns each broadcast that is only ever a factor into a move, since NEON can multiply by one lane.
func multiplyByElement(code []instruction) {
	for i, source := range code {
		if source.text != broadcast {
			continue
		}
		v, onlyFactor := source.operands[0], true
		var products []*instruction
		for j := range code {
			if in := &code[j]; j != i && slices.Contains(in.operands, v) {
				products = append(products, in)
				onlyFactor = onlyFactor && encodings[in.text].byElement != 0 && !in.byElement &&
					in.operands[0] != v && in.operands[1] != in.operands[2]
			}
		}
		if !onlyFactor {
			continue
		}
		code[i].text = move
		for _, in := range products {
			if in.operands[1] == v {
				slices.Reverse(in.operands[1:])
			}
			in.byElement = true
		}
	}
}

// reloadConstants turns each copy of a constant into a load, which leaves the vector units to the arithmetic.
func reloadConstants(code []instruction) {
	writers := map[value][]instruction{}
	for _, in := range code {
		for _, v := range in.written() {
			writers[v] = append(writers[v], in)
		}
	}
	for i, in := range code {
		if in.text != move {
			continue
		}
		if source := writers[in.operands[1]]; len(source) == 1 && source[0].loadsConstant() {
			code[i].text, code[i].operands = source[0].text, in.written()
		}
	}
}

// colour gives each value, in order of appearance, the first register that is free for it.
func colour(code []instruction) {
	conflict, register := findConflicts(code), map[value]value{}
	rename(code, func(v value) value {
		if r, done := register[v]; done {
			return r
		}
		var taken [registers]bool
		for other := range conflict[v] {
			if r, done := register[other]; done {
				taken[r] = true
			}
		}
		free := slices.Index(taken[:], false)
		if free < 0 {
			panic("out of NEON registers")
		}
		register[v] = value(free)
		return value(free)
	})
}

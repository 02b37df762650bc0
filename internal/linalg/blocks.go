package linalg

import (
	"sync"

	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
)

// A large product goes in blocks of panel x depth from A and depth x chunk from B,
// which fit the second-level cache together. A strip is what vec.AddProduct does at once.
const (
	strip = 3 * lane
	chunk = 4 * strip
	depth = 120
	panel = 240
)

// stepFor returns how many rows of a triangle of order n to take at a time.
func stepFor(n int) int {
	if n > panel {
		return panel
	}
	return lane
}

// eachChunk calls body on each chunk of n columns, on several cores if the scratch is shared.
func (s *Scratch) eachChunk(n int, body func(from, to int)) {
	if s.shared == nil {
		for from := 0; from < n; from += chunk {
			body(from, min(from+chunk, n))
		}
		return
	}
	err := parallel.For(s.shared, (n+chunk-1)/chunk, func() func(int) error {
		return func(i int) error {
			body(i*chunk, min((i+1)*chunk, n))
			return nil
		}
	})
	if err != nil {
		panic(err) // the body's own
	}
}

// product is C += sign A B, where C is m x n and B is k x n.
type product struct {
	c, b    vec.Rows
	a       operand
	sign    float64
	m, n, k int
	upperC  bool // only C's upper triangle is wanted
	lowerB  bool // B is zero above its diagonal
}

// block is rows [top, bottom) and columns [left, right) of C, and terms [first, last) of their sums.
type block struct{ top, bottom, left, right, first, last int }

// needed cuts a block down to the part that matters.
func (p *product) needed(b block) block {
	if p.upperC {
		b.bottom = min(b.bottom, b.right)
	}
	if p.lowerB {
		b.first = max(b.first, b.left)
	}
	return b
}

func (b block) empty() bool { return b.top >= b.bottom || b.first >= b.last }

func (p product) add(s *Scratch) {
	// Copying pays only for factors that are large and used many times.
	if p.m > 2*lane && p.n > strip && p.k > 2*lane && max(p.m, p.n, p.k) > panel {
		p.addCopied(s)
		return
	}
	p.addBlock(block{0, p.m, 0, p.n, 0, p.k}, p.a, p.b)
}

// addBlock adds one block, given the factors from its corner on.
func (p *product) addBlock(whole block, a operand, b vec.Rows) {
	step := whole.right - whole.left
	if p.upperC || p.lowerB {
		step = strip
	}
	for left := whole.left; left < whole.right; left += step {
		part := p.needed(block{whole.top, whole.bottom, left, min(left+step, whole.right), whole.first, whole.last})
		if skipped := part.first - whole.first; !part.empty() {
			vec.AddProduct(p.c.From(part.top, left), p.sign, a.data[skipped*a.across:], a.down, a.across,
				b.From(skipped, left-whole.left), part.bottom-part.top, part.right-left, part.last-part.first)
		}
	}
}

type buffer [panel * (panel + lane)]float64

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// hold returns a compact copy of a matrix, whose rows are an odd number of cache lines apart.
func (b *buffer) hold(m vec.Rows, rows, cols int) vec.Rows {
	held := vec.Rows{Data: b[:], Stride: padded(cols) | lane}
	for i := range rows {
		copy(held.Row(i, 0, cols), m.Row(i, 0, cols))
	}
	return held
}

func (p product) addCopied(s *Scratch) {
	forA := buffers.Get().(*buffer)
	defer buffers.Put(forA)
	for top := 0; top < p.m; top += panel {
		for first := 0; first < p.k; first += depth {
			bottom, last := min(top+panel, p.m), min(first+depth, p.k)
			a := p.a.from(top, first)
			if a.across == 1 {
				a = read(forA.hold(vec.Rows{Data: a.data, Stride: a.down}, bottom-top, last-first), Plain)
			} else {
				a = read(forA.hold(vec.Rows{Data: a.data, Stride: a.across}, last-first, bottom-top), Transposed)
			}
			s.eachChunk(p.n, func(left, right int) {
				if whole := (block{top, bottom, left, right, first, last}); !p.needed(whole).empty() {
					forB := buffers.Get().(*buffer)
					p.addBlock(whole, a, forB.hold(p.b.From(first, left), last-first, right-left))
					buffers.Put(forB)
				}
			})
		}
	}
}

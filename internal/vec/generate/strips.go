package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// strips uses up the columns that are left, in strips of at most so many vectors, and moves an address past each.
// Only a strip's last vector may be masked.
func (g *target) strips(left reg.Register, most int, address reg.Register, body func(vectors int, masked bool)) {
	each := func(vectors int, masked bool) {
		size, least := vectors*g.width, vectors*g.width
		if masked {
			least -= g.width - 1
		}
		g.while(left, U8(least), func() {
			if masked {
				columns := GP64()
				MOVQ(U32(size), columns)
				g.maskFirst(leastOf(columns, left), size-g.width)
			}
			body(vectors, masked)
			ADDQ(U32(8*size), address)
			SUBQ(U8(size), left)
		})
	}
	// AVX-512's masks cost little, so it ends with one masked strip. AVX2 keeps its mask for a last single vector.
	each(most, false)
	if g.wide() {
		for vectors := most; vectors > 0; vectors-- {
			each(vectors, true)
		}
		return
	}
	for vectors := most - 1; vectors > 0; vectors-- {
		each(vectors, false)
	}
	each(1, true)
}

func (g *target) loadStrip(row reg.Register, vectors int, masked bool) (strip []reg.VecPhysical) {
	for v := range vectors {
		strip = append(strip, g.load(at(row, nil, v*g.width), masked && v == vectors-1))
	}
	return strip
}

func (g *target) storeStrip(strip []reg.VecPhysical, row reg.Register, masked bool) {
	for v, x := range strip {
		g.store(x, at(row, nil, v*g.width), masked && v == len(strip)-1)
	}
}

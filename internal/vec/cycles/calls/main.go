// Command calls calls each routine of vec once, between marks, for the command cycles to trace. It prints their names.
package main

import (
	"os"

	"github.com/covlab/covlab/internal/vec"
)

// The slices have n numbers, and the matrices at most so many rows and columns: enough for the inner loops to dominate.
const n, side = 512, 64

// numbers returns a slice of ordinary numbers from 1 to 2, in no order.
func numbers(count int) []float64 {
	x := make([]float64, count)
	for i := range x {
		x[i] = 1 + float64(i*389%997)/997
	}
	return x
}

func matrix() vec.Rows { return vec.Rows{Data: numbers(side * side), Stride: side} }

//go:noinline
func mark() {}

func trace(name string, call func()) {
	os.Stdout.WriteString(name + "\n")
	mark()
	call()
	mark()
}

func main() {
	slices()
	matrices()
}

func slices() {
	dst, x, y := numbers(n), numbers(n), numbers(n)
	trace("ExpTo", func() { vec.ExpTo(dst[:n/2], x) })
	trace("LogTo", func() { vec.LogTo(dst[:n/2], x) })
	trace("TanhTo", func() { vec.TanhTo(dst[:n/2], x) })
	trace("SqrtTo", func() { vec.SqrtTo(dst, x) })
	trace("DivTo", func() { vec.DivTo(dst, x, y) })
	trace("AddTo", func() { vec.AddTo(dst, x, y) })
	trace("SubTo", func() { vec.SubTo(dst, x, y) })
	trace("MulTo", func() { vec.MulTo(dst, x, y) })
	trace("MulAdd", func() { vec.MulAdd(dst, x, y) })
	trace("ScaleTo", func() { vec.ScaleTo(dst, 0.3, x) })
	trace("AddConstTo", func() { vec.AddConstTo(dst, 0.3, x) })
	trace("Axpy", func() { vec.Axpy(dst, 0.3, x) })
	trace("AffineTo", func() { vec.AffineTo(dst, 0.3, x, 0.7) })
	trace("Fill", func() { vec.Fill(dst, 0.3) })
	trace("Swap", func() { vec.Swap(x, y) })
	trace("Sum", func() { dst[0] = vec.Sum(x) })
	trace("Dot", func() { dst[0] = vec.Dot(x, y) })
	trace("Range", func() { dst[0], dst[1] = vec.Range(x) })
	trace("Totals", func() { vec.Totals(dst[:n/vec.Lanes], x) })
}

func matrices() {
	a, b, c, d, e := matrix(), matrix(), matrix(), matrix(), matrix()
	v, w, u, p, rest := numbers(side), numbers(side), numbers(side), numbers(side), numbers(side)
	var tile vec.Tile
	var pivots [vec.Lanes]float64
	var levels [2 * vec.Lanes]float64
	index := make([]int32, side)
	for i := range index {
		index[i] = int32(i * 29 % side)
		a.Data[i*side+i] += side
	}
	trace("Dots", func() { vec.Dots(rest[:16], a, v) })
	trace("AddProduct", func() { vec.AddProduct(c, 1, a.Data, side, 1, b, 8, 24, 32) })
	trace("AddProduct, negative", func() { vec.AddProduct(c, -1, a.Data, side, 1, b, 8, 24, 32) })
	trace("FactorTile", func() { vec.FactorTile(&tile, &pivots, a, vec.Lanes) })
	trace("Substitute", func() { vec.Substitute(c.Data, 0, side, &tile, vec.Lanes, side) })
	trace("Eliminate", func() { vec.Eliminate(c, 3, side-1, vec.Lanes, 0.3) })
	trace("UpdateAndApply", func() { vec.UpdateAndApply(c, 0, v, w, u, p[:48], rest) })
	for _, kind := range []string{"", ", tame"} {
		trace("AddLogistic"+kind, func() { vec.AddLogistic(c, a, b, (*[vec.Units]float64)(v), 32, vec.Lanes, kind != "") })
		trace("LogisticSums"+kind, func() {
			vec.LogisticSums(d, vec.Rows{Data: e.Data, Stride: 32 * vec.Lanes}, &levels, c, a, b, 32, 2*vec.Lanes, kind != "")
		})
	}
	trace("MulRows", func() { vec.MulRows(c, a, b, 8, side) })
	trace("ScaleRows", func() { vec.ScaleRows(c, a, b, 8, side) })
	trace("GatherMatrix", func() { vec.GatherMatrix(c, a.Data, index, index, false) })
	trace("Transpose", func() { vec.Transpose(c, a, 16, side) })
}

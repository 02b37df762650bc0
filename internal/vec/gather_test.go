package vec

import (
	"math/rand/v2"
	"testing"
)

func TestGatherMatrix(t *testing.T) {
	random, src := rand.New(rand.NewPCG(1, 2)), make([]float64, 100)
	for i := range src {
		src[i] = float64(i + 1)
	}
	draw := func(n int, least int32) (x []int32) {
		for range n {
			x = append(x, least+random.Int32N(50))
		}
		return x
	}
	for trial := range 400 {
		rows, cols, upper := draw(random.IntN(14), -20), draw(random.IntN(14), 20), trial%2 == 0
		dst := Rows{make([]float64, 14*14), 14}
		GatherMatrix(dst, src, rows, cols, upper)
		for at, got := range dst.Data {
			i, j, want := at/14, at%14, 0.0
			if i < len(rows) && j < len(cols) {
				want = src[rows[i]+cols[j]]
			}
			if got != want && (got != 0 || !upper || j >= i) {
				t.Fatalf("%d x %d: entry (%d, %d) is %v, want %v", len(rows), len(cols), i, j, got, want)
			}
		}
	}
}

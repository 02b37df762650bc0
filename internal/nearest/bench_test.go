package nearest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/covlab/covlab/internal/rng"
)

func BenchmarkSearch(b *testing.B) {
	for _, c := range [][2]int{{2, 5}, {2, 30}, {2, 500}, {8, 30}, {8, 500}} {
		b.Run(fmt.Sprintf("axes %d neighbours %d", c[0], c[1]), func(b *testing.B) {
			axes, random := make([][]float64, c[0]), rng.New(1, rng.Diagnostics, 0)
			for a := range axes {
				for range 50_000 {
					axes[a] = append(axes[a], random.Float64())
				}
			}
			tree := New(axes, slices.Repeat([]float64{1}, len(axes)))
			search := tree.Search()
			for i := 0; b.Loop(); i++ {
				search.Nearest(tree.point(i%len(tree.index)), c[1])
			}
		})
	}
}

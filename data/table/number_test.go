package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestPlainNumbersHaveTheBitsThatStrconvGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = '0' + byte(random.IntN(10))
		}
		return string(text)
	}
	cells := []string{"", ".", "-", "-.", "0", "-0.0", "999999999999999", "9007199254740993", "1" + strings.Repeat("0", 400), "." + strings.Repeat("0", 400) + "1"}
	for range 100_000 {
		cells = append(cells, "-"[:random.IntN(2)]+digits(random.IntN(12))+"."[:random.IntN(2)]+digits(random.IntN(12)))
	}
	for _, cell := range cells {
		want, err := strconv.ParseFloat(cell, 64)
		for _, written := range []string{cell, strings.Replace(cell, ".", ",", 1)} {
			if got, ok := plainNumber(written); ok != (err == nil) || ok && math.Float64bits(got) != math.Float64bits(want+0) {
				t.Fatalf("%q is read as %v (%v), want %v (%v)", written, got, ok, want, err)
			}
		}
	}
}

package rng

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
)

func TestAddressesGiveTheirOwnStreams(t *testing.T) {
	seen := map[uint64]bool{}
	var firsts []float64
	for seed := range int64(20) {
		for purpose := Weights; purpose <= Diagnostics; purpose++ {
			for index := range 50 {
				seen[New(seed, purpose, index).Uint64()] = true
				firsts = append(firsts, New(seed, purpose, index).Float64())
			}
		}
	}
	if len(seen) != len(firsts) {
		t.Errorf("%d addresses gave %d streams", len(firsts), len(seen))
	}
	if r := stat.Correlation(firsts[1:], firsts[:len(firsts)-1], nil); !approx.Abs(r*r, 0, 16/float64(len(firsts))) {
		t.Errorf("neighbouring streams start with correlation %v", r)
	}
}

func TestPermIsUniform(t *testing.T) {
	counts, s := map[[3]int]int{}, New(1, Folds, 0)
	for range 6000 {
		counts[[3]int(s.Perm(3))]++
	}
	for order, n := range counts {
		if !slices.Equal(slices.Sorted(slices.Values(order[:])), []int{0, 1, 2}) || n < 880 || n > 1120 {
			t.Errorf("%v came %d times in 6000", order, n)
		}
	}
}

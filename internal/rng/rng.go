// Package rng gives random streams that are addressed by (seed, purpose, index),
// so that a draw never depends on which worker makes it, or on the CPU.
package rng

import (
	"math/bits"
	"math/rand/v2"
)

// Purpose keeps apart the streams that one seed drives.
// The values are part of the numerics: changing one changes results.
type Purpose uint64

// The purposes for which covlab draws.
const (
	Weights Purpose = iota + 1
	Training
	Restart
	Rescale
	ErrorSubsample
	LikelihoodSubsample
	Split
	Folds
	Ties
	Samples
	_
	Diagnostics
	Levels
)

// Stream is one sequence of random numbers. It is also a rand.Source.
type Stream struct{ pcg rand.PCG }

// New returns the stream at an address.
func New(seed int64, purpose Purpose, index int) *Stream {
	s := new(Stream)
	s.Reset(seed, purpose, index)
	return s
}

// Reset moves the stream to the start of another address.
func (s *Stream) Reset(seed int64, purpose Purpose, index int) {
	high := mix(mix(uint64(seed)) + uint64(purpose))
	s.pcg.Seed(high, mix(high+uint64(index)))
}

// mix is the SplitMix64 finaliser: near addresses give unrelated states.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Uint64 returns 64 random bits.
func (s *Stream) Uint64() uint64 { return s.pcg.Uint64() }

// IntN returns an integer in [0, n), uniform to within n/2^64.
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.pcg.Uint64(), uint64(n))
	return int(high)
}

// Float64 returns a uniform number in [0, 1).
func (s *Stream) Float64() float64 { return float64(float64(s.pcg.Uint64()>>11) * 0x1p-53) }

// Perm returns a random order of 0..n-1.
func (s *Stream) Perm(n int) []int {
	order := make([]int, n)
	for i := range order {
		j := s.IntN(i + 1)
		order[i] = order[j]
		order[j] = i
	}
	return order
}

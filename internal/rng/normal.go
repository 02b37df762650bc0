package rng

import (
	"math"

	"github.com/covlab/covlab/internal/vec"
)

// Normal returns a standard normal number, by the Box-Muller transform.
func (s *Stream) Normal() float64 {
	radius := math.Sqrt(-2 * vec.Log(1-s.Float64()))
	return float64(radius * vec.Cos(float64(2*math.Pi*s.Float64())))
}

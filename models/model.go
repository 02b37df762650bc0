package models

import (
	"slices"
)

// Model is a kernel with values for its parameters, and a nugget.
// The covariance of observations is Scale * (k + nugget I).
type Model struct {
	Kernel     Kernel
	Traits     Traits
	Parameters []Parameter // the kernel's, and last the nugget
	Values     []float64   // in the same order
	Scale      float64
}

// A fitted nugget starts at one share of the data's variance, and stays above
// another, which keeps matrices of noise-free data invertible.
const startingNugget, leastNugget = 0.05, 1e-8

// New builds a model at its starting values.
func New(b Builder, nugget Value, c Context) (*Model, error) {
	kernel, err := b.Build(c)
	if err != nil {
		return nil, err
	}
	noise := []Parameter{{Name: "nugget", Range: Positive, Held: true}}
	if !nugget.Held || !slices.Equal(nugget.Numbers, []float64{0}) {
		noise, err = nugget.Resolve("nugget", Parameter{
			Name: "nugget", Range: Positive, Start: startingNugget * c.Scales.Variance, Least: leastNugget * c.Scales.Variance,
		})
		if err != nil {
			return nil, err
		}
	}
	m := &Model{Kernel: kernel, Traits: b.Traits(), Parameters: slices.Concat(kernel.Parameters(), noise), Scale: 1}
	for _, p := range m.Parameters {
		m.Values = append(m.Values, p.Start)
	}
	return m, nil
}

// Theta returns the kernel's part of Values.
func (m *Model) Theta() []float64 { return m.Values[:len(m.Values)-1] }

// Nugget returns the noise variance, before Scale.
func (m *Model) Nugget() float64 { return m.Values[len(m.Values)-1] }

// Clone returns a model whose values can change independently.
func (m *Model) Clone() *Model {
	clone := *m
	clone.Values = slices.Clone(m.Values)
	return &clone
}

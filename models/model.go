package models

import (
	"slices"
)

// Model is a mean, a kernel and noise, with values for their parameters.
// The covariance of observations is Scale * (k + nugget I).
type Model struct {
	Mean       Mean
	Kernel     Kernel
	Traits     Traits
	Dims       int // the axes of a point
	Covariates int // that a point to predict must have

	Parameters []Parameter // see Split for their order
	Values     []float64   // in the same order
	Scale      float64

	counts []float64 // see OfMeans
}

// Parts are the named parts of a model's Values, or of a gradient by them.
type Parts struct {
	Kernel []float64
	Nugget *float64
	Mean   []float64
}

// Split returns views of the parts of a vector that lines up with Values.
func (m *Model) Split(x []float64) Parts {
	nugget := len(m.Values) - len(m.Mean.terms) - 1
	return Parts{Kernel: x[:nugget], Nugget: &x[nugget], Mean: x[nugget+1 : len(m.Values)]}
}

// A fitted nugget starts at one share of the data's variance, and stays above
// another, which keeps matrices of noise-free data invertible.
const startingNugget, leastNugget = 0.05, 1e-8

// New builds a model with mean zero, at its starting values.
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
	m := &Model{Kernel: kernel, Traits: b.Traits(), Dims: len(c.Axes), Covariates: len(c.Train.Covariates), Parameters: slices.Concat(kernel.Parameters(), noise), Scale: 1}
	for _, p := range m.Parameters {
		m.Values = append(m.Values, p.Start)
	}
	return m, nil
}

// Theta returns the kernel's part of Values.
func (m *Model) Theta() []float64 { return m.Split(m.Values).Kernel }

// Nugget returns the noise variance, before Scale.
func (m *Model) Nugget() float64 { return *m.Split(m.Values).Nugget }

// Noise returns the variance that an observation adds to the latent process.
func (m *Model) Noise() float64 { return float64(m.Scale * m.Nugget()) }

// Named returns the values of the parameters that have names.
func (m *Model) Named() map[string]float64 {
	named := map[string]float64{}
	for i, p := range m.Parameters {
		if p.Name != "" {
			named[p.Name] = m.Values[i]
		}
	}
	return named
}

// Clone returns a model whose values can change independently.
func (m *Model) Clone() *Model {
	clone := *m
	clone.Values = slices.Clone(m.Values)
	return &clone
}

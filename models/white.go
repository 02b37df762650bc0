package models

import "github.com/covlab/covlab/data"

func init() {
	Register(Definition{Name: "white", Formula: "variance where the axes all agree, else 0", New: func() Builder { return new(White) }})
}

// White is the settings of the kernel that is uncorrelated between distinct points. Unlike the model's
// nugget it is part of the signal, so observations at one point share it, and so does a prediction there.
type White struct {
	Variance Value `toml:"variance" help:"the kernel at lag zero"`
}

func (*White) Traits() Traits { return Traits{Definite: true, Stationary: true, NewSites: true} }

func (k *White) Build(c Context) (Kernel, error) {
	variance, err := resolveVariance(k.Variance, c.Scales.Variance)
	return fixedShape{variance, coincidences}, err
}

// coincidences returns 1 for each pair of points that agree on every axis, and 0 for the others.
func coincidences(rows, cols data.Points, s *Scratch) []float64 {
	n := cols.Len()
	pairs := s.Zeros(rows.Len() * n)
	for i, first := range rows.Axes[0] {
		for j, other := range cols.Axes[0] {
			agree := first == other
			for a := 1; agree && a < len(rows.Axes); a++ {
				agree = rows.Axes[a][i] == cols.Axes[a][j]
			}
			if agree {
				pairs[i*n+j] = 1
			}
		}
	}
	return pairs
}

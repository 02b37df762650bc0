package models

import (
	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{Name: "linear", Formula: "variance z . z', with z the centred, scaled inputs", New: func() Builder { return new(Linear) }})
}

// Linear is the settings of the kernel of a plane with random slopes.
type Linear struct {
	Variance Value `toml:"variance" help:"of the slope along each axis, for one sd of the training points"`
}

func (*Linear) Traits() Traits { return Traits{Definite: true, NewSites: true} }

func (k *Linear) Build(c Context) (Kernel, error) {
	variance, err := resolveVariance(k.Variance, c.Scales.Variance/float64(len(c.Axes)))
	scaling := newStandardiser(c.Train)
	dotProducts := func(rows, cols data.Points, s *Scratch) []float64 {
		pairs, to := s.Zeros(rows.Len()*cols.Len()), scaling.apply(cols.Axes, s)
		for a, from := range scaling.apply(rows.Axes, s) {
			vec.AddTo(pairs, pairs, pairProducts(from, to[a], s))
		}
		return pairs
	}
	return fixedShape{variance, dotProducts}, err
}

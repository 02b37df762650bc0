package models

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{Name: "constant", Formula: "variance", New: func() Builder { return new(Constant) }})
}

// Constant is the settings of the kernel of one random level that all points share.
type Constant struct {
	Variance Value `toml:"variance" help:"the kernel at every lag"`
}

func (*Constant) Traits() Traits { return Traits{Definite: true, Stationary: true, NewSites: true} }

func (k *Constant) Build(c Context) (Kernel, error) {
	variance, err := resolveVariance(k.Variance, c.Scales.Variance)
	ones := func(rows, cols data.Points, s *Scratch) []float64 {
		pairs := s.Floats(rows.Len() * cols.Len())
		vec.Fill(pairs, 1)
		return pairs
	}
	return constant{fixedShape{variance, ones}, c.Scales.Extent}, err
}

type constant struct {
	fixedShape
	extent []float64
}

// Lengths lie far beyond the data, so that a constant part leaves the choice of neighbours to the other parts.
func (k constant) Lengths([]float64) []float64 {
	lengths := make([]float64, len(k.extent))
	vec.ScaleTo(lengths, longestInExtents, k.extent)
	return lengths
}

// fixedShape is a kernel whose only parameter is a variance, which multiplies a value for each pair of points.
type fixedShape struct {
	variance []Parameter
	pairs    func(rows, cols data.Points, s *Scratch) []float64
}

func (k fixedShape) Parameters() []Parameter { return k.variance }

func (k fixedShape) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	pairs, n := k.pairs(rows, cols, s), cols.Len()
	for i := range rows.Len() {
		vec.ScaleTo(dst.RawRowView(i), theta[0], pairs[i*n:][:n])
	}
	return func(grad []float64, weights *mat.Dense) { grad[0] += vec.Dot(pairsOf(weights, s), pairs) }
}

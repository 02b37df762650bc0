package main

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
)

func init() {
	models.Register(models.Definition{
		Name:    "separable-cauchy",
		Formula: "variance prod_j 1 / (1 + |d_j| / length_scale_j)",
		New:     func() models.Builder { return new(settings) },
	})
}

// settings are the keys that a [[model]] with this kernel takes.
type settings struct {
	Variance    models.Value `toml:"variance" help:"the kernel at lag zero"`
	LengthScale models.Value `toml:"length_scale" help:"one number, or one for each axis"`
}

// Each factor is convex and falls to zero, so it is definite by Pólya's criterion, and so is their product.
func (*settings) Traits() models.Traits {
	return models.Traits{Definite: true, Stationary: true, NewSites: true}
}

func (s *settings) Build(c models.Context) (models.Kernel, error) {
	variance, err := s.Variance.Resolve("variance", models.Parameter{Name: "variance", Range: models.Positive, Start: c.Scales.Variance})
	if err != nil {
		return nil, err
	}
	var lengths []models.Parameter
	for a, axis := range c.Axes {
		lengths = append(lengths, models.Parameter{Name: "length_scale_" + axis.Name, Range: models.Positive, Start: c.Scales.Spacing[a]})
	}
	lengths, err = s.LengthScale.Resolve("length_scale", lengths...)
	return cauchy(append(variance, lengths...)), err
}

// cauchy's theta is the variance and then the length scales.
type cauchy []models.Parameter

func (k cauchy) Parameters() []models.Parameter { return k }

func (cauchy) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, _ *models.Scratch) models.Pullback {
	variance, lengths := theta[0], theta[1:]
	distance := func(a, i, j int) float64 { return math.Abs(cols.Axes[a][j] - rows.Axes[a][i]) }
	dst.Apply(func(i, j int, _ float64) float64 {
		value := variance
		for a, length := range lengths {
			value /= 1 + distance(a, i, j)/length
		}
		return value
	}, dst)
	return func(grad []float64, weights *mat.Dense) {
		for i := range rows.Len() {
			for j := range cols.Len() {
				weighted := weights.At(i, j) * dst.At(i, j)
				grad[0] += weighted / variance
				for a, length := range lengths {
					d := distance(a, i, j)
					grad[1+a] += weighted * d / (length * (length + d))
				}
			}
		}
	}
}

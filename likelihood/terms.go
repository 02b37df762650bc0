package likelihood

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// Scratch hands out working memory. The zero value is ready, and the caller resets it.
type Scratch = linalg.Scratch

// Terms are the parts of the log density of N values y with covariance C = K + Shift I.
type Terms struct {
	N      int
	LogDet float64 // log det C
	Quad   float64 // y' C^-1 y
	Shift  float64

	// NearSingular says that the other values determine some value to within rounding, so that the density is mostly
	// rounding error. Only a dense gradient looks for that.
	NearSingular bool
}

var logTwoPi = vec.Log(2 * math.Pi)

// LogDensity returns -(LogDet + Quad + N log 2 pi)/2.
func (t Terms) LogDensity() float64 {
	return float64(-math.FMA(float64(t.N), logTwoPi, t.LogDet+t.Quad) / 2)
}

// Concentrated returns -(LogDet + N log(Quad/N))/2: the log density at the best multiple of C, without constants.
func (t Terms) Concentrated() float64 {
	n := float64(t.N)
	return float64(-math.FMA(n, vec.Log(t.Quad/n), t.LogDet) / 2)
}

// Definite returns the terms for a positive definite k, which it overwrites.
// Here and below, a matrix includes its nugget and is read from its upper triangle (column >= row) alone.
func Definite(k *mat.Dense, y []float64, s *Scratch) (Terms, error) {
	terms, _, _, err := whiten(k, y, s)
	return terms, err
}

// whiten factorises k as U'U in place, and also returns U'^-1 y.
// If k has a spare last column, y is solved there, as part of the factorisation.
func whiten(k *mat.Dense, y []float64, s *Scratch) (Terms, linalg.Cholesky, []float64, error) {
	n, z, raw := len(y), s.Floats(len(y)), k.RawMatrix()
	spare := raw.Cols > n
	if spare {
		for i, value := range y {
			raw.Data[i*raw.Stride+n] = value
		}
	}
	factor, err := linalg.NewCholesky(k, s)
	if err != nil {
		return Terms{}, factor, nil, err
	}
	if spare {
		for i := range z {
			z[i] = raw.Data[i*raw.Stride+n]
		}
	} else {
		copy(z, y)
		factor.Forward(z)
	}
	return Terms{N: len(y), LogDet: factor.LogDet(), Quad: vec.Dot(z, z)}, factor, z, nil
}

// Package likelihood holds the solvers: the ways to work with a model's covariance matrix of observations.
// [Policy] chooses between the dense, block Toeplitz, neighbour and automatic solvers. Beneath them are log densities
// of zero-mean Gaussian vectors, for a matrix that is a covariance and for one that must be shifted to become one.
package likelihood

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/models"
)

// Solver works with A = K(x, x) + nugget I at fixed points x. It knows nothing of the model's mean.
//
// LogDensity and Gradient read the model's values at each call, and belong to one goroutine.
// The other methods factorise once, so the values must then stay as they are.
type Solver interface {
	Predictor

	// LogDensity returns that of the values y under N(0, A).
	LogDensity(ctx context.Context, y []float64) (Density, error)

	// Gradient returns the log density of y less its generalised least-squares fit to the basis, which may be
	// empty, and adds the derivative by the model's Values to grad.
	Gradient(ctx context.Context, grad, y []float64, basis [][]float64) (Terms, error)

	// Solve returns C'A^-1 C for a matrix C given by its columns.
	Solve(ctx context.Context, columns [][]float64) (*mat.Dense, error)

	// Joint is Predict, with the latent covariance in the upper triangle of a matrix.
	Joint(ctx context.Context, at data.Points, columns [][]float64) (Kriged, *mat.Dense, error)
}

// Predictor is the part of a solver that kriges.
type Predictor interface {
	// Predict kriges each column of values at the points z: K(z, x) A^-1 column.
	Predict(ctx context.Context, at data.Points, columns [][]float64) (Kriged, error)
}

// Kriged is simple kriging at a list of points.
type Kriged struct {
	Means    [][]float64 // by column and then point
	Variance []float64   // of the latent process; nil for a kernel that is not a covariance
	Notes    []string    // sentences on any approximation, which a reader must see

	// Error is the automatic solver's allowance for the root mean square distance of the first column's means from
	// the exact ones, in sds of an observation. It is 0 from an exact solver, and from one that does not check itself.
	Error float64
}

func newKriged(m *models.Model, points, columns int) Kriged {
	k := Kriged{Means: make([][]float64, columns)}
	for c := range k.Means {
		k.Means[c] = make([]float64, points)
	}
	if m.Traits.Definite {
		k.Variance = make([]float64, points)
	}
	return k
}

// slice returns a view of points [from, to).
func (kriged Kriged) slice(from, to int) (view Kriged) {
	for _, means := range kriged.Means {
		view.Means = append(view.Means, means[from:to])
	}
	if kriged.Variance != nil {
		view.Variance = kriged.Variance[from:to]
	}
	return view
}

// ErrNoCovariance is why a kernel without [models.Traits.Definite] gives only means.
var ErrNoCovariance = errors.New("the kernel is not a covariance (it may be asymmetric or indefinite), so it gives no sd")

// Regress fits y to a basis of one or more columns by generalised least squares.
func Regress(ctx context.Context, s Solver, y []float64, basis [][]float64) (linalg.Regression, error) {
	gram, err := s.Solve(ctx, append(slices.Clip(basis), y))
	if err != nil {
		return linalg.Regression{}, err
	}
	return linalg.NewRegression(gram)
}

// transformed returns copies of the columns, each changed in place by f.
func transformed(columns [][]float64, f func(x []float64)) [][]float64 {
	copies := make([][]float64, len(columns))
	for c, column := range columns {
		copies[c] = slices.Clone(column)
		f(copies[c])
	}
	return copies
}

// picked returns each column's values at the listed rows.
func picked(columns [][]float64, rows []int, s *Scratch) [][]float64 {
	kept := make([][]float64, len(columns))
	for c, column := range columns {
		kept[c] = data.Pick(s.Floats(len(rows)), column, rows)
	}
	return kept
}

package gp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
)

// NewModel builds a model for regression on so many inputs, with no data and no fitting. The kernel is a table
// as in an experiment file, such as {"kernel": "matern", "length_scale": 2}. A parameter that it leaves out
// stays at the starting value for data of unit size. One that it asks to have fitted is an error: use [Fit].
func NewModel(kernel Keys, nugget float64, inputs int) (*models.Model, error) {
	if inputs < 1 {
		return nil, fmt.Errorf("a model needs at least one input, not %d", inputs)
	}
	if asksToFit(kernel) {
		return nil, errors.New("NewModel has no data to fit a parameter to; give it a number, or use Fit")
	}
	if !vec.Finite(nugget) {
		return nil, fmt.Errorf("the nugget must be finite, not %v", nugget)
	}
	spec, err := models.NewSpec(kernel)
	if err != nil {
		return nil, err
	}
	unit, err := data.FromRows([][]float64{make([]float64, inputs)}, []float64{1})
	if err != nil {
		return nil, err
	}
	return models.New(spec, models.Fixed(nugget), models.NewContext(unit, rng.New(1, rng.Weights, 0)))
}

// asksToFit reports whether a setting is, or holds, "fit" or { start = ... }.
func asksToFit(setting any) bool {
	switch s := setting.(type) {
	case string:
		return s == "fit"
	case []any:
		return slices.ContainsFunc(s, asksToFit)
	case []Keys:
		return slices.ContainsFunc(s, func(part Keys) bool { return asksToFit(part) })
	case Keys:
		return s["start"] != nil || slices.ContainsFunc(slices.Collect(maps.Values(s)), asksToFit)
	}
	return false
}

// Prior is a Gaussian process before any data.
type Prior struct {
	Model *models.Model
	Mean  func(point []float64) float64 // known, and added to the model's own; nil for zero
}

// knownMeans returns the part of the mean that is not estimated with the posterior.
func (p Prior) knownMeans(at data.Points) []float64 {
	means := make([]float64, at.Len())
	if !estimatesMean(p.Model) {
		means = p.Model.Means(at)
	}
	if p.Mean != nil {
		var point []float64
		for i := range means {
			point = at.Coordinates(point, i)
			means[i] += p.Mean(point)
		}
	}
	return means
}

// Condition returns the process given the values y at the points x, which it keeps.
// It is exact: it takes time cubic in their number, and memory quadratic.
func (p Prior) Condition(ctx context.Context, x data.Points, y []float64) (*Posterior, error) {
	if err := accepts(p.Model, x); err != nil {
		return nil, err
	}
	if x.Len() != len(y) {
		return nil, fmt.Errorf("%d points have %d values", x.Len(), len(y))
	}
	if slices.ContainsFunc(y, func(value float64) bool { return !vec.Finite(value) }) {
		return nil, errors.New("a value is not finite; leave gaps out of the points")
	}
	solver := likelihood.NewDense(p.Model, x, 0)
	if _, err := solver.Solve(ctx, [][]float64{y}); err != nil {
		return nil, err
	}
	return p.condition(ctx, solver, x, y)
}

// Sample draws from the process at the points: see [Posterior.Sample]. The model's own mean is taken as known.
func (p Prior) Sample(at data.Points, of Quantity, count int, seed int64) ([][]float64, error) {
	if err := accepts(p.Model, at); err != nil {
		return nil, err
	}
	if !p.Model.Traits.Definite {
		return nil, ErrNoCovariance
	}
	if at.Len() == 0 {
		return nil, errNoPoints
	}
	mean, covariance := p.knownMeans(at), p.Model.Matrix(at, at)
	if estimatesMean(p.Model) {
		vec.AddTo(mean, mean, p.Model.Means(at))
	}
	linalg.AddDiagonal(covariance, of.noise(p.Model))
	return draw(mean, mat.NewSymDense(at.Len(), covariance.RawMatrix().Data), count, seed)
}

package models

import (
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// Mean is a sum of known functions of a point, each times a coefficient. The zero value has no terms, and is zero.
// The coefficients come from least squares, so a fitter holds them.
type Mean struct{ terms []term }

// term is a column of the points, less a constant.
type term struct {
	name   string
	column func(data.Points) []float64
	centre float64
}

// ConstantMean returns the mean of ordinary kriging.
func ConstantMean() Mean {
	return Mean{[]term{{name: "constant", column: func(p data.Points) []float64 { return make([]float64, p.Len()) }, centre: -1}}}
}

// With adds a linear term, centred on the training points. It leaves out one that the earlier terms already
// explain there, as they do a column that never varies.
func (m Mean) With(name string, column func(data.Points) []float64, train data.Points) Mean {
	values := column(train)
	longer := Mean{append(slices.Clip(m.terms), term{name, column, vec.Sum(values) / float64(len(values))})}
	if slices.Min(values) == slices.Max(values) || !linalg.LastIsIndependent(longer.Basis(train)) {
		return m
	}
	return longer
}

// Len returns the number of terms.
func (m Mean) Len() int { return len(m.terms) }

// Basis returns each term's values at the points.
func (m Mean) Basis(at data.Points) [][]float64 {
	basis := make([][]float64, len(m.terms))
	for k, t := range m.terms {
		basis[k] = make([]float64, at.Len())
		vec.AddConstTo(basis[k], -t.centre, t.column(at))
	}
	return basis
}

// LeastSquares returns the coefficients that fit observations best, and the residuals.
func (m Mean) LeastSquares(o *data.Observations) (coefficients []float64, residuals *data.Observations, err error) {
	if m.Len() == 0 {
		return nil, o, nil
	}
	basis := m.Basis(o.Points())
	regression, err := linalg.NewRegression(linalg.Gram(append(slices.Clip(basis), o.Value)))
	residuals = o.WithValues(slices.Clone(o.Value))
	regression.Subtract(residuals.Value, basis)
	return regression.Coefficients, residuals, err
}

// SetMean gives a model with mean zero another.
func (m *Model) SetMean(mean Mean, coefficients []float64) {
	m.Mean, m.Values = mean, append(m.Values, coefficients...)
	for k, t := range mean.terms {
		m.Parameters = append(m.Parameters, Parameter{Name: "mean_" + t.name, Start: coefficients[k], Held: true})
	}
}

// Means returns the mean at each point.
func (m *Model) Means(at data.Points) []float64 {
	means := make([]float64, at.Len())
	for k, column := range m.Mean.Basis(at) {
		vec.Axpy(means, m.Split(m.Values).Mean[k], column)
	}
	return means
}

// Residuals returns the observations less the mean.
func (m *Model) Residuals(o *data.Observations) *data.Observations {
	if m.Mean.Len() == 0 {
		return o
	}
	residuals := m.Means(o.Points())
	vec.SubTo(residuals, o.Value, residuals)
	return o.WithValues(residuals)
}

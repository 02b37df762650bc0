package models

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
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
	if slices.Min(values) == slices.Max(values) || !lastIsIndependent(longer.Basis(train)) {
		return m
	}
	return longer
}

// lastIsIndependent reports whether the last column keeps some of its length after Gram-Schmidt. It overwrites the columns.
func lastIsIndependent(columns [][]float64) bool {
	const least = 1e-5
	last := columns[len(columns)-1]
	length := math.Sqrt(vec.Dot(last, last))
	for k, column := range columns[:len(columns)-1] {
		for _, later := range columns[k+1:] {
			vec.Axpy(later, -vec.Dot(column, later)/vec.Dot(column, column), column)
		}
	}
	return math.Sqrt(vec.Dot(last, last)) > least*length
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

// SetMean gives a model with mean zero another, whose coefficients start at zero.
func (m *Model) SetMean(mean Mean) {
	m.Mean = mean
	for _, t := range mean.terms {
		m.Parameters, m.Values = append(m.Parameters, Parameter{Name: "mean_" + t.name, Held: true}), append(m.Values, 0)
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
	residuals := *o
	residuals.Value = m.Means(o.Points())
	vec.SubTo(residuals.Value, o.Value, residuals.Value)
	return &residuals
}

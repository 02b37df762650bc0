package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// Gram returns the matrix of the columns' inner products.
func Gram(columns [][]float64) *mat.Dense {
	gram := mat.NewDense(len(columns), len(columns), nil)
	for i, a := range columns {
		for j, b := range columns[:i+1] {
			product := vec.Dot(a, b)
			gram.Set(i, j, product)
			gram.Set(j, i, product)
		}
	}
	return gram
}

// Regression is a least-squares fit of y to the columns of F, in the inner product of some A^-1.
// The zero value has no columns.
type Regression struct {
	Coefficients []float64 // (F'A^-1 F)^-1 F'A^-1 y
	Information  Cholesky  // of F'A^-1 F, the inverse of the coefficients' covariance
}

// ErrCollinear is why a regression has no unique solution.
var ErrCollinear = errors.New("the data do not determine the mean's coefficients")

// NewRegression solves the normal equations. gram holds the inner products of one or more columns of F, and last y.
func NewRegression(gram *mat.Dense) (Regression, error) {
	terms := gram.RawMatrix().Rows - 1
	s := new(Scratch)
	information := s.Matrix(terms, terms)
	information.Copy(gram)
	factor, err := NewCholesky(information, s)
	if err != nil {
		return Regression{}, ErrCollinear
	}
	coefficients := mat.Col(nil, terms, gram)[:terms]
	factor.Solve(coefficients)
	return Regression{coefficients, factor}, nil
}

// Subtract replaces y by its residuals from the columns.
func (r Regression) Subtract(y []float64, columns [][]float64) {
	for k, coefficient := range r.Coefficients {
		vec.Axpy(y, -coefficient, columns[k])
	}
}

// Errors returns the loadings of combinations of the coefficients on independent standard normal errors.
// Combination i has the weight weights[k][i] on coefficient k, and its loadings are column i of the result.
func (r Regression) Errors(weights [][]float64) *mat.Dense {
	s := new(Scratch)
	loadings := s.Matrix(len(weights), len(weights[0]))
	for k, row := range weights {
		copy(loadings.RawRowView(k), row)
	}
	r.Information.ForwardMatrix(loadings, s)
	return loadings
}

// AddColumnProducts adds the diagonal of a'b to dst. Matrices that are nil add nothing.
func AddColumnProducts(dst []float64, a, b *mat.Dense) {
	if a == nil {
		return
	}
	for i := range a.RawMatrix().Rows {
		vec.MulAdd(dst, a.RawRowView(i), b.RawRowView(i))
	}
}

// LastIsIndependent reports whether the last column keeps some of its length after Gram-Schmidt. It overwrites the columns.
func LastIsIndependent(columns [][]float64) bool {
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

// Draw returns scale U'z for standard normal z, which has the covariance scale^2 A.
func (c Cholesky) Draw(scale float64, normal func() float64) []float64 {
	x := make([]float64, c.U.RawMatrix().Rows)
	for r := range x {
		vec.Axpy(x[r:], scale*normal(), c.U.RawRowView(r)[r:])
	}
	return x
}

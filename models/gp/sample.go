package gp

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
)

// Sample returns count independent draws, each of the values at all the points jointly.
// The covariance may be singular, as on a fine grid: it is factorised with pivoting, and no jitter is added.
func (p *Posterior) Sample(at data.Points, of Quantity, count int, seed int64) ([][]float64, error) {
	mean, covariance, err := p.Joint(at, of)
	if err != nil {
		return nil, err
	}
	return draw(mean, covariance, count, seed)
}

// draw overwrites the covariance.
func draw(mean []float64, covariance *mat.SymDense, count int, seed int64) ([][]float64, error) {
	if count < 0 {
		return nil, fmt.Errorf("the number of samples must not be negative, and is %d", count)
	}
	n := len(mean)
	order := make([]int, n)
	const defaultTolerance = -1
	root, rank, _ := lapack64.Pstrf(covariance.RawSymmetric(), order, defaultTolerance, make([]float64, 2*n))
	draws := make([][]float64, count)
	for d := range draws {
		draws[d] = slices.Clone(mean)
		for i, departure := range correlated(root, rank, rng.New(seed, rng.Samples, d)) {
			draws[d][order[i]] += departure
		}
	}
	return draws, nil
}

// correlated returns U'z for standard normal z, where U is the first rank rows of root.
func correlated(root blas64.Triangular, rank int, random *rng.Stream) []float64 {
	x := make([]float64, root.N)
	for r := range rank {
		vec.Axpy(x[r:], random.Normal(), root.Data[r*root.Stride:][r:root.N])
	}
	return x
}

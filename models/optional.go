package models

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
)

// A kernel may implement any of the interfaces in this file. Sums, products and transforms forward them all.

// Penalised is a kernel or transform with a prior on its parameters, which training adds to each batch's loss.
type Penalised interface {
	// Penalty returns the penalty and adds its gradient to grad.
	Penalty(grad, theta []float64) float64
}

// Staged is a kernel that weighted least squares fits a few parameters at a time.
type Staged interface {
	Stages() []Stage
}

// Stage is one step of a fit by weighted least squares, which holds every other parameter.
type Stage struct {
	Fit     []string // the parameters that the stage estimates
	Without []string // the parameters that the stage takes as 0
	Lags    [2]int   // the first and the last time lag
	Auto    bool     // the stage sees only the autocorrelation, averaged over stations
}

// Metric is a kernel that knows its correlation length along each axis.
// Nearest neighbours are found after dividing the axes by these lengths.
type Metric interface {
	Lengths(theta []float64) []float64
}

// Embedded is a kernel that knows a space in which its correlation is isotropic, with a length near 1.
// Unlike a Metric's lengths, that space can hold a rotation, a drift or a warp.
type Embedded interface {
	// Embed returns the points' coordinates in that space, by axis. The space may have any number of axes.
	Embed(theta []float64, points data.Points) [][]float64
}

// Differentiable is a kernel that gives its gradient with respect to the points, which a fitted
// [Transform] needs. Any other kernel is differenced, at four more evaluations for each axis.
type Differentiable interface {
	// EvalPoints is Eval, with a pullback that also covers the points.
	EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) PointPullback
}

// PointPullback is a Pullback that also adds to byPoints[a][p] the derivative of sum_ij weights[i][j] k_ij
// with respect to coordinate a of point p. The points are the rows and then the columns.
// An axis whose derivatives are not wanted is nil, or lies past the end of byPoints.
type PointPullback func(grad []float64, byPoints [][]float64, weights *mat.Dense)

// parametersOnly returns the pullback that leaves out the points.
func (p PointPullback) parametersOnly() Pullback {
	return func(grad []float64, weights *mat.Dense) { p(grad, nil, weights) }
}

// penaltyOf returns the penalty of a kernel or transform, or 0 if it has none.
func penaltyOf(owner any, grad, theta []float64) float64 {
	if prior, ok := owner.(Penalised); ok {
		return prior.Penalty(grad, theta)
	}
	return 0
}

// stagesOf returns a kernel's stages, if it has any.
func stagesOf(k Kernel) []Stage {
	if staged, ok := k.(Staged); ok {
		return staged.Stages()
	}
	return nil
}

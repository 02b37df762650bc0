package gp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
)

// ErrNoCovariance is why a kernel without [models.Traits.Definite] gives only means.
var ErrNoCovariance = likelihood.ErrNoCovariance

// ErrNewSite is why a kernel without [models.Traits.NewSites] predicts only at the data's stations.
var ErrNewSite = errors.New("the kernel has values only at the stations that it was fitted to")

var errNoPoints = errors.New("there is no point to predict at")

// Quantity is what a variance or a sample is of.
type Quantity int

// An observation is the latent process plus noise, whose variance is the model's nugget.
const (
	Observed Quantity = iota
	Latent
)

// noise returns the variance that the quantity adds to the latent process.
func (q Quantity) noise(m *models.Model) float64 {
	if q == Latent {
		return 0
	}
	return m.Noise()
}

// Posterior is a process given observations y at points x, on the scale that the model was fitted on.
// With A = K(x, x) + nugget I, at points z its mean is mu(z) + K(z, x) A^-1 (y - mu(x)) and its covariance is
// K(z, z) - K(z, x) A^-1 K(x, z). A mean mu = F b is estimated by generalised least squares, which adds
// R (F'A^-1 F)^-1 R' with R = F(z) - K(z, x) A^-1 F(x). It serves many goroutines at once.
type Posterior struct {
	prior     Prior
	predictor likelihood.Predictor
	columns   [][]float64 // y - mu(x), and then the columns of F
	trend     linalg.Regression
	pipeline  *data.Pipeline // that prepared y, if any did
}

// estimatesMean reports whether a posterior estimates the model's mean. Without a covariance the mean stays as it was fitted.
func estimatesMean(m *models.Model) bool { return m.Mean.Len() > 0 && m.Traits.Definite }

// condition estimates the trend with the same solver that will predict.
func (p Prior) condition(ctx context.Context, solver likelihood.Solver, x data.Points, y []float64) (*Posterior, error) {
	posterior := p.withTrend(linalg.Regression{}, solver, x, y)
	if !estimatesMean(p.Model) {
		return posterior, nil
	}
	var err error
	posterior.trend, err = likelihood.Regress(ctx, solver, posterior.columns[0], posterior.columns[1:])
	posterior.trend.Subtract(posterior.columns[0], posterior.columns[1:])
	return posterior, err
}

// withTrend takes a trend that was estimated from other observations.
func (p Prior) withTrend(trend linalg.Regression, predictor likelihood.Predictor, x data.Points, y []float64) *Posterior {
	residuals := p.knownMeans(x)
	vec.SubTo(residuals, y, residuals)
	posterior := &Posterior{prior: p, predictor: predictor, columns: [][]float64{residuals}, trend: trend}
	if estimatesMean(p.Model) {
		posterior.columns = append(posterior.columns, p.Model.Mean.Basis(x)...)
		trend.Subtract(residuals, posterior.columns[1:])
	}
	return posterior
}

// addMean returns the posterior means, given the kriged columns, and the loadings of the trend's errors, or nil.
func (p *Posterior) addMean(at data.Points, kriged likelihood.Kriged) (mean []float64, loadings *mat.Dense) {
	mean = p.prior.knownMeans(at)
	vec.AddTo(mean, mean, kriged.Means[0])
	if !estimatesMean(p.prior.Model) || at.Len() == 0 {
		return mean, nil
	}
	basis := p.prior.Model.Mean.Basis(at)
	for k, column := range basis {
		vec.Axpy(mean, p.trend.Coefficients[k], column)
		vec.SubTo(column, column, kriged.Means[1+k])
	}
	return mean, p.trend.Errors(basis)
}

// Predict returns the mean and the variance at each point, on all cores.
// A kernel that is not a covariance gives a nil variance: see [ErrNoCovariance].
func (p *Posterior) Predict(ctx context.Context, at data.Points, of Quantity) (mean, variance []float64, err error) {
	mean, kriged, err := p.predict(ctx, at, of)
	return mean, kriged.Variance, err
}

func (p *Posterior) predict(ctx context.Context, at data.Points, of Quantity) (mean []float64, kriged likelihood.Kriged, err error) {
	if err := accepts(p.prior.Model, at); err != nil {
		return nil, kriged, err
	}
	if kriged, err = p.predictor.Predict(ctx, at, p.columns); err != nil {
		return nil, kriged, err
	}
	mean, loadings := p.addMean(at, kriged)
	linalg.AddColumnProducts(kriged.Variance, loadings, loadings)
	vec.AddConstTo(kriged.Variance, of.noise(p.prior.Model), kriged.Variance)
	return mean, kriged, nil
}

// Joint returns the mean and the full covariance at one or more points.
func (p *Posterior) Joint(at data.Points, of Quantity) (mean []float64, covariance *mat.SymDense, err error) {
	return p.joint(context.Background(), at, of)
}

func (p *Posterior) joint(ctx context.Context, at data.Points, of Quantity) ([]float64, *mat.SymDense, error) {
	m := p.prior.Model
	if err := accepts(m, at); err != nil {
		return nil, nil, err
	}
	solver, isSolver := p.predictor.(likelihood.Solver)
	switch {
	case !m.Traits.Definite:
		return nil, nil, ErrNoCovariance
	case at.Len() == 0:
		return nil, nil, errNoPoints
	case !isSolver:
		return nil, nil, errors.New("predictions in a rolling window see different observations, so they have no joint distribution")
	}
	kriged, k, err := solver.Joint(ctx, at, p.columns)
	if err != nil {
		return nil, nil, err
	}
	mean, loadings := p.addMean(at, kriged)
	if loadings != nil {
		linalg.AddMul(k, 1, loadings, linalg.Transposed, loadings, linalg.Plain, new(linalg.Scratch))
	}
	linalg.AddDiagonal(k, of.noise(m))
	return mean, mat.NewSymDense(at.Len(), k.RawMatrix().Data), nil
}

// accepts refuses points at which a model has no values.
func accepts(m *models.Model, at data.Points) error {
	switch {
	case m == nil:
		return errors.New("there is no model; make one with Fit or NewModel")
	case at.Len() == 0 && len(at.Axes) == 0:
		return nil
	case len(at.Axes) != m.Dims:
		return fmt.Errorf("the points have %d axes, but the model has %d", len(at.Axes), m.Dims)
	case len(at.Covariates) != m.Covariates:
		return fmt.Errorf("the points have %d covariates, but the data have %d", len(at.Covariates), m.Covariates)
	}
	if err := at.Check(); err != nil {
		return err
	}
	return Reaches(m.Traits, at)
}

// Reaches returns [ErrNewSite] if a kernel has no values at some of the points.
func Reaches(traits models.Traits, at data.Points) error {
	if !traits.NewSites && at.Len() > 0 && (at.Site == nil || slices.Contains(at.Site, data.NewSite)) {
		return ErrNewSite
	}
	return nil
}

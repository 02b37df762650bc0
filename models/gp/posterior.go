package gp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// ErrNoCovariance is why a kernel without [models.Traits.Definite] gives only means.
var ErrNoCovariance = errors.New("the kernel is not a covariance (it may be asymmetric or indefinite), so it gives no sd")

// ErrNewSite is why a kernel without [models.Traits.NewSites] predicts only at the data's stations.
var ErrNewSite = errors.New("the kernel has values only at the stations that it was fitted to")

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
	return m.Scale * m.Nugget()
}

// Prior is a Gaussian process before any data.
type Prior struct {
	Model *models.Model
	Mean  func(point []float64) float64 // nil for zero
}

func (p Prior) means(at data.Points) []float64 {
	means := make([]float64, at.Len())
	if p.Mean == nil {
		return means
	}
	point := make([]float64, len(at.Axes))
	for i := range means {
		for a, axis := range at.Axes {
			point[a] = axis[i]
		}
		means[i] = p.Mean(point)
	}
	return means
}

// Posterior is a process given observations y at points x. With A = K(x, x) + nugget I, at points z its
// mean is mu(z) + K(z, x) A^-1 (y - mu(x)) and its covariance is K(z, z) - K(z, x) A^-1 K(x, z).
// Both K and the nugget include the model's scale. It serves many goroutines at once.
type Posterior struct {
	prior   Prior
	system  system
	weights []float64 // A^-1 (y - mu(x))
}

// Condition returns the process given the values y at the points x, which it keeps.
// It takes time cubic in their number, and memory quadratic.
func (p Prior) Condition(ctx context.Context, x data.Points, y []float64) (*Posterior, error) {
	if x.Len() != len(y) {
		return nil, fmt.Errorf("%d points have %d values", x.Len(), len(y))
	}
	if slices.ContainsFunc(y, func(value float64) bool { return !vec.Finite(value) }) {
		return nil, errors.New("a value is not finite; leave gaps out of the points")
	}
	var s linalg.Scratch
	s.Share(ctx)
	system, err := newSystem(p.Model, x, &s)
	if err != nil {
		return nil, err
	}
	weights := p.means(x)
	vec.SubTo(weights, y, weights)
	system.solve(weights)
	return &Posterior{prior: p, system: system, weights: weights}, nil
}

// Predict returns the mean and the variance at each point, on all cores.
// A kernel that is not a covariance gives a nil variance: see [ErrNoCovariance].
func (p *Posterior) Predict(ctx context.Context, at data.Points, of Quantity) (mean, variance []float64, err error) {
	const block = 192
	if err := p.accepts(at); err != nil {
		return nil, nil, err
	}
	mean = p.prior.means(at)
	if p.prior.Model.Traits.Definite {
		variance = make([]float64, at.Len())
	}
	err = parallel.For(ctx, (at.Len()+block-1)/block, func() func(int) error {
		var s linalg.Scratch
		return func(b int) error {
			s.Reset()
			from, to := b*block, min((b+1)*block, at.Len())
			part := at.Slice(from, to)
			cross := p.system.cross(part, &s)
			if err := addMeans(mean[from:to], cross, p.weights); err != nil || variance == nil {
				return err
			}
			return p.system.variances(variance[from:to], part, p.system.whiten(cross, &s), of, &s)
		}
	})
	return mean, variance, err
}

// Joint returns the mean and the full covariance at one or more points.
func (p *Posterior) Joint(at data.Points, of Quantity) (mean []float64, covariance *mat.SymDense, err error) {
	m, n := p.prior.Model, at.Len()
	if !m.Traits.Definite {
		return nil, nil, ErrNoCovariance
	}
	if n == 0 {
		return nil, nil, errors.New("there is no point to predict at")
	}
	if err := p.accepts(at); err != nil {
		return nil, nil, err
	}
	var s linalg.Scratch
	mean, cross := p.prior.means(at), p.system.cross(at, &s)
	if err := addMeans(mean, cross, p.weights); err != nil {
		return nil, nil, err
	}
	variance, white := make([]float64, n), p.system.whiten(cross, &s)
	if err := p.system.variances(variance, at, white, of, &s); err != nil {
		return nil, nil, err
	}
	k := mat.NewDense(n, n, nil)
	m.Covariance(k, at)
	if white != nil {
		linalg.AddMul(k, -1, white, linalg.Transposed, white, linalg.Plain, &s)
	}
	for i, v := range variance {
		k.Set(i, i, v)
	}
	return mean, mat.NewSymDense(n, k.RawMatrix().Data), nil
}

func (p *Posterior) accepts(at data.Points) error {
	if x := p.system.inputs; x.Len() > 0 && at.Len() > 0 && len(at.Axes) != len(x.Axes) {
		return fmt.Errorf("the points have %d axes, but the data have %d", len(at.Axes), len(x.Axes))
	}
	return Reaches(p.prior.Model.Traits, at)
}

// Reaches returns [ErrNewSite] if a kernel has no values at some of the points.
func Reaches(traits models.Traits, at data.Points) error {
	if !traits.NewSites && at.Len() > 0 && (at.Site == nil || slices.Contains(at.Site, data.NewSite)) {
		return ErrNewSite
	}
	return nil
}

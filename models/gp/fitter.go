package gp

import (
	"context"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/registry"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/likelihood"
	"github.com/covlab/covlab/models"
)

// Fitter is a way to estimate a model's parameters, with its settings: a pointer to a struct whose fields
// carry toml and help tags, as a kernel's do.
type Fitter interface {
	Traits() FitterTraits

	// Check refuses a fit before any work. The model is at its starting values.
	Check(start *models.Model, p Problem) error

	// Fit returns a model that it got from p.Start, with its free values moved.
	Fit(ctx context.Context, p Problem) (*models.Model, Record, error)
}

// FitterTraits are a fitter's promises.
type FitterTraits struct {
	Random   bool // its fits differ by seed
	Portable bool // its fits have the same bits on every CPU
}

// selective is a fitter that reads only some of a problem's Sampling and Solver, so that a change to the others repeats no fit.
type selective interface {
	Given(start *models.Model, p Problem) Settings
}

var fitters = registry.Registry[func() Fitter]{Kind: "fit"}

// RegisterFitter makes a fitter available as a value of the key fit. Call it from an init function.
// newFitter returns the fitter with its settings at their defaults.
func RegisterFitter(name string, newFitter func() Fitter) { fitters.Add(name, newFitter) }

// Fitters lists the names of the registered fitters.
func Fitters() []string { return fitters.Names() }

// Problem is what a fitter is given.
type Problem struct {
	Train    *data.Observations // prepared
	Sampling data.Sampling
	Solver   likelihood.Policy
	Seed     int64 // 0 for a model that draws nothing at random

	spec         Spec
	context      models.Context
	mean         models.Mean
	coefficients []float64           // of the mean, by ordinary least squares
	adjustStart  func(*models.Model) // if set, it changes each model as Start builds it
}

func newProblem(observations *data.Observations, s Settings) (p Problem, err error) {
	if err := observations.Check(); err != nil {
		return p, err
	}
	if s, err = s.withDefaults(); err != nil {
		return p, err
	}
	p = Problem{Train: observations, Sampling: s.Sampling, Solver: s.Solver}
	if p.spec, err = NewSpec(s.Model); err != nil {
		return p, err
	}
	p.Solver.Choice = p.spec.Choice
	if p.spec.Random() {
		p.Seed = *s.Seed
	}
	if observations.Pipeline == nil {
		if p.Train, err = observations.Prepare(data.DefaultPreparation()); err != nil {
			return p, err
		}
	}
	p.mean = p.spec.meanOf(p.Train)
	var residuals *data.Observations
	if p.coefficients, residuals, err = p.mean.LeastSquares(p.Train); err != nil {
		return p, err
	}
	p.context = models.NewContext(residuals, nil)
	return p, nil
}

func (p Problem) check() (*models.Model, error) {
	start, err := p.Start(0)
	if err != nil {
		return nil, err
	}
	return start, p.spec.Fitter.Check(start, p)
}

// Start builds the model at the starting values of one attempt, counted from 0. A later attempt draws a network's
// weights afresh, or adds standard normal noise to other kernels' starting values on the fitting scale.
func (p Problem) Start(attempt int) (*models.Model, error) {
	c := p.context
	c.Random = rng.New(p.Seed, rng.Weights, attempt)
	model, err := models.New(p.spec.Kernel, p.spec.nugget(p.Train), c)
	if err != nil {
		return nil, err
	}
	model.SetMean(p.mean, p.coefficients)
	if p.adjustStart != nil {
		p.adjustStart(model)
	}
	if attempt == 0 || model.Traits.Random {
		return model, nil
	}
	x, noise := model.Free(), rng.New(p.Seed, rng.Restart, attempt)
	for i := range x {
		x[i] += noise.Normal()
	}
	model.SetFree(x)
	return model, nil
}

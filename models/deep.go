package models

import (
	"errors"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name:     "deep",
		Formula:  "variance matern(sqrt(r^2 + |g(x') - g(x)|^2)), with g a tanh network of the inputs",
		New:      func() Builder { return &Deep{Smoothness: Fixed(1.5), Hidden: 8, Stiffness: 1} },
		Training: map[string]any{"fit": "validated"},
	})
}

// Deep is the settings of a Matérn kernel on the inputs and on a network's features of them. It is a definite kernel
// of transformed points, so it is definite for all weights. On station data the network sees only the position.
type Deep struct {
	Matern
	Hidden    int     `toml:"hidden" min:"0" max:"1024" help:"tanh units in the network; 0 leaves a matern"`
	Stiffness float64 `toml:"stiffness" min:"0" help:"a factor on the precision of the weights' normal prior"`
}

// These were chosen on made-up functions.
const (
	deepFeatures = 2

	// The sds of the prior, at a stiffness of 1.
	deepInputSD, deepOutputSD = 0.7, 1

	// The sds of the starting weights: of a unit's argument, and of a feature.
	deepStartSD, deepStartFeatureSD = 1, 3
)

func (*Deep) Traits() Traits {
	return Traits{Definite: true, Stationary: true, NewSites: true, Random: true}
}

func (d *Deep) Build(c Context) (Kernel, error) {
	if c.timeOnly {
		return nil, errors.New("the deep kernel is stationary in time, so on station data it needs a space axis")
	}
	matern, err := d.Matern.Build(c)
	if err != nil || d.Hidden == 0 {
		return matern, err
	}
	return Transformed(matern.(*radial).withUnitAxes(deepFeatures), newFeatures(c, d), c, Scales{}), nil
}

// features is the Transform that appends a network's outputs to a point's axes.
type features struct {
	layer      tanhLayer
	inputs     standardiser
	parameters []Parameter
	precisions []float64 // of each weight's prior, divided by the number of training values as the loss is
}

func newFeatures(c Context, d *Deep) *features {
	f := &features{layer: tanhLayer{len(c.Train.Sites), d.Hidden, deepFeatures}, inputs: newStandardiser(c.Train)}
	add := func(count int, startSD, priorSD float64) {
		for range count {
			f.parameters = append(f.parameters, Parameter{Start: startSD * c.Random.Normal()})
			f.precisions = append(f.precisions, d.Stiffness/(priorSD*priorSD*float64(c.Train.Len())))
		}
	}
	for range d.Hidden {
		add(f.layer.inputs, deepStartSD/math.Sqrt(float64(f.layer.inputs)), deepInputSD)
		add(1, deepStartSD, deepInputSD)
		add(deepFeatures, deepStartFeatureSD/math.Sqrt(float64(d.Hidden)), deepOutputSD)
	}
	return f
}

func (f *features) Parameters() []Parameter { return f.parameters }

func (f *features) Apply(theta []float64, points data.Points, s *Scratch) (data.Points, TransformPullback) {
	axes := len(points.Axes)
	outputs, pullback := f.layer.apply(theta, f.inputs.apply(points.Axes[:f.layer.inputs], s), s)
	return data.Points{Axes: slices.Concat(points.Axes, outputs)}, func(grad []float64, byPoints, byMapped [][]float64) {
		byInputs := zeroLists(min(len(byPoints), f.layer.inputs), points.Len(), s)
		pullback(grad, byInputs, byMapped[axes:])
		for a, byInput := range byInputs {
			vec.Axpy(byMapped[a], 1/f.inputs.sds[a], byInput)
		}
		for a, byAxis := range byMapped[:axes] {
			addToAxis(byPoints, a, 1, byAxis)
		}
	}
}

// Penalty is minus the log density of the weights' prior, by training value.
func (f *features) Penalty(grad, theta []float64) float64 {
	slopes := make([]float64, len(theta))
	vec.MulTo(slopes, f.precisions, theta)
	vec.AddTo(grad, grad, slopes)
	return float64(vec.Dot(slopes, theta) / 2)
}

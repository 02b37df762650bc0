package models

import (
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
)

func init() {
	Register(Definition{
		Name:    "neural",
		Formula: "exp(-(mean_h(o_h tanh(w_h . lag / input_scale + b_h)) + c))",
		New:     func() Builder { return &Neural{Hidden: 20} },
		Training: map[string]any{
			"fit": "sgd", "objective": "mse", "steps": int64(10000),
			"learning_rate": 0.1, "step_limit": 0.01, "nugget": 1e-4,
		},
		NoisyRows: true,
	})
}

// Neural is the kernel of Horrell (2017): a network with one hidden layer, applied to the lag.
// It is neither symmetric nor definite.
type Neural struct {
	Hidden     int    `toml:"hidden" min:"1" max:"4096" help:"number of tanh units"`
	InputScale *Value `toml:"input_scale" help:"divides the lags: one number, or one for each axis; by default 1 in degrees, and otherwise a spacing taken from the data"`
}

func (*Neural) Traits() Traits { return Traits{Stationary: true, NewSites: true, Random: true} }

func (n *Neural) Build(c Context) (Kernel, error) {
	const weightSD = 0.5
	scales, err := n.inputScales(c)
	if err != nil {
		return nil, err
	}
	k := &network{hidden: n.Hidden, dims: len(c.Axes)}
	for range k.hidden*(k.dims+2) + 1 {
		k.parameters = append(k.parameters, Parameter{Start: weightSD * c.Random.Normal()})
	}
	k.parameters = append(k.parameters, scales...)
	return k, nil
}

func (n *Neural) inputScales(c Context) ([]Parameter, error) {
	// However close the sites, lags across the region must stay in the range where tanh is not saturated.
	const maxScalesAcross = 4
	scales := make([]Parameter, len(c.Axes))
	for a, axis := range c.Axes {
		scale := c.Scales.Spacing[a]
		switch {
		case c.Degrees:
			scale = 1
		case a < len(c.Train.Sites):
			scale = max(scale, c.Scales.Extent[a]/maxScalesAcross)
		}
		scales[a] = Parameter{Name: "input_scale_" + axis.Name, Unit: lengthUnit(axis), Start: scale, Range: Positive, Held: n.InputScale == nil}
	}
	if n.InputScale == nil {
		return scales, nil
	}
	return n.InputScale.Resolve("input_scale", scales...)
}

type network struct {
	hidden, dims int
	parameters   []Parameter
}

// layers are the parts of a network's theta, or of its gradient, in their order there.
type layers struct {
	weights    []float64 // by unit and then axis
	bias       []float64
	output     []float64
	outputBias *float64
	scales     []float64
}

func (k *network) layers(theta []float64) layers {
	weights, rest := theta[:k.hidden*k.dims], theta[k.hidden*k.dims:]
	return layers{weights, rest[:k.hidden], rest[k.hidden : 2*k.hidden], &rest[2*k.hidden], rest[2*k.hidden+1:]}
}

func (k *network) Parameters() []Parameter { return k.parameters }

func (k *network) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	pass := newNetworkPass(k.layers(theta), rows, cols, s)
	pass.eachTile(func() { pass.values(dst) })
	return func(grad []float64, weights *mat.Dense) {
		pass.eachTile(func() { pass.pullback(k.layers(grad), weights, dst) })
	}
}

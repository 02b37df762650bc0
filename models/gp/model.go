// Package gp fits Gaussian processes, and predicts with them.
package gp

import (
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
)

// NewModel builds a model for regression on so many inputs, with no data and no fitting. The kernel is a table
// as in an experiment file, such as {"kernel": "matern", "length_scale": 2}. A parameter that it leaves out
// stays at the starting value for data of unit size.
func NewModel(kernel map[string]any, nugget float64, inputs int) (*models.Model, error) {
	if inputs < 1 {
		return nil, fmt.Errorf("a model needs at least one input, not %d", inputs)
	}
	spec, err := models.NewSpec(kernel)
	if err != nil {
		return nil, err
	}
	var set data.Set
	for a := range inputs {
		set.Axes = append(set.Axes, data.Axis{Name: fmt.Sprint("x", a+1)})
	}
	unit := &data.Observations{Sites: slices.Repeat([][]float64{{0}}, inputs), To: 1, Site: []int32{0}, Step: []int32{0}, Value: []float64{1}}
	return models.New(spec.Builder, models.Fixed(nugget), models.NewContext(&set, unit, rng.New(1, rng.Weights, 0)))
}

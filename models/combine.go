package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{Name: "sum", Formula: "k_1 + k_2 + ...", New: func() Builder { return new(Sum) }})
	Register(Definition{Name: "product", Formula: "k_1 k_2 ...", New: func() Builder { return new(Product) }})
}

// Combination is the settings of a kernel made of others. The parameters of part 2 are named part2_variance and so on.
type Combination struct {
	Parts []Spec `toml:"parts" help:"two or more tables, each with a kernel and its settings"`
}

// Sum is the settings of a sum of kernels.
type Sum struct{ Combination }

// Product is the settings of a product of kernels.
type Product struct{ Combination }

// Traits guarantees a property when every part does.
func (c Combination) Traits() Traits {
	all := Traits{Definite: true, Stationary: true, NewSites: true}
	for _, part := range c.Parts {
		t := part.Traits()
		all = Traits{all.Definite && t.Definite, all.Stationary && t.Stationary, all.NewSites && t.NewSites, all.Random || t.Random}
	}
	return all
}

// Definitions lists the kernels of the parts, and of the parts' parts.
func (c Combination) Definitions() (all []Definition) {
	for _, part := range c.Parts {
		all = append(all, part.Used()...)
	}
	return all
}

// Build starts the parts with equal shares of the variance.
func (k *Sum) Build(c Context) (Kernel, error) {
	c.Scales.Variance /= float64(len(k.Parts))
	return k.build(c, false)
}

// Build starts the first part with the variance, and the others at 1.
func (k *Product) Build(c Context) (Kernel, error) { return k.build(c, true) }

func (c Combination) build(whole Context, multiplied bool) (Kernel, error) {
	if len(c.Parts) < 2 {
		return nil, errors.New(`parts must list two or more kernels, as in parts = [{ kernel = "matern" }, { kernel = "periodic" }]`)
	}
	all, spacings := &parts{offsets: []int{0}, multiplied: multiplied}, map[string][]float64{}
	for i, spec := range c.Parts {
		own, name := whole, spec.Definition.Name
		if multiplied && i > 0 {
			own.Scales.Variance = 1
		}
		// Equal parts with equal starts would stay equal, so each repeat starts at a finer spacing.
		if last, repeated := spacings[name]; repeated {
			own.Scales.Spacing = slices.Clone(last)
			vec.ScaleTo(own.Scales.Spacing, 1.0/9, last)
		}
		spacings[name] = own.Scales.Spacing
		kernel, err := spec.Build(own)
		if err != nil {
			return nil, fmt.Errorf("part %d (%s): %w", i+1, name, err)
		}
		all.add(kernel, whole.Scales)
	}
	if slices.ContainsFunc(all.kernels, func(k Kernel) bool { return !HasEmbedding(k) }) {
		return all, nil
	}
	return embeddedParts{all, newProbes(whole)}, nil
}

// parts are kernels whose parameters follow one another in theta.
type parts struct {
	kernels    []Kernel
	points     []Differentiable // the kernels, with gradients for their points
	stages     []Stage
	offsets    []int
	parameters []Parameter
	multiplied bool // and not added
}

// add appends a part, whose parameters take its number into their names.
func (k *parts) add(kernel Kernel, scales Scales) {
	prefix, own := fmt.Sprintf("part%d_", len(k.kernels)+1), map[string]bool{}
	// One factor's variances scale a whole product: the first whose variances are all free to move.
	scaled := k.multiplied && Scalable(k.parameters)
	if k.multiplied && !scaled && Scalable(kernel.Parameters()) {
		for i := range k.parameters {
			k.parameters[i].Variance = false
		}
	}
	for _, p := range kernel.Parameters() {
		p.Variance = p.Variance && !scaled
		if p.Name != "" {
			own[p.Name], p.Name = true, prefix+p.Name
		}
		k.parameters = append(k.parameters, p)
	}
	// A stage may also name the nugget, which is the model's.
	renamed := func(names []string) []string {
		names = slices.Clone(names)
		for i, name := range names {
			if own[name] {
				names[i] = prefix + name
			}
		}
		return names
	}
	for _, stage := range stagesOf(kernel) {
		stage.Fit, stage.Without = renamed(stage.Fit), renamed(stage.Without)
		k.stages = append(k.stages, stage)
	}
	k.kernels, k.points = append(k.kernels, kernel), append(k.points, differentiable(kernel, scales))
	k.offsets = append(k.offsets, len(k.parameters))
}

func (k *parts) Parameters() []Parameter { return k.parameters }

// Stages lists those of one part after another.
func (k *parts) Stages() []Stage { return k.stages }

// of returns part i's entries of theta or of a gradient.
func (k *parts) of(i int, x []float64) []float64 { return x[k.offsets[i]:k.offsets[i+1]] }

func (k *parts) Penalty(grad, theta []float64) (penalty float64) {
	for i, kernel := range k.kernels {
		penalty += penaltyOf(kernel, k.of(i, grad), k.of(i, theta))
	}
	return penalty
}

func (k *parts) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	return k.EvalPoints(dst, theta, rows, cols, s).parametersOnly()
}

func (k *parts) EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) PointPullback {
	values, pullbacks := make([]*mat.Dense, len(k.kernels)), make([]PointPullback, len(k.kernels))
	for i, kernel := range k.points {
		values[i] = s.Matrix(dst.Dims())
		pullbacks[i] = kernel.EvalPoints(values[i], k.of(i, theta), rows, cols, s)
	}
	dst.Copy(values[0])
	for _, other := range values[1:] {
		k.join(dst, other)
	}
	return func(grad []float64, byPoints [][]float64, weights *mat.Dense) {
		own := s.Matrix(weights.Dims())
		for i, pullback := range pullbacks {
			// A factor's weights carry the other factors.
			own.Copy(weights)
			for j, other := range values {
				if k.multiplied && j != i {
					k.join(own, other)
				}
			}
			pullback(k.of(i, grad), byPoints, own)
		}
	}
}

// join adds other to dst, or multiplies dst by it.
func (k *parts) join(dst, other *mat.Dense) {
	operation := vec.AddTo
	if k.multiplied {
		operation = vec.MulTo
	}
	for i := range dst.RawMatrix().Rows {
		operation(dst.RawRowView(i), dst.RawRowView(i), other.RawRowView(i))
	}
}

// embeddedParts is a sum or product of kernels that all have embeddings.
type embeddedParts struct {
	*parts
	probes probes
}

// Embed puts the parts' spaces side by side, so that their squared distances add.
// In a sum, each part's is weighted by its share of the variance.
func (k embeddedParts) Embed(theta []float64, points data.Points) (axes [][]float64) {
	shares := slices.Repeat([]float64{1}, len(k.kernels))
	if !k.multiplied {
		for i, kernel := range k.kernels {
			shares[i] = k.probes.variance(kernel, k.of(i, theta))
		}
		vec.ScaleTo(shares, 1/vec.Sum(shares), shares)
	}
	for i, kernel := range k.kernels {
		for _, axis := range Embed(kernel, k.of(i, theta), points) {
			weighted := make([]float64, len(axis))
			vec.ScaleTo(weighted, math.Sqrt(shares[i]), axis)
			axes = append(axes, weighted)
		}
	}
	return axes
}

func (k embeddedParts) Lengths(theta []float64) []float64 { return k.probes.lengths(k, theta) }

package likelihood

import (
	"context"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// With a smooth kernel on many inputs, a few neighbours leave far more variance than the nugget. Vecchia's approximation
// then hardly sees the nugget, while predictions from all the data depend on it. Exact likelihoods of blocks do see it.

const (
	// BlockSize is the most observations in a block.
	BlockSize = 2000

	balls = 3 // blocks that are balls; one more is scattered
)

// WithBlocks returns the policy under which a large fit takes the exact likelihoods of a few blocks of so many observations.
func (p Policy) WithBlocks(size int) Policy {
	p.blockSize = size
	return p
}

// FittedValues returns how many of the observations a fit's likelihood rests on.
func (p Policy) FittedValues(obs *data.Observations) int {
	if p.blockSize > 0 {
		return min(obs.Len(), (balls+1)*p.blockSize)
	}
	return obs.Len()
}

// WantsBlocks reports whether a fit by neighbours misses much: whether the model expects four times as many
// to raise the log density by over 0.05 for each value, which is a tenth off its conditional variance.
func (p Policy) WantsBlocks(ctx context.Context, m *models.Model, obs *data.Observations) bool {
	const probed, more, mostGain = 32, 4, 0.05
	_, approximation := p.Fitting(m, obs)
	if approximation == "" || !p.checks(m) || more*p.count() > BlockSize {
		return false
	}
	points, metric := obs.Points(), newMetric(m, obs)
	placed, tree := metric.place(points), metric.tree(points)
	probes := data.Pick(nil, tree.Layout(), evenly(probed, obs.Len()))
	gain, err := NewSum(ctx, 1, len(probes), probed).Of(ctx, func(gain []float64, i int, w *Workspace) error {
		nearest := w.searchOf(tree).Nearest(coordinates(nil, placed, int(probes[i])), more*p.count()+1)
		many, err := logVariance(m, points, nearest, w)
		if err != nil {
			return err
		}
		few, err := logVariance(m, points, nearest[:min(p.count()+1, len(nearest))], w)
		gain[0] += (few - many) / 2
		return err
	})
	return err == nil && gain[0] > mostGain*float64(len(probes))
}

// logVariance returns the logarithm of the variance at the first of the listed points, given the others.
func logVariance(m *models.Model, points data.Points, index []int, w *Workspace) (float64, error) {
	points.Gather(&w.points, append(slices.Clone(index[1:]), index[0]))
	k := w.Matrix(len(index), len(index))
	m.Covariance(k, w.points)
	terms, err := conditionalDensity(k, w.Zeros(len(index)), &w.Scratch)
	return terms.LogDet, err
}

// composite is the automatic solver, with the gradient of a composite likelihood: the sum of the exact ones of blocks.
type composite struct {
	*automatic
	size    int
	blocks  [][]int // the ranks in each, as the first gradient chose them
	scratch Scratch
}

// chooseBlocks returns the coarsest observations, which show the long scales, and balls about places that lie apart.
func (c *composite) chooseBlocks(r ranking) [][]int {
	blocks, search := [][]int{upTo(c.size)}, r.tree.Search()
	for _, centre := range data.Pick(nil, r.tree.Layout(), evenly(balls, c.obs.Len())) {
		blocks = append(blocks, slices.Clone(search.Nearest(coordinates(nil, r.placed, int(centre)), c.size)))
	}
	return blocks
}

// Gradient weights the blocks to stand for all the observations. They share the fit to the basis.
func (c *composite) Gradient(ctx context.Context, grad, y []float64, basis [][]float64) (Terms, error) {
	r, err := c.ranked(ctx)
	if err != nil {
		return Terms{}, err
	}
	if _, y, err = c.sampleAndResiduals(ctx, y, basis); err != nil {
		return Terms{}, err
	}
	if c.blocks == nil {
		c.blocks = c.chooseBlocks(r)
	}
	total, weight, ranked := Terms{N: len(y)}, float64(len(y))/float64(len(c.blocks)*c.size), data.Pick(nil, y, r.order)
	var points data.Points
	for _, block := range c.blocks {
		c.scratch.Reset()
		c.scratch.Share(ctx)
		r.points.Gather(&points, block)
		own := c.scratch.Zeros(len(grad))
		terms, err := denseGradient(own, c.model, definite{}, points, data.Pick(nil, ranked, block), nil, &c.scratch)
		if err != nil {
			return Terms{}, err
		}
		vec.Axpy(grad, weight, own)
		total.LogDet, total.Quad = total.LogDet+weight*terms.LogDet, total.Quad+weight*terms.Quad
		total.NearSingular = total.NearSingular || terms.NearSingular
	}
	return total, ctx.Err()
}

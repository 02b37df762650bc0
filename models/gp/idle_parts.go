package gp

import (
	"context"
	"slices"
	"strings"

	"github.com/covlab/covlab/models"
)

// part is a term of a sum, whose variance and lengths are both open.
type part struct {
	variance int // its index in the model's Values
	lengths  factor
}

// partsOf finds the parts by their parameters' names, such as part2_variance and part2_length_scale_east.
func partsOf(m *models.Model, factors []factor) (parts []part) {
	for i, p := range m.Parameters {
		prefix, _ := strings.CutSuffix(p.Name, "variance")
		if !p.Variance || p.Held || p.Given || !strings.HasPrefix(prefix, "part") {
			continue
		}
		for _, f := range factors {
			if strings.HasPrefix(m.Parameters[f.indexes[0]].Name, prefix+"length_scale") {
				parts = append(parts, part{i, f})
			}
		}
	}
	return parts
}

// idleParts finds the parts that the best optimum can spare, and returns starts that put each to work at another scale.
// A jump of one parameter cannot: a part that has become a constant has too much variance to take a short length.
func (e *explorer) idleParts(ctx context.Context) (starts []start) {
	const spare, most = 2, 3 // the log-likelihood that an idle part may be worth, and the starts for each
	from, loss := e.valuesOf(e.searches[0]), e.total(e.searches[0])
	for _, p := range partsOf(e.model, e.factors) {
		without := slices.Clone(from)
		without[p.variance] = 0
		if e.screen(ctx, without) < loss+spare {
			own := e.placings(ctx, p, from)
			starts = append(starts, own[:min(len(own), most)]...)
		}
	}
	return starts
}

// placings returns a start for each of several lengths of a part, the best first. The part's variance is near the nugget,
// since that is the size of what the other parts leave unexplained.
func (e *explorer) placings(ctx context.Context, p part, from []float64) (starts []start) {
	const levels, leastShare = 6, 1e-6
	noise := max(from[len(e.model.Theta())], leastShare*e.model.Parameters[p.variance].Start)
	for level := range levels {
		var sizes []start
		for _, share := range []float64{10, 1, 0.1} {
			values := slices.Clone(from)
			values[p.variance] = share * noise
			p.lengths.set(values, (float64(level)+0.5)/levels)
			sizes = append(sizes, start{values: values, loss: e.screen(ctx, values)})
		}
		starts = append(starts, slices.MinFunc(sizes, byLoss))
	}
	slices.SortStableFunc(starts, byLoss)
	return starts
}

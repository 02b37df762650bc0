package report

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// learningCurves draws each trained model at its first settings, or, if it is swept, along each of its keys.
func (b *builder) learningCurves() []doc.Block {
	trained := slices.DeleteFunc(slices.Clone(b.groups), func(g *result.Group) bool { return len(trainedRuns(g)) == 0 })
	var blocks []doc.Block
	var unswept []*result.Group
	for _, ofModel := range byModel(trained) {
		start, before := ofModel[0], len(blocks)
		firstRun := trainedRuns(start)[0]
		for _, s := range start.Swept {
			along := slices.DeleteFunc(slices.Clone(ofModel), func(g *result.Group) bool {
				return !slices.Equal(result.Without(g.Swept, s.Key), result.Without(start.Swept, s.Key)) || trainedRuns(g)[0].Objective != firstRun.Objective
			})
			if len(along) > 1 && !slices.Equal(trainedRuns(along[1])[0].Bulk().Curve, firstRun.Bulk().Curve) {
				blocks = append(blocks, b.curveFigure(fileName("learning", start.Model, s.Key), thinned(along, mostSeries)))
			}
		}
		if len(blocks) == before {
			unswept = append(unswept, first(ofModel, mostSeries)...)
		}
	}
	for _, alike := range result.Partition(unswept, func(g *result.Group) string { return trainedRuns(g)[0].Objective }) {
		blocks = append(blocks, b.curveFigure(fileName("learning", trainedRuns(alike[0])[0].Objective), first(alike, mostSeries)))
	}
	return first(blocks, mostFigures)
}

func trainedRuns(g *result.Group) []*result.Run {
	return slices.DeleteFunc(slices.Clone(g.Runs), func(r *result.Run) bool { return r.Status != result.OK || len(r.Bulk().Curve) < 2 })
}

func (b *builder) curveFigure(name string, groups []*result.Group) doc.Figure {
	loss := trainedRuns(groups[0])[0].Objective
	switch loss {
	case "loglik":
		loss = "-loglik per point (nats)"
	case "mse":
		loss = withUnit(loss, varianceUnit(b.DataOf(groups[0].Runs[0])))
	}
	entire := figure.Panel{Title: "All of training", X: figure.Axis{Label: "step"}, Y: figure.Axis{Label: loss, Log: true}}
	late := figure.Panel{Title: "After the first tenth, smoothed", X: entire.X, Y: entire.Y}
	var names []string
	for style, g := range groups {
		runs := trainedRuns(g)
		stretches := len(runs[0].Bulk().Curve)
		all, smooth := band(runs, 0, 1), band(runs, stretches/10, max(1, stretches/20))
		all.Name, all.Style, smooth.Style = g.Label(), style, style
		entire.Series, late.Series, names = append(entire.Series, all), append(late.Series, smooth), append(names, all.Name)
	}
	return doc.Figure{
		Name: name, Drawing: figure.Figure{Panels: []figure.Panel{entire, late}, Height: 2.4},
		Caption: "Training loss, as means over equal stretches of steps. Lines are medians over the seeds that finished, and bands hold their middle half.",
		Alt:     "Curves of training loss against step for " + listed(names) + ".",
	}
}

// band returns the median and quartiles over runs of their mean loss in so many stretches at a time, from a first stretch on.
func band(runs []*result.Run, from, merged int) figure.Series {
	const mostHeld = 250_000 // losses at a time
	var s figure.Series
	stretches := len(runs[0].Bulk().Curve)
	var starts []int
	for i := from; i+merged <= stretches; i += merged {
		starts = append(starts, i)
	}
	for some := range slices.Chunk(starts, max(1, mostHeld/len(runs))) {
		byStart := make([]float64, len(some)*len(runs))
		for k, r := range runs {
			curve := r.Bulk().Curve
			for n, i := range some {
				byStart[n*len(runs)+k] = stat.Mean(curve[i:i+merged], nil)
			}
		}
		for n, i := range some {
			losses := byStart[n*len(runs):][:len(runs)]
			slices.Sort(losses)
			s.X = append(s.X, (float64(i)+float64(merged)/2)*float64(runs[0].Steps)/float64(stretches))
			s.Y = append(s.Y, median(losses))
			s.Low = append(s.Low, stat.Quantile(0.25, stat.Empirical, losses, nil))
			s.High = append(s.High, stat.Quantile(0.75, stat.Empirical, losses, nil))
		}
	}
	return s
}

package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// heatMaps draws the first metric over each pair of swept keys.
func (b *builder) heatMaps() []doc.Block {
	const perFigure = 4
	if len(b.rankedMetrics()) == 0 {
		return nil
	}
	metric := b.rankedMetrics()[0]
	var panels []figure.Panel
	for i, across := range b.Swept {
		for _, up := range b.Swept[i+1:] {
			if len(panels) >= 3*perFigure {
				break
			}
			for _, s := range b.chosenAblations(across, up) {
				if panel, ok := b.heatPanel(s, metric); ok {
					panels = append(panels, panel)
				}
			}
		}
	}
	var blocks []doc.Block
	for some := range slices.Chunk(first(panels, 3*perFigure), perFigure) {
		var pairs []string
		for _, p := range some {
			pairs = append(pairs, p.X.Label+" with "+p.Y.Label)
		}
		blocks = append(blocks, doc.Figure{
			Name: fileName("pairs", metric), Drawing: figure.Figure{Panels: some, Height: 2.4},
			Caption: "Means over seeds and the model's other keys, for pairs of keys: " + explain(b.Results, metric) +
				" A star marks a cell that lost runs or left out wild ones, and a grey cell has no score. Each map has its own colour scale.",
			Alt: fmt.Sprintf("Heat maps of %s over %s.", metric, listed(distinct(pairs))),
		})
	}
	return blocks
}

func (b *builder) heatPanel(s stats.Ablation, metric string) (figure.Panel, bool) {
	columns, rows := thinned(stats.Levels(s.Groups, s.Keys[0]), mostLevels), thinned(stats.Levels(s.Groups, s.Keys[1]), mostLevels)
	means, lost := s.Means(&b.Glossary, metric, columns, rows)
	known := slices.DeleteFunc(slices.Clone(means), math.IsNaN)
	if len(known) < 2 || len(s.Groups) < len(columns)+len(rows) { // cases that vary one key at a time make no grid
		return figure.Panel{}, false
	}
	heat := &figure.Heat{Label: b.metricLabel(metric), X: indices(len(columns)), Y: indices(len(rows)), Values: means}
	for i, mean := range means {
		label := ""
		if !math.IsNaN(mean) {
			label = rounded(mean, min((slices.Max(known)-slices.Min(known))/10, math.Abs(mean)/30))
		}
		heat.Texts = append(heat.Texts, label+strings.Repeat("*", min(1, lost[i])))
	}
	return figure.Panel{
		Title: (&result.Group{Model: s.Model, Swept: s.Held}).Label(), Heat: heat,
		X: figure.Axis{Label: s.Keys[0], Names: columns}, Y: figure.Axis{Label: s.Keys[1], Names: rows},
	}, true
}

func indices(n int) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = float64(i)
	}
	return xs
}

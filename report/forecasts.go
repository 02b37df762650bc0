package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// references sets each model beside the predictions that need no kernel.
func (b *builder) references() []doc.Block {
	var blocks []doc.Block
	for _, protocol := range b.Glossary.Protocols {
		metrics := b.metricsWhere(func(m result.Metric) bool { return m.Protocol == protocol.Name })
		t := doc.Table{Name: "references", Caption: protocol.Title + ": predictions that need no kernel, for reference.", Header: b.header(metrics...)}
		if protocol.HoldsOut {
			t.Name = fileName(t.Name, protocol.Name)
		}
		meaning := ""
		for _, reference := range protocol.References {
			meaning += fmt.Sprintf("%s predicts %s. ", capitalised(referenceName(reference)), reference.Meaning)
		}
		var over resampling
		for _, alike := range result.Partition(b.groups, func(g *result.Group) string { return result.Key("", g.Shared()) }) {
			for _, reference := range protocol.References {
				cells := make([]doc.Cell, len(metrics))
				for i, metric := range metrics {
					cells[i] = meanCell(b.referenceSample(alike, metric, reference.Name), b.metric(metric), &over)
				}
				if slices.ContainsFunc(cells, func(c doc.Cell) bool { return c.Numeric }) {
					t.Rows = append(t.Rows, b.row(&result.Group{Model: referenceName(reference), Swept: alike[0].Shared()}, cells...))
				}
			}
		}
		t.Notes = []string{b.unitNote(metrics...), meaning + over.note()}
		blocks = append(blocks, finish(t)...)
	}
	return blocks
}

func referenceName(r result.Reference) string { return strings.ReplaceAll(r.Name, "_", " ") }

// referenceSample returns a reference's score. It is the same in every run of a split that has it, and so has no seed.
func (b *builder) referenceSample(groups []*result.Group, metric, reference string) result.Sample {
	name := b.Glossary.ReferenceScore(metric, reference)
	for _, g := range groups {
		var bySplit result.Sample
		for _, run := range g.Runs {
			if slices.ContainsFunc(bySplit, func(r result.Reading) bool { return r.Run.Split.Name == run.Split.Name }) {
				continue
			}
			if score, ok := run.Reading(name); ok {
				bySplit = append(bySplit, result.NewReading(score, &result.Run{Split: run.Split}))
			}
		}
		if bySplit != nil && firstPlain(g, metric).Apart() == "" {
			return bySplit
		}
	}
	return nil
}

// firstPlain returns the first of a group's plain scores, if it has any, without reading the rest.
func firstPlain(g *result.Group, metric string) result.Sample {
	for run := range slices.Chunk(g.Runs, 1) {
		if plain, _ := result.SampleOf(run, metric).Split(); plain != nil {
			return plain
		}
	}
	return nil
}

// leaders returns the best group of each model on a metric, at the first setting of the data and scoring.
func (b *builder) leaders(metric string) []stats.Standing {
	var best []stats.Standing
	for _, ofModel := range result.Partition(pointers(b.standings[metric][0]), func(s *stats.Standing) string { return s.Model }) {
		if len(ofModel[0].Sample) > 0 {
			best = append(best, *ofModel[0])
		}
	}
	return best
}

// place is a model's position among the leaders on the first ranked metric, from 0. One with no score comes last.
func (b *builder) place(model string) int {
	for _, metric := range first(b.rankedMetrics(), 1) {
		if i := slices.IndexFunc(b.leaders(metric), func(s stats.Standing) bool { return s.Model == model }); i >= 0 {
			return i
		}
	}
	return len(b.groups)
}

func (b *builder) calibration() []doc.Block {
	var f figure.Figure
	var names []string
	for _, protocol := range b.Glossary.Protocols {
		// A row that a model was given lies near its prediction, whatever the intervals are worth.
		if !protocol.HoldsOut && slices.ContainsFunc(b.Data, func(d result.Data) bool { return d.Unsplit && !d.Timed }) {
			continue
		}
		panel := figure.Panel{
			Title: protocol.Title, X: figure.Axis{Label: "nominal level of the interval", Covers: []float64{0, 1}},
			Y: figure.Axis{Label: "observed less nominal coverage", Rules: []float64{0}, Covers: []float64{-0.02, 0.02}}, // so that a slight error looks slight
		}
		for _, ofModel := range byModel(b.groups) {
			for _, g := range ofModel {
				s := coverageErrors(g, protocol.Name)
				if s.X == nil {
					continue
				}
				names = distinct(append(names, s.Name))
				s.Style = b.style(g.Model)
				if s.Style < 2*mostSeries {
					panel.Series = append(panel.Series, s)
				}
				break
			}
		}
		if panel.Series != nil {
			f.Panels = append(f.Panels, panel)
		}
	}
	if f.Panels == nil {
		return nil
	}
	shareRange(f.Panels)
	return []doc.Block{doc.Figure{
		Name: "calibration", Drawing: f,
		Caption: "Calibration: how far the share of values inside central intervals is from their nominal level, as a mean over any seeds and splits. Below zero the intervals are too narrow, and above it too wide.",
		Alt:     "Curves of observed less nominal coverage against the nominal level, for " + listed(names) + ".",
	}}
}

func coverageErrors(g *result.Group, protocol string) figure.Series {
	s := figure.Series{Name: g.Label(), Mark: figure.LinkedDots}
	n := 0.0
	for _, r := range g.Runs {
		for _, c := range r.Bulk().Calibration {
			if c.Protocol != protocol {
				continue
			}
			n++
			if s.X == nil {
				s.X, s.Y = c.Nominal, make([]float64, len(c.Nominal))
			}
			for i := range s.Y {
				s.Y[i] += (c.Observed[i] - c.Nominal[i] - s.Y[i]) / n
			}
		}
	}
	return s
}

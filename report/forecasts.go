package report

import (
	"fmt"
	"slices"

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
			meaning += fmt.Sprintf("%s predicts %s. ", capitalised(reference.Name), reference.Meaning)
		}
		var over resampling
		for _, alike := range result.Partition(b.groups, func(g *result.Group) string { return result.Key("", g.Shared()) }) {
			for _, reference := range protocol.References {
				cells := make([]doc.Cell, len(metrics))
				for i, metric := range metrics {
					cells[i] = meanCell(b.referenceSample(alike, metric, reference.Name), b.metric(metric), &over)
				}
				if slices.ContainsFunc(cells, func(c doc.Cell) bool { return c.Numeric }) {
					t.Rows = append(t.Rows, b.row(&result.Group{Model: reference.Name, Swept: alike[0].Shared()}, cells...))
				}
			}
		}
		t.Notes = []string{b.unitNote(metrics...), meaning + over.note()}
		blocks = append(blocks, finish(t)...)
	}
	return blocks
}

// referenceSample returns a reference's score. It is the same in every run of a split that has it, and so has no seed.
func (b *builder) referenceSample(groups []*result.Group, metric, reference string) result.Sample {
	for _, g := range groups {
		if sample := result.SampleOf(g.Runs, b.Glossary.ReferenceScore(metric, reference)); len(sample) > 0 && g.Plain(metric).Apart() == "" {
			var bySplit result.Sample
			for _, alike := range result.Partition(sample, func(r result.Reading) string { return r.Run.Split.Name }) {
				bySplit = append(bySplit, result.Reading{Score: alike[0].Score, Run: &result.Run{Split: alike[0].Run.Split}})
			}
			return bySplit
		}
	}
	return nil
}

// leaders returns the best group of each model on a metric, at the first setting of the data and scoring.
func (b *builder) leaders(metric string) []stats.Standing {
	var best []stats.Standing
	for _, ofModel := range result.Partition(b.standings[metric][0], func(s stats.Standing) string { return s.Model }) {
		if len(ofModel[0].Sample) > 0 {
			best = append(best, ofModel[0])
		}
	}
	return best
}

func (b *builder) calibration() []doc.Block {
	var f figure.Figure
	var names []string
	for _, protocol := range b.Glossary.Protocols {
		panel := figure.Panel{
			Title: protocol.Title, X: figure.Axis{Label: "nominal level of the interval", Covers: []float64{0, 1}},
			Y: figure.Axis{Label: "observed less nominal coverage", Rules: []float64{0}},
		}
		for _, ofModel := range byModel(b.groups) {
			for _, g := range ofModel {
				s := coverageErrors(g, protocol.Name)
				if s.X == nil {
					continue
				}
				names = distinct(append(names, s.Name))
				s.Style = slices.Index(names, s.Name)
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
	return []doc.Block{doc.Figure{
		Name: "calibration", Drawing: f,
		Caption: "Calibration: how far the share of values inside central intervals is from their nominal level, as a mean over seeds. Below zero the intervals are too narrow, and above it too wide.",
		Alt:     "Curves of observed less nominal coverage against the nominal level, for " + listed(names) + ".",
	}}
}

func coverageErrors(g *result.Group, protocol string) figure.Series {
	s := figure.Series{Name: g.Label(), Mark: figure.LinkedDots}
	n := 0.0
	for _, r := range g.Runs {
		for _, c := range r.Calibration {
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

// byStation gives a table for each metric that is scored station by station.
func (b *builder) byStation() []doc.Block {
	const mostModels = 12
	var blocks []doc.Block
	for _, metric := range b.Metrics {
		leaders := first(b.leaders(metric), mostModels)
		if len(leaders) == 0 || leaders[0].Sample[0].ByStation == nil {
			continue
		}
		t := doc.Table{Name: fileName("stations", metric), Caption: "By station, as means over seeds: " + explain(b.Results, metric), Header: []string{"Station"}}
		if len(leaders) < len(b.groups) {
			t.Notes = []string{fmt.Sprintf("The columns are the models that have this score, each at its best settings, and no more than %d.", mostModels)}
		}
		stations := leaders[0].Sample[0].Stations
		for _, name := range stations {
			t.Rows = append(t.Rows, texts(name))
		}
		addColumn := func(name string, sample result.Sample) {
			t.Header = append(t.Header, name)
			byName := map[string][]float64{}
			for _, r := range sample {
				for i, station := range r.Stations {
					byName[station] = append(byName[station], r.ByStation[i])
				}
			}
			for i, station := range stations {
				t.Rows[i] = append(t.Rows[i], averageCell(byName[station]))
			}
		}
		for _, s := range leaders {
			addColumn(apartLabel(s.Label(), s.Sample.Apart()), s.Sample)
			t.Notes = append(t.Notes, apartNote(s.Model, metric, s.Sample.Apart()))
		}
		for _, reference := range b.Glossary.ProtocolOf(metric).References {
			addColumn(reference.Name, b.referenceSample([]*result.Group{leaders[0].Group}, metric, reference.Name))
		}
		blocks = append(blocks, finish(t)...)
	}
	return blocks
}

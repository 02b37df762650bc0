package report

import (
	"fmt"
	"slices"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

func (b *builder) scored(metric string) bool {
	return slices.ContainsFunc(b.standings[metric], func(list []stats.Standing) bool { return len(list[0].Sample) > 0 })
}

// allStandings lists every group's standing on a metric, in order. Standings are too large to copy for a whole sweep.
func (b *builder) allStandings(metric string) (all []*stats.Standing) {
	for _, list := range b.standings[metric] {
		all = append(all, pointers(list)...)
	}
	return all
}

func (b *builder) standingsByGroup(metric string) map[*result.Group]*stats.Standing {
	byGroup := map[*result.Group]*stats.Standing{}
	for _, s := range b.allStandings(metric) {
		byGroup[s.Group] = s
	}
	return byGroup
}

// overview sets every model's means side by side, in the order of the first metric.
func (b *builder) overview(rows int) []doc.Block {
	const narrow = 5
	if len(b.Metrics) == 0 {
		return nil
	}
	order := b.allStandings(b.Metrics[0])
	var blocks []doc.Block
	tables := [][]string{b.Metrics}
	if len(b.Metrics) > narrow {
		// Each protocol that scores predictions gets its own table, and the others share one.
		tables = result.Partition(b.Metrics, func(metric string) string {
			if protocol := b.Glossary.ProtocolOf(metric); len(protocol.References) > 0 {
				return protocol.Name
			}
			return ""
		})
	}
	for _, metrics := range tables {
		t := doc.Table{Name: "summary", Caption: "Each model's runs.", Header: b.header("Runs")}
		for _, s := range first(order, rows) {
			t.Rows = append(t.Rows, b.row(s.Group, runsCell(s.Group, s.Count(result.OK))))
		}
		if blocks == nil {
			b.addTagCounts(&t, order)
		}
		var over resampling
		var apart []string
		for _, metric := range metrics {
			t.Header = append(t.Header, metric)
			byGroup := b.standingsByGroup(metric)
			for i := range t.Rows {
				s := *byGroup[order[i].Group]
				cell := standingCell(s, metric)
				if n := len(s.Sample); 0 < n && n < s.Count(result.OK) {
					cell.Text += fmt.Sprintf(" (n=%d)", n)
					t.Notes = []string{"Where n is given, the mean is over that many runs: the others needed a shift, or have no such score."}
				}
				over.add(s.Mean)
				apart = append(apart, apartNote(s.Model, metric, s.Sample.Apart()))
				t.Rows[i] = append(t.Rows[i], cell)
			}
			tellApart(column(t, metric))
		}
		if slices.ContainsFunc(metrics, b.scored) {
			t.Caption = "Each model's scores, as means over any seeds and splits."
			t.Notes = append(t.Notes, b.unitNote(metrics...), over.note())
		}
		if len(order) > 1 && over.parts != nil {
			t.Notes[len(t.Notes)-1] += " Models share their data, so a paired difference is more exact than these intervals suggest."
		}
		if over.seeds != nil && over.parts != nil && slices.ContainsFunc(metrics, func(metric string) bool { return b.metric(metric).Total }) {
			t.Notes = append(t.Notes, "A whole-data total has no blocks, so its interval is over seeds alone.")
		}
		t.Notes = append(t.Notes, remarks(apart)...)
		if len(order) > rows {
			t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d of %d rows, the best %s first. results.csv has every run.", rows, len(order), b.Metrics[0]))
		}
		blocks = append(blocks, finish(t)...)
	}
	return blocks
}

func standingCell(s stats.Standing, metric string) doc.Cell {
	if len(s.Sample) > 0 {
		cell := numeric(apartLabel(withInterval(s.Mean), s.Sample.Apart()), s.Mean.Value)
		if s.Rank == 1 && s.Finished() {
			cell.Tone = doc.Strong
		}
		return cell
	}
	if len(result.SampleOf(s.Runs, metric)) > 0 {
		return text("shifted")
	}
	return doc.Cell{}
}

// rankings gives a table for each metric.
func (b *builder) rankings() []doc.Block {
	var blocks []doc.Block
	for _, metric := range b.Metrics {
		notes := b.scoreNotes(metric)
		if !b.scored(metric) || len(b.groups) == 1 && len(b.Runs) == 1 {
			for _, note := range notes {
				blocks = append(blocks, doc.Paragraph(note))
			}
			continue
		}
		t := doc.Table{
			Name: fileName("metric", metric), Caption: explain(b.Results, metric),
			Header: append([]string{"Rank"}, b.header("Runs", "Mean", "IQM", "Less the baseline", "Which is", "P(improvement)")...),
		}
		var over resampling
		var baselines []string
		lists := b.standings[metric]
		for _, list := range lists {
			for _, s := range list {
				over.add(s.Mean)
				if s.Baseline != nil {
					over.add(s.Difference)
					baselines = append(baselines, (&result.Group{Model: s.Baseline.Model, Swept: result.Without(s.Baseline.Swept, sharedKeys(b.Swept)...)}).Label())
				}
				t.Rows = append(t.Rows, append([]doc.Cell{countCell(s.Rank)}, b.row(s.Group, standingCells(s, b.metric(metric))...)...))
				notes = append(notes, apartNote(s.Model, metric, s.Sample.Apart()))
				if s.Rank > 0 && !s.Finished() {
					notes = append(notes, "A model that lost runs is ranked after all that lost none, since its mean is over the survivors.")
				}
			}
		}
		tellApart(column(t, "Mean"))
		tellApart(column(t, "IQM"))
		tellApart(column(t, "Less the baseline"))
		against := "The baseline, " + b.Baseline + ", has no score to compare with."
		if baselines != nil {
			against = "The baseline is " + listed(distinct(baselines)) + "; differences from it are paired."
		} else if len(lists) == len(b.groups) {
			against = ""
		}
		t.Notes = []string{against + " " + over.note()}
		if len(lists) > 1 {
			t.Notes = append(t.Notes, "Ranks and differences are within each setting of the data and scoring, never across them.")
		}
		t.Notes = append(t.Notes, notes...)
		blocks = append(blocks, finish(t)...)
	}
	return blocks
}

func sharedKeys(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !result.IsShared(key) })
}

func standingCells(s stats.Standing, metric result.Metric) []doc.Cell {
	cells := make([]doc.Cell, 6)
	cells[0], cells[1] = runsCell(s.Group, len(s.Sample)), standingCell(s, metric.Name)
	if len(s.Sample) > 2 {
		middle := s.Sample.InterquartileMean()
		cells[2] = numeric(rounded(middle, finely(s.Mean)), middle)
	}
	if s.Baseline != nil {
		copy(cells[3:], comparisonCells(s.Comparison, metric))
	}
	return cells
}

// onOneScale counts the standings before the first whose difference would shrink all the earlier ones to points.
// The second is kept, unless it has runs that are far worse than the reference.
func (b *builder) onOneScale(metric string, compared []*stats.Standing) int {
	const farther = 30
	reach := 0.0
	for i, s := range compared {
		own := max(-s.Difference.Low, s.Difference.High)
		if reach > 0 && own > farther*reach && (i >= 2 || len(stats.FarWorseRuns(&b.Glossary, metric, s.Sample)) > 0) {
			return i
		}
		reach = max(reach, own)
	}
	return len(compared)
}

// differences draws each model's paired difference from the baseline.
func (b *builder) differences() []doc.Block {
	const mostModels, shortName = 20, 22
	f, mostPanels := figure.Figure{}, 4
	if slices.ContainsFunc(b.groups, func(g *result.Group) bool { return len(g.Label()) > shortName }) {
		f.Columns, mostPanels = 1, 2
	}
	var over resampling
	var metrics, offScale []string
	rows, bare := 0, false
	for _, metric := range b.rankedMetrics() {
		if len(b.standings[metric]) != 1 || len(f.Panels) == mostPanels {
			continue
		}
		dots := figure.Series{Mark: figure.Dots, Sideways: true}
		var names []string
		compared := slices.DeleteFunc(b.allStandings(metric), func(s *stats.Standing) bool { return s.Baseline == nil })
		compared = first(compared, mostModels)
		if len(compared) < 2 {
			continue
		}
		drawn := b.onOneScale(metric, compared)
		for _, s := range compared[drawn:] {
			offScale = append(offScale, s.Label()+" in "+metric)
		}
		for _, s := range slices.Backward(compared[:drawn]) {
			dots.X, dots.Y = append(dots.X, s.Difference.Value), append(dots.Y, float64(len(names)))
			dots.Low, dots.High = append(dots.Low, s.Difference.Low), append(dots.High, s.Difference.High)
			names = append(names, s.Label())
			over.add(s.Difference)
			bare = bare || !(s.Difference.Low < s.Difference.High) && s.Difference.Value != 0
		}
		rows, metrics = max(rows, len(names)), append(metrics, metric)
		side := map[result.Direction]string{result.Higher: "right", result.Lower: "left"}[b.metric(metric).Direction]
		f.Panels = append(f.Panels, figure.Panel{
			Title: fmt.Sprintf("%s (%s is better)", metric, side), Series: []figure.Series{dots},
			X: figure.Axis{Label: withUnit("less the baseline", b.metricUnit(metric)), Rules: []float64{0}}, Y: figure.Axis{Names: names},
		})
	}
	if f.Panels == nil {
		return nil
	}
	f.Height = 1 + 0.16*float64(rows)
	caption := fmt.Sprintf("Paired differences from the baseline, %s, the best first. %s", b.Baseline, over.note())
	if bare {
		caption += " A dot with no bar had nothing to resample."
	}
	if len(b.groups) > mostModels+1 {
		caption += fmt.Sprintf(" At most the best %d are drawn.", mostModels)
	}
	if offScale != nil {
		caption += " Too far out to draw: " + sentence(listed(offScale))
	}
	return []doc.Block{doc.Figure{
		Name: "differences", Caption: caption, Drawing: f,
		Alt: "Dots with intervals for each model's difference from the baseline in " + listed(metrics) + ". The tables below have the numbers.",
	}}
}

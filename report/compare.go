package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// Compare prints the paired differences between two sets of results, after less before, for each model and
// setting that both have. If each has a single one, those two are compared whatever their names.
func Compare(w io.Writer, before, after *result.Results) error {
	pairs, unmatched := match(completed(before, after), completed(after, before))
	if pairs == nil {
		return errors.New("the two folders have no model with the same name and swept settings")
	}
	var blocks []doc.Block
	for _, metric := range before.Metrics {
		if slices.Contains(after.Metrics, metric) {
			blocks = append(blocks, comparison(pairs, after.Glossary.Metric(metric)))
		}
	}
	if blocks == nil {
		return fmt.Errorf("the two folders share no metric: the first has %s, and the second %s", listed(before.Metrics), listed(after.Metrics))
	}
	for i, place := range []string{"first", "second"} {
		if unmatched[i] != nil {
			blocks = append(blocks, doc.Paragraph(fmt.Sprintf("Only in the %s folder: %s.", place, listed(unmatched[i]))))
		}
	}
	title := fmt.Sprintf("%s (first) and %s (second)", before.Name, after.Name)
	return (&doc.Document{Sections: []doc.Section{{Title: title, Blocks: blocks}}}).Terminal(w)
}

// completed returns r's groups. Where r holds a key at a value that the other results sweep it over, they gain that setting.
func completed(r, other *result.Results) []*result.Group {
	resolved, groups, rivals := experimentOf(r), r.Groups(), byModel(other.Groups())
	for _, own := range byModel(groups) {
		model := own[0].Model
		rival := slices.IndexFunc(rivals, func(alike []*result.Group) bool { return alike[0].Model == model })
		for _, key := range other.Swept {
			value, held := resolved.held(model, key)
			if rival < 0 || !held || distinct(stats.Levels(own, key)) != nil {
				continue
			}
			levels := stats.Levels(rivals[rival], key)
			// A swept list has commas, which Sprint leaves out.
			at := slices.IndexFunc(levels, func(level string) bool {
				return level == fmt.Sprint(value) || strings.ReplaceAll(level, ",", "") == fmt.Sprint(value)
			})
			if at < 0 {
				continue
			}
			for _, g := range own {
				g.Swept = slices.Concat(g.Swept, []result.Setting{{Key: key, Value: levels[at]}})
			}
		}
	}
	return groups
}

// pairLabel names a pair once if its sides have the same model and settings.
func pairLabel(pair [2]*result.Group) string {
	if result.Key(pair[0].Model, pair[0].Swept) == result.Key(pair[1].Model, pair[1].Swept) {
		return pair[0].Label()
	}
	return pair[0].Label() + " and " + pair[1].Label()
}

func match(before, after []*result.Group) (pairs [][2]*result.Group, unmatched [2][]string) {
	if len(before) == 1 && len(after) == 1 {
		return [][2]*result.Group{{before[0], after[0]}}, unmatched
	}
	for _, alike := range result.Partition(slices.Concat(before, after), func(g *result.Group) string { return result.Key(g.Model, g.Swept) }) {
		switch {
		case len(alike) == 2:
			pairs = append(pairs, [2]*result.Group(alike))
		case slices.Contains(before, alike[0]):
			unmatched[0] = append(unmatched[0], alike[0].Label())
		default:
			unmatched[1] = append(unmatched[1], alike[0].Label())
		}
	}
	return pairs, unmatched
}

func comparison(pairs [][2]*result.Group, metric result.Metric) doc.Table {
	t := doc.Table{
		Caption: explain(metric),
		Header:  []string{"Model", "Runs", "First", "Runs", "Second", "Second less first", "Which is", "P(improvement)"},
	}
	var over resampling
	var notes []string
	for _, pair := range pairs {
		before, after := pair[0].Plain(metric.Name), pair[1].Plain(metric.Name)
		row := []doc.Cell{
			text(pairLabel(pair)),
			runsCell(pair[0], len(before)), meanCell(before), runsCell(pair[1], len(after)), meanCell(after), {}, {}, {},
		}
		for i, sample := range []result.Sample{before, after} {
			if len(sample) > 0 {
				over.add(sample.Mean(result.OtherPeriods))
			}
			if len(sample) < len(result.SampleOf(pair[i].Runs, metric.Name)) {
				notes = append(notes, "Likelihoods that needed a shift are left out.")
			}
		}
		switch {
		case after.Comparable(before):
			e := after.Minus(before, result.OtherPeriods)
			over.add(e)
			row[5], row[6] = numeric(signed(e), e.Value), judgeDifference(e, metric, 1)
			if chance := after.Improvement(before, metric.Direction); chance.Seeds > 0 && metric.Direction != result.OnTarget {
				row[7] = chanceCell(chance)
			}
		case len(before) > 0 && len(after) > 0:
			row[6] = text("not comparable")
			notes = append(notes, "Scores on different data, preparation, sampling or scoring settings are not compared.")
		}
		t.Rows = append(t.Rows, row)
	}
	t.Notes = distinct(append([]string{over.note()}, notes...))
	return t.Compact()
}

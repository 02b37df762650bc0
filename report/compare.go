package report

import (
	"cmp"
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
func Compare(w io.Writer, before, after *result.Results) (err error) {
	defer result.CatchShelfError(&err)
	pairs, unmatched := match(completed(before, after), completed(after, before))
	if pairs == nil {
		return errors.New("the two folders have no model with the same name and swept settings")
	}
	var blocks []doc.Block
	for _, metric := range before.Metrics {
		if slices.Contains(after.Metrics, metric) {
			blocks = append(blocks, comparison(pairs, metric, before, after))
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

// comparison is the table of one metric. Results of different versions may have scored it in different units.
func comparison(pairs [][2]*result.Group, metric string, before, after *result.Results) doc.Table {
	t := doc.Table{
		Caption: explain(after, metric),
		Header:  []string{"Model", "Runs", "First", "Runs", "Second", "Second less first", "Which is", "P(improvement)"},
	}
	var over resampling
	var notes []string
	sides := [2]result.Metric{before.Glossary.Metric(metric), after.Glossary.Metric(metric)}
	sameMeaning := sides[0].Unit == sides[1].Unit && sides[0].PerStation == sides[1].PerStation
	if unit(before, metric) != unit(after, metric) {
		notes = append(notes, fmt.Sprintf("In the first folder, %s is %s.", metric, cmp.Or(unit(before, metric), "a pure number")))
	}
	for _, pair := range pairs {
		samples := [2]result.Sample{pair[0].Plain(metric), pair[1].Plain(metric)}
		row := texts(pairLabel(pair))
		for i, sample := range samples {
			row = append(row, runsCell(pair[i], len(sample)), meanCell(sample, sides[i], &over))
			notes = append(notes, apartNote(pair[i].Model, metric, sample.Apart()))
			if len(sample) < len(result.SampleOf(pair[i].Runs, metric)) {
				notes = append(notes, "Likelihoods that needed a shift are left out.")
			}
		}
		verdict := make([]doc.Cell, 3)
		switch {
		case sameMeaning && samples[1].Comparable(samples[0]):
			c := stats.Compare(&after.Glossary, metric, samples[1], samples[0])
			over.add(c.Difference)
			verdict = comparisonCells(c, sides[1])
		case len(samples[0]) > 0 && len(samples[1]) > 0:
			verdict[1] = text("not comparable")
			notes = append(notes, "Scores on different data, preparation, sampling or scoring settings are not compared.")
		}
		tellApart([]*doc.Cell{&row[2], &row[4]})
		t.Rows = append(t.Rows, append(row, verdict...))
	}
	t.Notes = distinct(append([]string{over.note()}, notes...))
	return t.Compact()
}

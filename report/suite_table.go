package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
	"github.com/covlab/covlab/result/stats"
)

// grid holds one metric of a suite, at one choice of the shared swept settings: a row for each data set, and a column for each model.
type grid struct {
	metric  string
	shared  []result.Setting
	columns []string // the models, with their own swept settings
	rows    []gridRow
}

type gridRow struct {
	part    *builder
	entries map[string]entry // by column
}

type entry struct {
	stats.Standing
	tied bool // it is not the best, and cannot be told from it
}

func (e entry) isBest() bool { return e.Rank == 1 && e.Finished() }

// ownLabel names a group by its model and that model's swept settings.
func ownLabel(g *result.Group) string {
	own := slices.DeleteFunc(slices.Clone(g.Swept), func(s result.Setting) bool { return result.IsShared(s.Key) })
	return (&result.Group{Model: g.Model, Swept: own}).Label()
}

// makeGrids arranges the standings of a suite's data sets.
func (b *builder) makeGrids() (grids []*grid) {
	var labels []string
	for _, g := range b.groups {
		labels = append(labels, ownLabel(g))
	}
	for _, metric := range b.Metrics {
		bySetting := map[string]*grid{}
		for _, part := range b.parts {
			for _, list := range part.standings[metric] {
				if len(list[0].Sample) == 0 {
					continue
				}
				row, key := gridRow{part, map[string]entry{}}, result.Key("", list[0].Shared())
				for i, s := range list {
					row.entries[ownLabel(s.Group)] = entry{s, s.Rank > 1 && stats.TiedWithBest(&part.Glossary, metric, list, i)}
				}
				if bySetting[key] == nil {
					bySetting[key] = &grid{metric: metric, shared: list[0].Shared(), columns: distinct(labels)}
					grids = append(grids, bySetting[key])
				}
				bySetting[key].rows = append(bySetting[key].rows, row)
			}
		}
	}
	return grids
}

// suiteTables gives each metric the table that a paper prints.
func (b *builder) suiteTables() (blocks []doc.Block) {
	const mostTables = 24
	for _, g := range first(b.grids, mostTables) {
		blocks = append(blocks, b.suiteTable(g)...)
	}
	return blocks
}

func (b *builder) suiteTable(g *grid) []doc.Block {
	const mostColumns = 10
	columns := first(g.columns, mostColumns)
	quoted := slices.DeleteFunc(slices.Clone(b.Study.Quoted), func(q result.Quoted) bool { return q.Metric != g.metric })
	t := doc.Table{Name: fileName("suite", g.metric), Caption: g.caption(), Header: append([]string{"Data set"}, columns...)}
	for _, q := range quoted {
		t.Header = append(t.Header, q.Model)
	}
	t.Notes = []string{"Each entry is a mean ± its standard error. * marks the best, and = those that a paired 95% interval cannot tell from it."}
	if b.metric(g.metric).Direction == result.OnTarget {
		t.Notes = []string{"Each entry is a mean ± its standard error."}
	}
	for _, row := range g.rows {
		measured, published := texts(row.part.Name), texts(row.part.Name+", published")
		inSample := row.part.scoresTrainingData(g.metric)
		if inSample {
			measured = texts(row.part.Name + " (training data)")
		}
		for _, column := range columns {
			e := row.entries[column]
			if inSample {
				e.Rank, e.tied = 0, false
			}
			measured, published = append(measured, e.cell(g.metric)), append(published, b.publishedCell(g.metric, row.part.Name, e.Group))
			t.Notes = append(t.Notes, e.notes(g.metric)...)
		}
		tellApart(pointers(measured))
		for _, q := range quoted {
			measured, published = append(measured, doc.Cell{}), append(published, literalCell(q.Published[row.part.Name]))
		}
		t.Rows = append(t.Rows, measured)
		if slices.ContainsFunc(published[1:], func(c doc.Cell) bool { return c.Text != "" }) {
			t.Rows, t.Notes = append(t.Rows, published), append(t.Notes, "A published value with ! is not reproduced, and one with ? is inconclusive.")
		}
	}
	if len(columns) < len(g.columns) {
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d of %d models and settings. The ranks cover them all.", len(columns), len(g.columns)))
	}
	t.Notes = append(t.Notes, g.meaningNotes()...)
	return finish(t)
}

// meanings groups the rows by what the metric means on them.
func (g *grid) meanings() [][]gridRow {
	return result.Partition(g.rows, func(row gridRow) string { return explain(row.part.Results, g.metric) })
}

func (g *grid) caption() string {
	caption := explain(g.rows[0].part.Results, g.metric)
	if len(g.meanings()) > 1 {
		caption = g.metric + " on each data set. Its meaning or its unit differs between them."
	}
	if len(g.shared) > 0 {
		caption += " At " + sentence(result.Describe(g.shared))
	}
	return caption
}

func (g *grid) meaningNotes() (notes []string) {
	meanings := g.meanings()
	if len(meanings) == 1 {
		return nil
	}
	for _, rows := range meanings {
		notes = append(notes, fmt.Sprintf("On %s: %s", listed(rowNames(rows)), explain(rows[0].part.Results, g.metric)))
	}
	return remarks(notes)
}

func rowNames(rows []gridRow) (names []string) {
	for _, row := range rows {
		names = append(names, row.part.Name)
	}
	return names
}

func (e entry) cell(metric string) doc.Cell {
	if e.Group == nil {
		return doc.Cell{}
	}
	if len(e.Sample) == 0 {
		return cmp.Or(standingCell(e.Standing, metric), text("none"))
	}
	se := e.Mean.SE()
	if e.Sample.Splits() > 1 {
		se = e.Sample.SplitError()
	}
	cell := numeric(rounded(e.Mean.Value, 0), e.Mean.Value)
	if se > 0 {
		digits := finely(result.Estimate{Low: -se, High: se})
		cell.Text = rounded(e.Mean.Value, digits) + " ± " + rounded(se, digits)
	}
	switch {
	case e.isBest():
		cell.Text, cell.Tone = cell.Text+" *", doc.Strong
	case e.tied:
		cell.Text, cell.Tone = cell.Text+" =", doc.Strong
	case len(e.Sample) < len(e.Runs):
		cell.Text += fmt.Sprintf(" (n=%d)", len(e.Sample))
	}
	cell.Text = apartLabel(cell.Text, e.Sample.Apart())
	return cell
}

func (e entry) notes(metric string) (notes []string) {
	if len(e.Sample) == 0 {
		return nil
	}
	if e.Sample.Splits() > 1 {
		notes = append(notes, "Over several splits, the standard error is their sd over the root of their number. The paired intervals also allow for training sets that overlap.")
	}
	if len(e.Sample) < len(e.Runs) {
		notes = append(notes, "Where n is given, only so many runs have the score.")
	}
	return append(notes, apartNote(e.Model, metric, e.Sample.Apart()))
}

// publishedCell holds the value that a claim gives for a group's mean on a data set, marked by its verdict.
func (b *builder) publishedCell(metric, dataset string, g *result.Group) doc.Cell {
	if g == nil {
		return doc.Cell{}
	}
	key := result.Key("", append(slices.Clip(g.Swept), result.Setting{Key: result.DatasetKey, Value: dataset}))
	for _, c := range b.Study.Claims {
		if c.Model != g.Model || c.Metric != metric || cmp.Or(c.Summary, "mean") != "mean" {
			continue
		}
		for _, m := range b.measured[c.ID] {
			// A claim about some of the runs, such as one seed's, is not about this mean.
			if result.Key("", m.Swept) == key && m.Runs == len(result.SampleOf(g.Runs, metric)) {
				cell := literalCell(c.Published)
				cell.Text, cell.Tone = cell.Text+map[claims.Verdict]string{claims.NotReproduced: " !", claims.Inconclusive: " ?"}[m.Verdict], verdictCell(m).Tone
				return cell
			}
		}
	}
	return doc.Cell{}
}

func literalCell(l result.Literal) doc.Cell {
	cell := text(string(l))
	cell.Value, cell.Numeric = l.Number()
	return cell
}

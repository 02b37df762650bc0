package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

func (b *builder) assumptions() []doc.Block {
	if len(b.Study.Assumptions) == 0 {
		return nil
	}
	resolved := experimentOf(b.Results)
	t := doc.Table{
		Name: "assumptions", Caption: "What the publication leaves open, and what this run took.",
		Header: []string{"Assumption", "Left open", "In this run", "Evidence"},
	}
	for _, a := range b.Study.Assumptions {
		var taken []string
		for _, key := range a.Settings {
			taken = append(taken, key+" = "+b.setting(resolved, key))
		}
		t.Rows = append(t.Rows, texts(a.ID, a.Text, strings.Join(taken, "; "), a.Evidence))
	}
	return finish(t)
}

// setting returns the value, or the swept values, of a key such as sampling.window or model.neural.hidden.
func (b *builder) setting(resolved experiment, key string) string {
	groups, model := b.groups, ""
	if path, ok := strings.CutPrefix(key, "model."); ok && strings.Contains(path, ".") {
		model, key, _ = result.CutModelKey(path)
		groups = slices.DeleteFunc(slices.Clone(groups), func(g *result.Group) bool { return g.Model != model })
	}
	if levels := distinct(stats.Levels(groups, key)); levels != nil {
		return listed(levels)
	}
	value, ok := resolved.held(model, key)
	if !ok {
		return "not set"
	}
	if number, ok := value.(float64); ok {
		return stated(number)
	}
	written, _ := toml.Marshal(map[string]any{"v": value})
	return strings.TrimSpace(strings.TrimPrefix(string(written), "v = "))
}

func (b *builder) publishedTables() []doc.Block {
	var blocks []doc.Block
	for _, published := range b.Study.Tables {
		t := doc.Table{
			Name: "published", Caption: sentence(published.Title), Header: []string{cmp.Or(published.Label, "Part")},
			Notes: []string{"Measured values are medians over seeds, with their range. Training losses are means over equal stretches of training; other metrics, over equal stretches of the subsamples."},
		}
		for i := range published.Columns[0].Published {
			t.Rows = append(t.Rows, []doc.Cell{countCell(i + 1)})
		}
		for _, c := range published.Columns {
			g := b.groups[max(0, slices.IndexFunc(b.groups, func(g *result.Group) bool { return g.Model == c.Model }))]
			if len(g.Swept) > 0 {
				t.Notes = append(t.Notes, "Measured at "+sentence(g.Label()))
			}
			t.Notes = append(t.Notes, b.unitNote(c.Metric))
			t.Header = append(t.Header, fmt.Sprintf("%s %s, published", c.Model, c.Metric), "measured")
			for i, cell := range statedAlike(c.Published) {
				var values []float64
				for _, r := range g.Runs {
					if value, ok := r.Stretch(c.Metric, i, len(c.Published)); ok && r.Model == c.Model {
						values = append(values, value)
					}
				}
				t.Rows[i] = append(t.Rows[i], cell, cmp.Or(spreadCell(values), text("none")))
			}
		}
		blocks = append(blocks, finish(t)...)
	}
	return blocks
}

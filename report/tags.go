package report

import (
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// tagHeading heads a column of tagText.
func (b *builder) tagHeading() string {
	var names []string
	for _, tag := range b.Glossary.Tags {
		names = append(names, tag.Name)
	}
	return capitalised(strings.Join(names, ", "))
}

// tagText lists the values of a run's tags.
func (b *builder) tagText(r *result.Run) string {
	var values []string
	for _, tag := range b.Glossary.Tags {
		if value, ok := r.Tags[tag.Name]; ok {
			values = append(values, value)
		}
	}
	return strings.Join(values, ", ")
}

func (b *builder) taggedLabel(r *result.Run) string { return bracketed(r.Label(), b.tagText(r)) }

// firstRuns says which runs a figure shows. Of a model with tags, that is the first with those tags.
func (b *builder) firstRuns(shown []*result.Run) string {
	if slices.ContainsFunc(shown, func(r *result.Run) bool { return b.tagText(r) != "" }) {
		return "each model's first run of the kind that the legend names"
	}
	return "each model's first run"
}

// byTags divides a group's finished runs by their tags, in the glossary's order.
func (b *builder) byTags(g *result.Group) [][]*result.Run {
	finished := slices.DeleteFunc(slices.Clone(g.Runs), func(r *result.Run) bool { return r.Status != result.OK })
	for _, tag := range slices.Backward(b.Glossary.Tags) {
		slices.SortStableFunc(finished, func(x, y *result.Run) int {
			return slices.Index(tag.Values, x.Tags[tag.Name]) - slices.Index(tag.Values, y.Tags[tag.Name])
		})
	}
	return result.Partition(finished, b.tagText)
}

// addTagCounts gives a table a column for each value of each tag. Its rows are those of the first standings.
func (b *builder) addTagCounts(t *doc.Table, order []*stats.Standing) {
	for _, tag := range b.Glossary.Tags {
		for _, value := range tag.Values {
			t.Header = append(t.Header, capitalised(value))
			for i := range t.Rows {
				t.Rows[i] = append(t.Rows[i], countCell(order[i].CountTagged(tag.Name, value)))
			}
		}
	}
}

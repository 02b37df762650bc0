package report

import (
	"slices"
	"strings"

	"github.com/covlab/covlab/result"
)

// explain says what a metric of some results is, in what unit, and which way is better.
func explain(r *result.Results, metric string) string {
	m := r.Glossary.Metric(metric)
	better := map[result.Direction]string{
		result.Higher: "Higher is better.", result.Lower: "Lower is better.", result.OnTarget: "Nearest " + stated(m.Target) + " is best.",
	}
	return strings.Join(distinct([]string{m.Name, "the " + m.Meaning, unit(r, metric)}), ", ") + ". " + better[m.Direction]
}

func (b *builder) metric(name string) result.Metric { return b.Glossary.Metric(name) }

// metricsWhere returns the names of the metrics that were asked for and meet a condition.
func (b *builder) metricsWhere(meets func(result.Metric) bool) []string {
	return slices.DeleteFunc(slices.Clone(b.Metrics), func(name string) bool { return !meets(b.metric(name)) })
}

// rankedMetrics are those with a better direction, the secondary ones last.
func (b *builder) rankedMetrics() []string {
	return slices.Concat(
		b.metricsWhere(func(m result.Metric) bool { return m.Direction != result.OnTarget && !m.Secondary }),
		b.metricsWhere(func(m result.Metric) bool { return m.Direction != result.OnTarget && m.Secondary }),
	)
}

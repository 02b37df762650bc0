package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/covlab/covlab/result"
)

// unit says in what unit a metric of some results is: "in the units of wind speed (knots), squared". It is empty for a pure number.
func unit(r *result.Results, metric string) string {
	u := r.Glossary.Metric(metric).Unit
	if u.Scale == "" {
		return ""
	}
	words := "on the " + u.Scale + " scale"
	if u.Scale == "data" {
		var values []string
		for _, d := range r.Data {
			values = append(values, d.Value)
		}
		words = "in the units of " + cmp.Or(strings.Join(distinct(values), " or "), "the data")
	}
	switch u.Power {
	case 0:
		return "for values " + words
	case 1:
		return words
	case 2:
		return words + ", squared"
	}
	return fmt.Sprintf("%s, to the power %d", words, u.Power)
}

// unitNote gives the units of some metrics, for a table that has several. It is empty if none has a unit.
func (b *builder) unitNote(metrics ...string) string {
	var parts []string
	for _, alike := range result.Partition(distinct(metrics), func(metric string) string { return unit(b.Results, metric) }) {
		if words := unit(b.Results, alike[0]); words != "" {
			parts = append(parts, listed(alike)+" "+words)
		}
	}
	if parts == nil {
		return ""
	}
	return "Units: " + strings.Join(parts, "; ") + "."
}

// scales says what the scales of the metrics mean, and how stations are averaged.
func (b *builder) scales() string {
	sentences := []string{b.unitNote(b.Metrics...)}
	for _, scale := range []struct{ name, meaning string }{
		{"transformed", "The transformed scale is that of the values after data.transform."},
		{"prepared", "The prepared scale is that of the values after all preparation: any transform, season and scaling."},
	} {
		if len(b.metricsWhere(func(m result.Metric) bool { return m.Unit.Scale == scale.name })) > 0 {
			sentences = append(sentences, scale.meaning)
		}
	}
	if slices.ContainsFunc(b.Data, func(d result.Data) bool { return d.Timed }) {
		if averaged := b.metricsWhere(func(m result.Metric) bool { return m.PerStation }); len(averaged) > 0 {
			sentences = append(sentences, "For "+listed(averaged)+", each station is scored by itself, and the scores are averaged.")
		}
		pooled := b.metricsWhere(func(m result.Metric) bool { return !m.PerStation && len(b.Glossary.ProtocolOf(m.Name).References) > 0 })
		if len(pooled) > 0 {
			sentences = append(sentences, "For "+listed(pooled)+", the values of all stations are pooled.")
		}
	}
	return strings.Join(distinct(sentences), " ")
}

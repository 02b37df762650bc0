package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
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

// valueUnit is the unit of the data, for an axis or a cell: knots, or else units of zinc. A long name would not fit an axis.
func valueUnit(d result.Data) string {
	const longestName = 14
	if _, unit, found := strings.Cut(d.Value, " ("); found && strings.HasSuffix(unit, ")") {
		return strings.TrimSuffix(unit, ")")
	}
	if d.Value == "" || utf8.RuneCountInString(d.Value) > longestName {
		return "units of the data"
	}
	return "units of " + d.Value
}

// transformedUnit is the unit of the values after any transform: sqrt(knots), or else log(zinc).
func transformedUnit(d result.Data) string {
	if d.Transformed == d.Value {
		return valueUnit(d)
	}
	return cmp.Or(strings.Replace(d.Transformed, d.Value, strings.TrimPrefix(valueUnit(d), "units of "), 1), "transformed scale")
}

// preparedUnit is the unit of the values that kernels see. Results of format version 1 do not say.
func preparedUnit(d result.Data) string {
	switch {
	case d.Transformed == "":
		return "prepared scale"
	case d.Standardised:
		return "z-scores"
	}
	return transformedUnit(d)
}

func preparedName(d result.Data) string {
	return only(d.Standardised, "z-scores of ") + d.Transformed + only(len(d.Season.X) > 0, " less its season")
}

func varianceUnit(d result.Data) string { return squared(preparedUnit(d)) }

func squared(unit string) string {
	if strings.ContainsAny(unit, " /") && !strings.HasSuffix(unit, ")") {
		unit = "(" + unit + ")"
	}
	return unit + "²"
}

// distanceUnit is that of the first two axes.
func distanceUnit(d result.Data) string {
	if d.Timed {
		return cmp.Or(axis(d, 0).Unit, "units of the positions")
	}
	if unit := axis(d, 0).Unit; unit != "" && unit == axis(d, 1).Unit {
		return unit
	}
	return "units of " + axis(d, 0).Name + " and " + axis(d, 1).Name
}

// parameterUnit completes the unit of a parameter with what only the data know: the units of the prepared values, of distances and of a step.
func parameterUnit(d result.Data, p result.Parameter) string {
	if p.Variance {
		return varianceUnit(d)
	}
	inSpace := []string{"units of along", "units of across"} // the axes of a rotated kernel
	if d.Timed {
		inSpace = append(inSpace, "units of east", "units of north", "units of the inputs")
	}
	for _, vague := range inSpace {
		p.Unit = strings.ReplaceAll(p.Unit, vague, distanceUnit(d))
	}
	return strings.Replace(p.Unit, " per step", " per "+stepName(d), 1)
}

// claimUnit is the unit of a claim about a parameter, or empty.
func (b *builder) claimUnit(m claims.Measurement) string {
	for _, r := range b.detailed() {
		i := slices.IndexFunc(r.Details.Parameters, func(p result.Parameter) bool { return p.Name == m.Quantity.Metric })
		if i >= 0 && r.Model == m.Quantity.Model && datasetOf(r.Swept) == datasetOf(m.Swept) && !inPercent(m.Quantity) {
			return parameterUnit(b.DataOf(r), r.Details.Parameters[i])
		}
	}
	return ""
}

// withUnit labels an axis, and puts no brackets round brackets.
func withUnit(name, unit string) string {
	if strings.Contains(unit, "(") {
		return name + ", " + unit
	}
	return bracketed(name, unit)
}

// metricUnit is a short form of unit, for an axis.
func (b *builder) metricUnit(metric string) string {
	u := b.metric(metric).Unit
	of := map[string]func(result.Data) string{"data": valueUnit, "transformed": transformedUnit, "prepared": preparedUnit}[u.Scale]
	if of == nil {
		return ""
	}
	var units []string
	for _, d := range b.Data {
		units = append(units, of(d))
	}
	if units = distinct(units); len(units) != 1 {
		units = []string{u.Scale + " scale"}
	}
	switch u.Power {
	case 0:
		return "nats"
	case 1:
		return units[0]
	case 2:
		return squared(units[0])
	}
	return fmt.Sprintf("%s, to the power %d", units[0], u.Power)
}

// metricLabel names a metric on an axis, with its unit.
func (b *builder) metricLabel(metric string) string { return withUnit(metric, b.metricUnit(metric)) }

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
	return prose(sentences...)
}

package result

import (
	"math"
	"slices"
)

// Direction says which values of a metric are better. As a number, it is the sign of an improvement.
type Direction int

// A metric that is best OnTarget, as a coverage is, is not ranked.
const (
	Lower    Direction = -1
	OnTarget Direction = 0
	Higher   Direction = 1
)

// Metric describes a score or a value. It travels in the record, so that no reader has to parse a name.
type Metric struct {
	Name      string    `json:"name"`
	Meaning   string    `json:"meaning"` // a noun phrase: root mean squared error of one-step forecasts
	Direction Direction `json:"direction"`
	Target    float64   `json:"target,omitempty"` // the best value, when Direction is OnTarget
	Unit      Unit      `json:"unit,omitzero"`

	// Least and Most bound its values, where they are bounded.
	Least *float64 `json:"least,omitempty"`
	Most  *float64 `json:"most,omitempty"`

	// PerStation says that it is the mean of each station's own score, and is not pooled over all values.
	PerStation bool `json:"per_station,omitempty"`

	Protocol   string `json:"protocol"`             // the name of the one that scores it
	Secondary  bool   `json:"secondary,omitempty"`  // another metric of its protocol leads in summaries
	Likelihood bool   `json:"likelihood,omitempty"` // a log density, which a shift can enter
	Total      bool   `json:"total,omitempty"`      // one number for the whole period, with no parts to resample

	// Reference and Of are set for the score of a reference prediction: rmse_climatology is climatology's rmse.
	Reference string `json:"reference,omitempty"`
	Of        string `json:"of,omitempty"`
}

// Range returns the bounds on the metric's values, which may be infinite.
func (m Metric) Range() (least, most float64) {
	least, most = math.Inf(-1), math.Inf(1)
	if m.Least != nil {
		least = *m.Least
	}
	if m.Most != nil {
		most = *m.Most
	}
	return least, most
}

// Unit says how a metric depends on the unit of the values.
type Unit struct {
	Scale string `json:"scale,omitempty"` // that the values are on: data, transformed or prepared; empty for a pure number
	Power int    `json:"power,omitempty"` // of the values' unit: 1 for rmse, 2 for mse, 0 for a log density
}

// Protocol describes a way of scoring.
type Protocol struct {
	Name  string `json:"name"`
	Title string `json:"title"` // what it scores, as a heading: Forecasts, Left-out data

	// Method says in sentences how a protocol of predictions made them.
	Method string `json:"method,omitempty"`

	Subsampled bool `json:"subsampled,omitempty"` // it draws subsamples from the sampling window
	HoldsOut   bool `json:"holds_out,omitempty"`  // it holds data out for itself, whatever the split

	References []Reference `json:"references,omitempty"`
}

// Reference describes a prediction that needs no kernel.
type Reference struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"` // what it predicts: the training mean
}

// Tag describes a label that a diagnostic attaches to runs.
type Tag struct {
	Name   string   `json:"name"`
	Values []string `json:"values"` // all that it can take, in the order that tables give them
}

// Glossary describes all that the runs of an experiment can hold.
type Glossary struct {
	Metrics   []Metric   `json:"metrics"`
	Protocols []Protocol `json:"protocols"`
	Tags      []Tag      `json:"tags,omitempty"`
}

// Metric returns the description of a name. One that is not described, such as a parameter, counts as better when lower.
func (g *Glossary) Metric(name string) Metric {
	i := slices.IndexFunc(g.Metrics, func(m Metric) bool { return m.Name == name })
	if i < 0 {
		return Metric{Name: name, Direction: Lower}
	}
	return g.Metrics[i]
}

// ProtocolOf returns the protocol that scores a metric, or the zero Protocol if there is none.
func (g *Glossary) ProtocolOf(metric string) Protocol {
	name := g.Metric(metric).Protocol
	i := slices.IndexFunc(g.Protocols, func(p Protocol) bool { return p.Name == name })
	if i < 0 {
		return Protocol{}
	}
	return g.Protocols[i]
}

// ReferenceScore returns the name under which runs hold a reference prediction's score on a metric, or else "".
func (g *Glossary) ReferenceScore(metric, reference string) string {
	i := slices.IndexFunc(g.Metrics, func(m Metric) bool { return m.Of == metric && m.Reference == reference })
	if i < 0 {
		return ""
	}
	return g.Metrics[i].Name
}

// Tag returns the description of a tag, and reports whether there is one of that name.
func (g *Glossary) Tag(name string) (Tag, bool) {
	i := slices.IndexFunc(g.Tags, func(t Tag) bool { return t.Name == name })
	if i < 0 {
		return Tag{}, false
	}
	return g.Tags[i], true
}

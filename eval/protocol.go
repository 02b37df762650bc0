// Package eval scores fitted models. A protocol says what is scored, and a metric how; both are registered values.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/registry"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// Subject is a model and the data that it is scored on.
type Subject struct {
	Data *data.Set

	Fitted   *gp.Fitted  // to Data.Train; at its starting values for a Check
	Settings gp.Settings // fit it again

	// Outside stands in for Fitted, for a model that is known only by its predictions.
	Outside Predictor

	// Keep, if set, is given the model's prediction of the design's targets, by a protocol that scores predictions.
	Keep func(data.Prediction)
}

// Protocol is one way to score a model. It gives all its metrics at once, and they are stored together.
//
// It sets either NewScorer, or NewSplitter if it scores predictions. Each returns a pointer to a struct, in which a field
// tagged like toml:"eval.folds" or toml:"sampling.window" is given that setting. A protocol sees no others,
// so its scores are stored under just those.
type Protocol struct {
	result.Protocol

	NewScorer func() Scorer
	Metrics   []result.Metric // that NewScorer's scores have
	Values    []string        // the plain numbers that it may give, for claims to name
	Tags      []result.Tag

	NewSplitter func() Splitter
	Prefix      string // before the name of each registered Metric

	// Diagnoses makes it a diagnostic, which no metric asks for: it runs on each kernel for which Diagnoses is true.
	// One that Extends another protocol runs only with that one, takes the same settings, and is scored on the same basis.
	Diagnoses func(start Subject) bool
	Extends   string
}

// Scorer scores a kernel.
type Scorer interface {
	// Check refuses a subject before any work. It keeps nothing, since another Scorer may do the scoring.
	Check(s Subject) error

	// Score leaves Score.Basis to its caller. A metric that the model cannot give goes in Findings.Blank; an error fails the run.
	Score(ctx context.Context, s Subject) (result.Findings, error)
}

var protocols = registry.Registry[Protocol]{Kind: "protocol"}

// RegisterProtocol adds a protocol. Call it from an init function.
func RegisterProtocol(p Protocol) { protocols.Add(p.Name, p) }

// Protocols returns the registered ones in order of name.
func Protocols() []Protocol { return protocols.All() }

// MetricNames lists the metrics that ask for the protocol.
func (p Protocol) MetricNames() []string {
	var names []string
	if p.NewSplitter != nil {
		for _, name := range metrics.Names() {
			names = append(names, p.Prefix+name)
		}
	} else if p.Diagnoses == nil {
		for _, m := range p.Metrics {
			names = append(names, m.Name)
		}
	}
	return names
}

// BuiltIn reports whether all the code behind the protocol's scores is covlab's own.
func (p Protocol) BuiltIn() bool {
	return !protocols.Outside(p.Name) && (p.NewSplitter == nil || !metrics.Outside(metrics.Names()...))
}

// ProtocolOf returns the protocol that gives a metric.
func ProtocolOf(metric string) (Protocol, error) {
	for _, p := range Protocols() {
		if slices.Contains(p.MetricNames(), metric) {
			return p, nil
		}
	}
	return Protocol{}, fmt.Errorf("unknown metric %q%s", metric, settings.Suggest(metric, Metrics()))
}

// Metrics lists all that an experiment can ask for.
func Metrics() []string {
	var all []string
	for _, p := range Protocols() {
		all = append(all, p.MetricNames()...)
	}
	slices.Sort(all)
	return all
}

// Scoring is a protocol with its settings.
type Scoring struct {
	Protocol
	Given map[string]any // the settings, by dotted key

	scorer Scorer
}

// With gives the protocol those of the settings that it reads.
func (p Protocol) With(sampling data.Sampling, s Settings) (*Scoring, error) {
	all := map[string]any{}
	for section, table := range map[string]any{"sampling.": sampling, "eval.": s} {
		for key, value := range settings.Table(table) {
			all[section+key] = value
		}
	}
	scoring := &Scoring{Protocol: p}
	var targets []any
	if p.NewSplitter != nil {
		scorer := &predictive{protocol: p, splitter: p.NewSplitter()}
		scoring.scorer, targets = scorer, []any{scorer, scorer.splitter}
	} else {
		scoring.scorer = p.NewScorer()
		targets = []any{scoring.scorer}
	}
	scoring.Given = settings.Only(all, targets...)
	for _, target := range targets {
		if err := settings.Bind(settings.Only(all, target), target); err != nil {
			return nil, fmt.Errorf("protocol %s: %w", p.Name, err)
		}
	}
	return scoring, nil
}

// Check refuses a subject before any work.
func (s *Scoring) Check(subject Subject) error {
	if subject.Outside != nil && s.NewSplitter == nil {
		return nil
	}
	return s.scorer.Check(subject)
}

// Score returns the protocol's findings, which hold only finite numbers.
func (s *Scoring) Score(ctx context.Context, subject Subject) (result.Findings, error) {
	if subject.Outside != nil && s.NewSplitter == nil {
		return blank(s.MetricNames(), "predictions made elsewhere have no kernel to score"), nil
	}
	findings, err := s.scorer.Score(ctx, subject)
	if reason, ok := errors.AsType[Unable](err); ok {
		return blank(s.MetricNames(), string(reason)), nil
	}
	return findings, err
}

// Unable is an error that says why a model cannot give a protocol's scores. They are left blank, and the run goes on.
type Unable string

func (u Unable) Error() string { return string(u) }

func blank(metrics []string, reason string) result.Findings {
	f := result.Findings{Blank: map[string]string{}}
	for _, metric := range metrics {
		f.Blank[metric] = reason
	}
	return f
}

// DesignOf returns the tasks of a protocol that scores predictions.
func DesignOf(protocol string, set *data.Set, sampling data.Sampling, s Settings) (Design, error) {
	p, err := protocols.Lookup(protocol)
	if err != nil {
		return Design{}, err
	}
	scoring, err := p.With(sampling, s)
	if err != nil {
		return Design{}, err
	}
	scorer, ok := scoring.scorer.(*predictive)
	if !ok {
		return Design{}, fmt.Errorf("protocol %s scores no predictions", protocol)
	}
	return scorer.splitter.Split(set)
}

// Glossary describes all that the protocol can give on a data set that Check accepts.
func (s *Scoring) Glossary(set *data.Set) (result.Glossary, error) {
	if scorer, ok := s.scorer.(*predictive); ok {
		return scorer.glossary(set)
	}
	g := result.Glossary{Metrics: slices.Clone(s.Metrics), Tags: s.Tags}
	for i := range g.Metrics {
		g.Metrics[i].Protocol = s.BasisName()
	}
	if s.Diagnoses == nil {
		g.Protocols = []result.Protocol{s.Protocol.Protocol}
	}
	return g, nil
}

// BasisName is the name of the protocol with whose scores this one's can be compared.
func (p Protocol) BasisName() string { return cmp.Or(p.Extends, p.Name) }

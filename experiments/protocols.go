package experiments

import (
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/result"
)

// protocolsFor lists the protocols that the metrics ask for, in their order, and then the diagnostics that apply to a subject.
func protocolsFor(metrics []string, start eval.Subject) []eval.Protocol {
	chosen := asked(metrics)
	for _, p := range diagnostics(chosen) {
		if start.Fitted != nil && p.Diagnoses(start) {
			chosen = append(chosen, p)
		}
	}
	return chosen
}

func asked(metrics []string) []eval.Protocol {
	var chosen []eval.Protocol
	for _, metric := range metrics {
		p, _ := eval.ProtocolOf(metric) // decoding has refused any other
		if !hasProtocol(chosen, p.Name) {
			chosen = append(chosen, p)
		}
	}
	return chosen
}

// diagnostics lists those that can go with some protocols.
func diagnostics(with []eval.Protocol) []eval.Protocol {
	return slices.DeleteFunc(eval.Protocols(), func(p eval.Protocol) bool {
		return p.Diagnoses == nil || p.Extends != "" && !hasProtocol(with, p.Extends)
	})
}

func hasProtocol(list []eval.Protocol, name string) bool {
	return slices.ContainsFunc(list, func(p eval.Protocol) bool { return p.Name == name })
}

// describe adds all that the runs of a job's setup can hold to the plan's glossary. An earlier description of a name stands.
func (p *Plan) describe(j *job) error {
	if len(p.jobs) > 0 && p.jobs[len(p.jobs)-1].shared.Setup == j.Setup {
		return nil
	}
	chosen := asked(j.Setup.Eval.Metrics)
	for _, protocol := range append(chosen, diagnostics(chosen)...) {
		scoring, err := protocol.With(j.Setup.Sampling, j.Setup.Eval)
		if err != nil {
			return err
		}
		own, err := scoring.Glossary(j.set)
		if err != nil {
			return err
		}
		for _, g := range p.glossariesOf(j.Setup) {
			g.Metrics = appendNamed(g.Metrics, own.Metrics, func(m result.Metric) string { return m.Name })
			g.Protocols = appendNamed(g.Protocols, own.Protocols, func(p result.Protocol) string { return p.Name })
			g.Tags = appendNamed(g.Tags, own.Tags, func(t result.Tag) string { return t.Name })
		}
		p.values = appendNew(p.values, protocol.Values...)
	}
	return nil
}

// glossariesOf returns those that describe a setup's runs: the plan's, and in a suite that of its data set.
func (p *Plan) glossariesOf(s *Setup) []*result.Glossary {
	if s.Dataset() == "" {
		return []*result.Glossary{&p.glossary}
	}
	p.datasets = appendNamed(p.datasets, []result.Dataset{{Name: s.Dataset(), Metrics: s.Eval.Metrics}}, func(d result.Dataset) string { return d.Name })
	return []*result.Glossary{&p.glossary, &p.datasets[len(p.datasets)-1].Glossary}
}

// appendNamed appends the items whose names the list lacks.
func appendNamed[T any](list, items []T, name func(T) string) []T {
	for _, item := range items {
		if !slices.ContainsFunc(list, func(other T) bool { return name(other) == name(item) }) {
			list = append(list, item)
		}
	}
	return list
}

// design returns the tasks of a protocol that scores predictions.
func (s *Setup) design(protocol string, set *data.Set) (eval.Design, error) {
	return eval.DesignOf(protocol, set, s.Sampling, s.Eval)
}

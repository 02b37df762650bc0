package result

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Verdict says whether a claim holds.
type Verdict string

// A claim is inconclusive when its interval straddles an end of the accepted range, or when nothing could be measured.
const (
	Reproduced    Verdict = "reproduced"
	NotReproduced Verdict = "not reproduced"
	Inconclusive  Verdict = "inconclusive"
)

// Measurement is a quantity at one choice of swept settings.
type Measurement struct {
	Estimate
	Quantity Quantity
	Swept    []Setting
	Runs     int     // of Quantity.Model that it rests on; with none, there is no Estimate
	Rivals   int     // runs of Quantity.Versus that it rests on
	Min, Max float64 // of the metric over those runs
	Notes    []string

	Claim   *Claim // nil for a plain quantity
	Verdict Verdict
}

// Verdicts judges each claim at each combination of swept settings.
func (r *Results) Verdicts() []Measurement {
	var all []Measurement
	groups := r.Groups()
	for i := range r.Study.Claims {
		claim := &r.Study.Claims[i]
		for _, m := range claim.measure(groups) {
			m.Claim, m.Verdict = claim, claim.judge(m)
			all = append(all, m)
		}
	}
	return all
}

// Measurements returns the study's claims and quantities, by id.
func (r *Results) Measurements() map[string][]Measurement {
	byID := map[string][]Measurement{}
	for _, m := range r.Verdicts() {
		byID[m.Claim.ID] = append(byID[m.Claim.ID], m)
	}
	groups := r.Groups()
	for _, q := range r.Study.Quantities {
		byID[q.ID] = q.measure(groups)
	}
	return byID
}

func (c *Claim) judge(m Measurement) Verdict {
	low, high := c.Accept[0], c.Accept[1]
	inside := func(x float64) bool { return low < x && x < high || !c.Exclusive && (x == low || x == high) }
	switch {
	case m.Runs == 0:
		return Inconclusive
	case inside(m.Low) && inside(m.High):
		return Reproduced
	case m.High <= low && !inside(m.High) || m.Low >= high && !inside(m.Low):
		return NotReproduced
	}
	return Inconclusive
}

func (q Quantity) versusMetric() string { return cmp.Or(q.VersusMetric, q.Metric) }

// measure gives at least one measurement. Runs at different swept settings are never pooled.
func (q Quantity) measure(groups []*Group) []Measurement {
	const most = 100_000
	q = q.InFull()
	var all []Measurement
	own, rivals := q.choose(groups, q.Model), q.choose(groups, q.Versus)
	keyOf := commonSettings(slices.Concat(own, rivals))
	rivalsAt := map[string][]*Group{}
	for _, rival := range rivals {
		rivalsAt[keyOf(rival)] = append(rivalsAt[keyOf(rival)], rival)
	}
	for _, g := range own {
		if q.Versus == "" {
			all = append(all, q.measureOne(g, nil))
		}
		for _, rival := range rivalsAt[keyOf(g)] {
			if g.agrees(rival) {
				all = append(all, q.measureOne(g, rival))
			}
		}
		if len(all) > most {
			return []Measurement{{Quantity: q, Notes: []string{fmt.Sprintf("it has over %d combinations of settings; narrow them with where", most)}}}
		}
	}
	if all == nil {
		return []Measurement{{Quantity: q, Notes: []string{"no run has the settings under where"}}}
	}
	return all
}

// commonSettings returns a key made of the settings that all the groups sweep.
func commonSettings(groups []*Group) func(*Group) string {
	having := map[string]int{}
	for _, g := range groups {
		for _, s := range g.Swept {
			having[s.Key]++
		}
	}
	return func(g *Group) string {
		return Key("", slices.DeleteFunc(slices.Clone(g.Swept), func(s Setting) bool { return having[s.Key] < len(groups) }))
	}
}

// choose returns a model's groups, cut down to the runs that pass Where. A key that a run lacks does not exclude it.
func (q Quantity) choose(groups []*Group, model string) []*Group {
	var chosen []*Group
	for _, g := range groups {
		if g.Model != model || slices.ContainsFunc(g.Swept, func(s Setting) bool { return q.excludes(s.Key, s.Value) }) {
			continue
		}
		runs := slices.DeleteFunc(slices.Clone(g.Runs), func(r *Run) bool {
			return r.Basin != "" && q.excludes("basin", r.Basin) || r.Seed != nil && q.excludes("seed", strconv.FormatInt(*r.Seed, 10))
		})
		chosen = append(chosen, &Group{Model: model, Swept: g.Swept, Runs: runs})
	}
	return chosen
}

func (q Quantity) excludes(key, value string) bool {
	want, ok := q.Where[key]
	return ok && !want.matches(value)
}

func (q Quantity) measureOne(g, rival *Group) Measurement {
	m := Measurement{Quantity: q, Swept: slices.Clone(g.Swept)}
	if q.Summary == Share && rival == nil {
		m.share(g)
		return m
	}
	sample := m.sample(g, q.Metric)
	var other Sample
	if rival != nil {
		for _, s := range rival.Swept {
			if !slices.Contains(m.Swept, s) {
				m.Swept = append(m.Swept, s)
			}
		}
		other = m.sample(rival, q.versusMetric())
	}
	switch {
	case len(sample) == 0 || rival != nil && len(other) == 0:
		return m
	case rival == nil:
		m.Estimate = sample.Mean(TheseData)
	case !sample.Comparable(other):
		m.Notes = append(m.Notes, "the two sides were scored on different data or settings")
		return m
	case q.Summary == Difference:
		m.Estimate = sample.Minus(other, TheseData)
	case q.Summary == Gain:
		m.Estimate = sample.gain(other, cmp.Or(DirectionOf(q.Metric), 1), TheseData)
	default:
		m.Estimate = sample.Improvement(other, cmp.Or(DirectionOf(q.Metric), 1))
	}
	if !finite(m.Value) {
		m.Estimate, m.Notes = Estimate{}, append(m.Notes, "the result is not a finite number")
		return m
	}
	if _, chosen := q.Where["seed"]; m.Seeds == 1 && !chosen {
		m.Notes = append(m.Notes, "it rests on one seed, so its interval does not cover others")
	}
	m.describe(sample)
	m.Rivals = len(other)
	return m
}

func (m *Measurement) describe(sample Sample) {
	if values := sample.Sorted(); len(values) > 0 {
		m.Runs, m.Min, m.Max = len(values), values[0], values[len(values)-1]
	}
}

// sample collects a metric and notes each run that it leaves out. A likelihood that
// needed a shift counts only among runs of its own basin.
func (m *Measurement) sample(g *Group, metric string) Sample {
	m.noteUnfinished(g)
	sample := SampleOf(g.Runs, metric)
	if lacking := g.Count(string(OK)) - len(sample); lacking > 0 || len(g.Runs) == 0 {
		note := fmt.Sprintf("%d of %d runs of %s have no %s", lacking, len(g.Runs), g.Model, metric)
		if len(sample) == 0 {
			note = fmt.Sprintf("no chosen run of %s has %s", g.Model, metric)
		}
		m.Notes = append(m.Notes, note)
	}
	plain, shifted := sample.Split()
	if len(shifted) == 0 {
		return sample
	}
	note := fmt.Sprintf("%d of %d runs of %s needed a shift (eigen_floor %s)", len(shifted), len(sample), g.Model, FormatNumber(shifted[0].Floor))
	if g.Count(Peaked) > 0 && g.Count(Inverted) > 0 {
		sample, note = plain, note+" and are left out"
	}
	m.Notes = append(m.Notes, note)
	return sample
}

func (m *Measurement) noteUnfinished(g *Group) {
	for _, status := range []Status{Diverged, Failed} {
		if n := g.Count(string(status)); n > 0 {
			m.Notes = append(m.Notes, fmt.Sprintf("%d of %d runs of %s %s", n, len(g.Runs), g.Model, status))
		}
	}
}

// share counts the finished runs that meet the condition. One that lacks the metric does not meet it.
func (m *Measurement) share(g *Group) {
	m.noteUnfinished(g)
	q, met := m.Quantity, 0
	sample := SampleOf(g.Runs, q.Metric)
	for _, r := range sample {
		if (q.Above == nil || r.Value > *q.Above) && (q.Below == nil || r.Value < *q.Below) && (q.Equals == "" || q.Equals.matches(FormatNumber(r.Value))) {
			met++
		}
	}
	if q.Metric == "basin" {
		met = g.Count(string(q.Equals))
	}
	m.describe(sample)
	if m.Runs = g.Count(string(OK)); m.Runs == 0 {
		return
	}
	share := float64(met) / float64(m.Runs)
	m.Estimate = Estimate{Value: share, Low: share, High: share}
	if g.Runs[0].Seed != nil {
		m.Estimate = wilson(share, m.Runs)
	}
}

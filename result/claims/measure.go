// Package claims measures the claims and quantities of a study, gives each claim a verdict, and fills in the study's prose.
package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// Verdict says whether a claim holds.
type Verdict string

// A claim is inconclusive when its interval straddles an end of the accepted range, when nothing could be
// measured, or when it rests on a random split that its interval does not cover.
const (
	Reproduced    Verdict = "reproduced"
	NotReproduced Verdict = "not reproduced"
	Inconclusive  Verdict = "inconclusive"
)

// Measurement is a quantity at one choice of swept settings.
type Measurement struct {
	result.Estimate
	Quantity result.Quantity
	Swept    []result.Setting
	Runs     int     // of Quantity.Model that it rests on; with none, there is no Estimate
	Rivals   int     // runs of Quantity.Versus that it rests on
	Min, Max float64 // of the metric over those runs
	Notes    []string

	// OneSplit says that the value depends on a random split of the data, which its interval does not cover.
	OneSplit bool

	Claim   *result.Claim // nil for a plain quantity
	Verdict Verdict
}

// Verdicts judges each claim at each combination of swept settings.
func Verdicts(r *result.Results) []Measurement {
	var all []Measurement
	groups := r.Groups()
	for i := range r.Study.Claims {
		claim := &r.Study.Claims[i]
		for _, m := range measure(claim.Quantity, r, groups) {
			m.Claim, m.Verdict = claim, judge(claim, m)
			all = append(all, m)
		}
	}
	return all
}

// Measurements returns the study's claims and quantities, by id.
func Measurements(r *result.Results) map[string][]Measurement {
	byID := map[string][]Measurement{}
	for _, m := range Verdicts(r) {
		byID[m.Claim.ID] = append(byID[m.Claim.ID], m)
	}
	groups := r.Groups()
	for _, q := range r.Study.Quantities {
		byID[q.ID] = measure(q, r, groups)
	}
	return byID
}

func judge(c *result.Claim, m Measurement) Verdict {
	low, high := c.Accept[0], c.Accept[1]
	inside := func(x float64) bool { return low < x && x < high || !c.Exclusive && (x == low || x == high) }
	switch {
	case m.Runs == 0 || m.OneSplit:
		return Inconclusive
	case inside(m.Low) && inside(m.High):
		return Reproduced
	case m.High <= low && !inside(m.High) || m.Low >= high && !inside(m.Low):
		return NotReproduced
	}
	return Inconclusive
}

func versusMetric(q result.Quantity) string { return cmp.Or(q.VersusMetric, q.Metric) }

// measure gives at least one measurement. Runs at different swept settings are never pooled.
func measure(q result.Quantity, r *result.Results, groups []*result.Group) []Measurement {
	const most = 100_000
	q = q.InFull(r.Glossary.Tags)
	var all []Measurement
	own, rivals := choose(q, groups, q.Model), choose(q, groups, q.Versus)
	keyOf := commonSettings(slices.Concat(own, rivals))
	rivalsAt := map[string][]*result.Group{}
	for _, rival := range rivals {
		rivalsAt[keyOf(rival)] = append(rivalsAt[keyOf(rival)], rival)
	}
	for _, g := range own {
		if q.Versus == "" {
			all = append(all, measureOne(q, r, g, nil))
		}
		for _, rival := range rivalsAt[keyOf(g)] {
			if g.Agrees(rival) {
				all = append(all, measureOne(q, r, g, rival))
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
func commonSettings(groups []*result.Group) func(*result.Group) string {
	having := map[string]int{}
	for _, g := range groups {
		for _, s := range g.Swept {
			having[s.Key]++
		}
	}
	return func(g *result.Group) string {
		return result.Key("", slices.DeleteFunc(slices.Clone(g.Swept), func(s result.Setting) bool { return having[s.Key] < len(groups) }))
	}
}

// choose returns a model's groups, cut down to the runs that pass Where. A key that a run lacks does not exclude it.
func choose(q result.Quantity, groups []*result.Group, model string) []*result.Group {
	var chosen []*result.Group
	for _, g := range groups {
		if g.Model != model || slices.ContainsFunc(g.Swept, func(s result.Setting) bool { return excludes(q, s.Key, s.Value) }) {
			continue
		}
		runs := slices.DeleteFunc(slices.Clone(g.Runs), func(r *result.Run) bool {
			for tag, value := range r.Tags {
				if excludes(q, tag, value) {
					return true
				}
			}
			return r.Seed != nil && excludes(q, "seed", r.SeedText()) || r.Split.Name != "" && excludes(q, "split", r.Split.Name)
		})
		chosen = append(chosen, &result.Group{Model: model, Swept: g.Swept, Runs: runs})
	}
	return chosen
}

func excludes(q result.Quantity, key, value string) bool {
	want, ok := q.Where[key]
	return ok && !want.Matches(value)
}

func measureOne(q result.Quantity, r *result.Results, g, rival *result.Group) Measurement {
	m := Measurement{Quantity: q, Swept: slices.Clone(g.Swept)}
	// The data are fixed, but a random split of them is a draw. Several are resampled themselves; of one, the test rows are.
	splits := max(result.SampleOf(g.Runs, q.Metric).Splits(), 1)
	if rival != nil {
		splits = min(splits, result.SampleOf(rival.Runs, versusMetric(q)).Splits())
	}
	scope, randomSplit := result.TheseData, splits < 2 && len(g.Runs) > 0 && r.DataOf(g.Runs[0]).RandomSplit
	if randomSplit {
		scope = result.OtherPeriods
	}
	if q.Summary == result.Share && rival == nil {
		m.share(g, &r.Glossary)
	} else {
		m.summarise(g, rival, r.Glossary.Metric(q.Metric), scope)
	}
	if !randomSplit || m.Runs == 0 || m.Generalises() {
		return m
	}
	m.OneSplit = g.CountFunc(func(run *result.Run) bool {
		_, isScore := run.Score(q.Metric)
		return isScore
	}) > 0
	if m.OneSplit {
		m.Notes = append(m.Notes, "it rests on one random split, and its test rows cannot be resampled; claim the mean, difference or gain of a score of predictions, such as rmse")
	} else {
		m.Notes = append(m.Notes, "it is for the training rows of one random split; data.test_share = 0 fits all the rows")
	}
	return m
}

// summarise measures a mean, or compares two groups.
func (m *Measurement) summarise(g, rival *result.Group, metric result.Metric, scope result.Scope) {
	q := m.Quantity
	sample := m.sample(g, q.Metric)
	var other result.Sample
	if rival != nil {
		for _, s := range rival.Swept {
			if !slices.Contains(m.Swept, s) {
				m.Swept = append(m.Swept, s)
			}
		}
		other = m.sample(rival, versusMetric(q))
	}
	direction := cmp.Or(metric.Direction, result.Higher)
	switch {
	case len(sample) == 0 || rival != nil && len(other) == 0:
		return
	case rival == nil:
		m.Estimate = sample.Mean(scope).Within(metric.Range())
	case !sample.Comparable(other):
		m.Notes = append(m.Notes, "the two sides were scored on different data or settings")
		return
	case q.Summary == result.Difference:
		m.Estimate = sample.Minus(other, scope).Within(stats.DifferenceRange(metric))
	case q.Summary == result.Gain:
		m.Estimate = sample.Gain(other, direction, scope).Within(gainRange(metric, direction))
	default:
		m.Estimate = sample.Improvement(other, direction)
		if first := sample[0].Run; m.Splits > 0 && !first.Split.Random && first.Seed == nil && other[0].Run.Seed == nil {
			m.Estimate = result.Estimate{Value: m.Value, Low: m.Value, High: m.Value} // given folds are no draw
		}
	}
	if !vec.Finite(m.Value) {
		m.Estimate, m.Notes = result.Estimate{}, append(m.Notes, "the result is not a finite number")
		return
	}
	if _, chosen := q.Where["seed"]; m.Seeds == 1 && !chosen {
		m.Notes = append(m.Notes, "it rests on one seed, so its interval does not cover others")
	}
	m.describe(sample)
	m.Rivals = len(other)
}

// gainRange bounds a gain: a score that is never negative cannot fall by more than all of it.
func gainRange(metric result.Metric, direction result.Direction) (least, most float64) {
	switch {
	case metric.Least == nil || *metric.Least < 0:
		return math.Inf(-1), math.Inf(1)
	case direction == result.Lower:
		return math.Inf(-1), 1
	}
	return -1, math.Inf(1)
}

func (m *Measurement) describe(sample result.Sample) {
	if values := sample.Sorted(); len(values) > 0 {
		m.Runs, m.Min, m.Max = len(values), values[0], values[len(values)-1]
	}
}

// sample collects a metric and notes each run that it leaves out. Where the runs mix
// proper and improper kernels, it leaves out the likelihoods that needed a shift.
func (m *Measurement) sample(g *result.Group, metric string) result.Sample {
	m.noteUnfinished(g)
	sample := result.SampleOf(g.Runs, metric)
	if lacking := g.Count(result.OK) - len(sample); lacking > 0 || len(g.Runs) == 0 {
		note := fmt.Sprintf("%d of %d runs of %s have no %s", lacking, len(g.Runs), g.Model, metric)
		if len(sample) == 0 {
			note = fmt.Sprintf("no chosen run of %s has %s", g.Model, metric)
		}
		m.Notes = append(m.Notes, note)
	}
	if reason := sample.Apart(); reason != "" {
		m.Notes = append(m.Notes, fmt.Sprintf("the %s of %s is set apart: %s", metric, g.Model, reason))
	}
	plain, shifted := sample.Split()
	if len(shifted) == 0 {
		return sample
	}
	note := fmt.Sprintf("%d of %d runs of %s needed a shift (eigen_floor %s)", len(shifted), len(sample), g.Model, result.FormatNumber(shifted[0].Whole().Floor))
	improper := g.CountFunc(func(r *result.Run) bool { return r.Improper })
	if 0 < improper && improper < g.Count(result.OK) {
		sample, note = plain, note+" and are left out"
	}
	m.Notes = append(m.Notes, note)
	return sample
}

func (m *Measurement) noteUnfinished(g *result.Group) {
	for _, status := range []result.Status{result.Diverged, result.Failed} {
		if n := g.Count(status); n > 0 {
			m.Notes = append(m.Notes, fmt.Sprintf("%d of %d runs of %s %s", n, len(g.Runs), g.Model, status))
		}
	}
}

// share counts the finished runs that meet the condition. One that lacks the metric does not meet it.
func (m *Measurement) share(g *result.Group, glossary *result.Glossary) {
	m.noteUnfinished(g)
	q, met := m.Quantity, 0
	sample := result.SampleOf(g.Runs, q.Metric)
	for _, r := range sample {
		if (q.Above == nil || r.Value > *q.Above) && (q.Below == nil || r.Value < *q.Below) && (q.Equals == "" || q.Equals.Matches(result.FormatNumber(r.Value))) {
			met++
		}
	}
	if _, isTag := glossary.Tag(q.Metric); isTag {
		met = g.CountTagged(q.Metric, string(q.Equals))
	}
	m.describe(sample)
	m.Runs = g.Count(result.OK)
	if m.Runs == 0 {
		return
	}
	share := float64(met) / float64(m.Runs)
	m.Estimate = result.Estimate{Value: share, Low: share, High: share}
	if g.Runs[0].Seed != nil || g.Runs[0].Split.Random {
		m.Estimate = result.Wilson(share, m.Runs)
	}
}

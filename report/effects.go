package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

const (
	mostLevels        = 12 // of one key; more are thinned evenly
	mostEffectMetrics = 4
)

// keyEffect is what one swept key does to one metric of one model.
type keyEffect struct {
	stats.Ablation
	metric  string
	levels  []string
	effects []stats.Effect
}

// isClear allows for the number of levels that were compared.
func (k keyEffect) isClear(e stats.Effect) bool {
	return e.Pairs > 0 && !e.Exact() && e.Differs(len(k.effects))
}

func (k keyEffect) clear() bool { return slices.ContainsFunc(k.effects, k.isClear) }

// largest returns the largest clear effect, or else the largest.
func (k keyEffect) largest() stats.Effect {
	effects := k.effects
	if k.clear() {
		effects = slices.DeleteFunc(slices.Clone(effects), func(e stats.Effect) bool { return !k.isClear(e) })
	}
	return slices.MaxFunc(effects, func(a, b stats.Effect) int {
		return cmp.Or(cmp.Compare(math.Abs(a.Value), math.Abs(b.Value)), cmp.Compare(a.Pairs, b.Pairs))
	})
}

// chosenAblations keeps, for each model, the ablation at the first values of the other shared keys.
func (b *builder) chosenAblations(keys ...string) []stats.Ablation {
	var chosen []stats.Ablation
	for _, ofModel := range result.Partition(stats.Ablations(b.groups, keys...), func(s stats.Ablation) string { return s.Model }) {
		chosen = append(chosen, ofModel[0])
	}
	return chosen
}

func (b *builder) measureEffects() []keyEffect {
	var all []keyEffect
	for _, key := range b.Swept {
		for _, s := range b.chosenAblations(key) {
			levels := thinned(stats.Levels(s.Groups, key), mostLevels)
			for _, metric := range first(b.rankedMetrics(), mostEffectMetrics) {
				if effects := s.Effects(&b.Glossary, metric, levels); effects != nil {
					all = append(all, keyEffect{s, metric, levels, effects})
				}
			}
		}
	}
	metrics := b.rankedMetrics()
	slices.SortStableFunc(all, func(a, b keyEffect) int { return slices.Index(metrics, a.metric) - slices.Index(metrics, b.metric) })
	return all
}

func (b *builder) effects() []doc.Block {
	var blocks []doc.Block
	for _, keys := range result.Partition(b.keyEffects, func(k keyEffect) string { return k.metric }) {
		blocks = append(blocks, b.effectTable(keys)...)
	}
	for _, keys := range first(result.Partition(b.keyEffects, func(k keyEffect) string { return k.Keys[0] }), 2*mostFigures) {
		blocks = append(blocks, b.effectFigure(keys)...)
	}
	return blocks
}

func (b *builder) effectTable(keys []keyEffect) []doc.Block {
	metric := keys[0].metric
	t := doc.Table{
		Name: fileName("effects", metric), Caption: "What each swept key does to " + explain(b.Results, metric),
		Header: []string{"Key", "Model", "From", "To", "Change", "Clear", "Pairs", "Runs left out"},
	}
	var over resampling
	var notes, rebased []string
	for _, k := range keys {
		if n := len(stats.Levels(k.Groups, k.Keys[0])); n > len(k.levels) {
			notes = append(notes, fmt.Sprintf("Of the %d values of %s, %d are shown.", n, k.Keys[0], len(k.levels)))
		}
		if len(k.Held) > 0 {
			notes = append(notes, fmt.Sprintf("%s is varied at %s.", k.Keys[0], result.Describe(k.Held)))
		}
		for _, e := range k.effects {
			change, verdict := text("no pair"), doc.Cell{}
			if e.Pairs > 0 {
				change = numeric(signed(e.Estimate), e.Value)
				over.add(e.Estimate)
			} else {
				notes = append(notes, "No pair: no two scored settings differ in this key alone, because it moves with another key or because runs were left out.")
			}
			if e.Wild > 0 {
				notes = append(notes, "The runs left out include wild ones, whose scores are so much worse than the rest that they would hide every effect.")
			}
			if e.Rebased {
				rebased = append(rebased, k.Keys[0])
			}
			if k.isClear(e) {
				verdict = doc.Cell{Text: "yes", Tone: doc.Strong}
			} else if e.Pairs > 0 && !e.Exact() {
				verdict = text("no")
			}
			t.Rows = append(t.Rows, append(texts(k.Keys[0], k.Model, e.From, e.To), change, verdict, countCell(e.Pairs), countCell(e.Lost)))
		}
	}
	if rebased != nil {
		notes = append(notes, "A change in "+listed(distinct(rebased))+" changes the data or the task that is scored. It says which task is easier, and not which model is better.")
	}
	if !slices.ContainsFunc(keys, func(k keyEffect) bool { return k.largest().Pairs > 0 }) {
		return nil
	}
	t.Notes = append([]string{"A change is the mean over the pairs of settings that differ in that key alone. It is clear when it stays apart from zero after allowing for " +
		"the number of values compared. Runs that diverged, failed or needed a shift are left out. " + over.note()}, notes...)
	return finish(t)
}

// effectFigure draws one key's effects: a panel for each metric, and a series for each model.
func (b *builder) effectFigure(keys []keyEffect) []doc.Block {
	key := keys[0].Keys[0]
	var levels, models, metrics []string
	for _, k := range keys {
		levels, models = append(levels, k.levels...), append(models, k.Model)
	}
	levels, models = first(distinct(levels), 2*mostLevels), first(distinct(models), mostSeries)
	var f figure.Figure
	var over resampling
	var trimmed []string // metrics
	for _, ofMetric := range result.Partition(keys, func(k keyEffect) string { return k.metric }) {
		metric := ofMetric[0].metric
		panel := figure.Panel{X: figure.Axis{Label: key, Names: levels}, Y: figure.Axis{Label: "change in " + b.metricLabel(metric), Rules: []float64{0}}}
		if !result.IsShared(key) {
			panel.Y.Covers = b.effectRange(metric)
		}
		for _, k := range ofMetric {
			style := slices.Index(models, k.Model)
			if style < 0 || k.largest().Pairs == 0 {
				continue
			}
			s := figure.Series{Name: k.Model, Mark: figure.LinkedDots, Style: style}
			for x, level := range levels {
				i := slices.IndexFunc(k.effects, func(e stats.Effect) bool { return e.To == level && e.Pairs > 0 })
				var e result.Estimate
				if i >= 0 {
					e, trimmed = k.effects[i].Estimate, append(trimmed, only(k.effects[i].Wild > 0, metric))
				} else if level != k.effects[0].From {
					continue
				}
				over.add(e)
				apart := 0.07 * (float64(style) - float64(len(models)-1)/2)
				s.X, s.Y, s.Low, s.High = append(s.X, float64(x)+apart), append(s.Y, e.Value), append(s.Low, e.Low), append(s.High, e.High)
			}
			panel.Series = append(panel.Series, s)
		}
		if panel.Series != nil {
			f.Panels, metrics = append(f.Panels, panel), append(metrics, metric)
		}
	}
	if f.Panels == nil {
		return nil
	}
	f.Height, trimmed = 2.3, distinct(trimmed)
	return []doc.Block{doc.Figure{
		Name: fileName("effect", key), Drawing: f,
		Caption: prose("The effect of "+key+", as a change from its first value that has a score.",
			only(trimmed != nil, "Runs whose "+listed(trimmed)+" is far worse than the rest are left out, and counted in the tables above."), over.note()),
		Alt: fmt.Sprintf("Change in %s at each value of %s, with intervals. The tables above have the numbers.", listed(metrics), key),
	}}
}

// effectRange holds the effects of all the models' own keys on a metric, so that their figures share a scale.
func (b *builder) effectRange(metric string) []float64 {
	var ends []float64
	for _, k := range b.keyEffects {
		for _, e := range k.effects {
			if k.metric == metric && !result.IsShared(k.Keys[0]) {
				ends = append(ends, e.Low, e.High)
			}
		}
	}
	return ends
}

// Package stats ranks groups of runs, and measures the effects of swept settings. Its intervals come from package result.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/result"
)

// Ablation is the groups of one model that some swept keys vary over. The model's other keys vary too, and are
// averaged over. The other shared keys change what is scored, so they are held, and each choice has its own Ablation.
type Ablation struct {
	Model  string
	Held   []result.Setting
	Keys   []string
	Groups []*result.Group
}

// Ablations returns the ablations in which each of the keys takes more than one value.
func Ablations(groups []*result.Group, keys ...string) []Ablation {
	var all []Ablation
	held := func(g *result.Group) []result.Setting { return result.Without(g.Shared(), keys...) }
	for _, part := range result.Partition(groups, func(g *result.Group) string { return result.Key(g.Model, held(g)) }) {
		part = slices.DeleteFunc(part, func(g *result.Group) bool { return len(g.Swept)-len(result.Without(g.Swept, keys...)) < len(keys) })
		if !slices.ContainsFunc(keys, func(key string) bool { return len(Levels(part, key)) < 2 }) {
			all = append(all, Ablation{Model: part[0].Model, Held: held(part[0]), Keys: keys, Groups: part})
		}
	}
	return all
}

// Levels returns the values that a key takes, in plan order.
func Levels(groups []*result.Group, key string) []string {
	var levels []string
	for _, part := range result.Partition(groups, func(g *result.Group) string { return levelOf(g, key) }) {
		levels = append(levels, levelOf(part[0], key))
	}
	return levels
}

func levelOf(g *result.Group, key string) string {
	value, _ := result.Lookup(g.Swept, key)
	return value
}

// cell holds the scored groups at one value of an ablation's keys, by their other settings.
type cell struct {
	others  []string // in plan order
	samples map[string]result.Sample
	lost    int // runs with no plain score, and wild ones
	wild    int
}

// cells returns the ablation's cells with their wild runs, and without.
func (a Ablation) cells(glossary *result.Glossary, metric string) (all, tame map[[2]string]*cell) {
	samples := make([]result.Sample, len(a.Groups))
	for i, g := range a.Groups {
		samples[i] = slices.DeleteFunc(g.Plain(metric), func(r result.Reading) bool { return r.Whole().Apart != "" })
	}
	return a.cellsWithout(nil, samples), a.cellsWithout(wildRuns(glossary, metric, samples), samples)
}

// cellsWithout takes a sample for each group.
func (a Ablation) cellsWithout(wild map[*result.Run]bool, samples []result.Sample) map[[2]string]*cell {
	cells := map[[2]string]*cell{}
	for i, g := range a.Groups {
		var at [2]string
		for k, key := range a.Keys {
			at[k] = levelOf(g, key)
		}
		if cells[at] == nil {
			cells[at] = &cell{samples: map[string]result.Sample{}}
		}
		c, sample := cells[at], slices.DeleteFunc(slices.Clone(samples[i]), func(r result.Reading) bool { return wild[r.Run] })
		c.lost += len(g.Runs) - len(sample)
		c.wild += len(samples[i]) - len(sample)
		if len(sample) > 0 {
			others := result.Key("", result.Without(g.Swept, a.Keys...))
			c.others, c.samples[others] = append(c.others, others), sample
		}
	}
	return cells
}

// Effect is the change in a metric when one key moves from the value From to the value To.
type Effect struct {
	result.Estimate
	From, To string
	Pairs    int  // of groups that differ in this key alone; with none there is no Estimate
	Lost     int  // runs at either value that diverged, failed, needed a shift or were wild
	Wild     int  // the last of those
	Rebased  bool // the key changes what is scored, so the change is no ranking
}

// Effects compares each of the levels of the ablation's one key with the first that has a score, as a mean over the
// pairs of groups that differ in nothing else. It leaves out wild runs, unless that leaves no pair.
func (a Ablation) Effects(glossary *result.Glossary, metric string, levels []string) []Effect {
	all, tame := a.cells(glossary, metric)
	firstScored := func(cells map[[2]string]*cell) int {
		return slices.IndexFunc(levels, func(level string) bool { return cells[[2]string{level}].others != nil })
	}
	first := firstScored(tame)
	if first < 0 {
		first = firstScored(all)
	}
	if first < 0 {
		return nil
	}
	var effects []Effect
	for _, level := range slices.Delete(slices.Clone(levels), first, first+1) {
		from, to := [2]string{levels[first]}, [2]string{level}
		e := effect(tame[from], tame[to])
		if e.Pairs == 0 {
			e = effect(all[from], all[to])
		}
		e.From, e.To, e.Estimate = levels[first], level, e.Within(DifferenceRange(glossary.Metric(metric)))
		effects = append(effects, e)
	}
	return effects
}

func effect(from, to *cell) Effect {
	e := Effect{Lost: from.lost + to.lost, Wild: from.wild + to.wild}
	var terms []result.Term
	for _, others := range to.others {
		if before, ok := from.samples[others]; ok {
			terms = append(terms, result.Term{Sample: to.samples[others], Weight: 1}, result.Term{Sample: before, Weight: -1})
			e.Rebased = e.Rebased || !before.Comparable(to.samples[others])
			e.Pairs++
		}
	}
	for i := range terms {
		terms[i].Weight /= float64(e.Pairs)
	}
	if e.Pairs > 0 {
		e.Estimate = result.Contrast(result.OtherPeriods, terms...)
	}
	return e
}

// Means returns a metric's mean at each pair of levels of the ablation's two keys, row by row, and the runs that each lost.
// Every mean is over the same settings of the other keys, unless each cell has just one; a cell with no mean holds NaN.
func (a Ablation) Means(glossary *result.Glossary, metric string, columns, rows []string) (means []float64, lost []int) {
	_, cells := a.cells(glossary, metric)
	scored, single, cellsWith := 0, true, map[string]int{}
	for _, c := range cells {
		scored, single = scored+min(1, len(c.others)), single && len(c.others) <= 1
		for _, others := range c.others {
			cellsWith[others]++
		}
	}
	for _, row := range rows {
		for _, column := range columns {
			c := cells[[2]string{column, row}]
			if c == nil {
				means, lost = append(means, math.NaN()), append(lost, 0)
				continue
			}
			sum, n := 0.0, 0.0
			for _, others := range c.others {
				if single || cellsWith[others] == scored {
					sum, n = sum+stat.Mean(c.samples[others].Sorted(), nil), n+1
				}
			}
			means, lost = append(means, sum/n), append(lost, c.lost)
		}
	}
	return means, lost
}

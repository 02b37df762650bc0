package stats

import (
	"cmp"
	"slices"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/result"
)

// Standing is how one group did on one metric.
type Standing struct {
	*result.Group
	Sample result.Sample // empty when no run has a plain score
	Mean   result.Estimate
	Rank   int // from 1; 0 when there is no score or no better direction, and for a score set apart

	Baseline   *result.Group // nil for the baseline itself, and when it has no comparable score
	Comparison               // with the baseline
}

// Standings ranks groups on a metric and compares each with the baseline model. Each list holds groups that were
// scored on the same data with the same settings, the best first. A group that lost runs comes after all that lost none.
// Groups whose scores are set apart come next, and then those with no score.
func Standings(glossary *result.Glossary, groups []*result.Group, metric, baseline string) [][]Standing {
	m := glossary.Metric(metric)
	var lists [][]Standing
	for _, alike := range result.Partition(groups, func(g *result.Group) string { return result.Key("", g.Shared()) }) {
		var apart, unscored []Standing
		scored := make([]Standing, 0, len(alike))
		for _, g := range alike {
			switch sample := g.Plain(metric); {
			case len(sample) == 0:
				unscored = append(unscored, Standing{Group: g})
			case sample.Apart() != "":
				apart = append(apart, Standing{Group: g, Sample: sample, Mean: Mean(sample, m)})
			default:
				scored = append(scored, Standing{Group: g, Sample: sample, Mean: Mean(sample, m)})
			}
		}
		if len(scored) == 0 {
			lists = append(lists, nil)
		}
		for _, list := range result.Partition(scored, func(s Standing) string { return s.Sample[0].Whole().Basis }) {
			compareWith(baseline, list, glossary, metric)
			rank(list, m.Direction)
			lists = append(lists, list)
		}
		lists[len(lists)-1] = append(lists[len(lists)-1], append(apart, unscored...)...)
	}
	return lists
}

// compareWith pairs each group with the baseline model's group at the same settings, or else with its first.
func compareWith(baseline string, list []Standing, glossary *result.Glossary, metric string) {
	var bases []*Standing
	for i := range list {
		if list[i].Model == baseline {
			bases = append(bases, &list[i])
		}
	}
	if len(bases) == 0 {
		return
	}
	for i := range list {
		s, base := &list[i], bases[0]
		if s.Model != baseline {
			base = bases[max(0, slices.IndexFunc(bases, func(b *Standing) bool { return s.Agrees(b.Group) }))]
		}
		if base.Group != s.Group && s.Sample.Comparable(base.Sample) {
			s.Baseline, s.Comparison = base.Group, Compare(glossary, metric, s.Sample, base.Sample)
		}
	}
}

// FitRounding is the relative difference between the scores of two fits that reach one model by different paths. They count as equal.
const FitRounding = 1e-7

func rank(list []Standing, direction result.Direction) {
	if direction == result.OnTarget {
		return
	}
	order := func(a, b Standing) int {
		switch {
		case a.Finished() == b.Finished():
			return cmp.Compare(float64(direction)*b.Mean.Value, float64(direction)*a.Mean.Value)
		case a.Finished():
			return -1
		}
		return 1
	}
	slices.SortStableFunc(list, order)
	for i := range list {
		list[i].Rank = i + 1
		if i > 0 && list[i-1].Finished() == list[i].Finished() && approx.Rel(list[i].Mean.Value, list[i-1].Mean.Value, FitRounding) {
			list[i].Rank = list[i-1].Rank
		}
	}
}

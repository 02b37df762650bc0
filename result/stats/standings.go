package stats

import (
	"cmp"
	"slices"

	"github.com/covlab/covlab/result"
)

// Standing is how one group did on one metric.
type Standing struct {
	*result.Group
	Sample result.Sample // empty when no run has a plain score
	Mean   result.Estimate
	Rank   int // from 1; 0 when there is no score, or no better direction

	Baseline    *result.Group // nil for the baseline itself, and when it has no comparable score
	Difference  result.Estimate
	Improvement result.Estimate
}

// Standings ranks groups on a metric and compares each with the baseline model. Each list holds groups that were
// scored on the same data with the same settings, the best first. A group that lost runs comes after all that lost none.
func Standings(groups []*result.Group, metric result.Metric, baseline string) [][]Standing {
	var lists [][]Standing
	for _, alike := range result.Partition(groups, func(g *result.Group) string { return result.Key("", g.Shared()) }) {
		var scored, unscored []Standing
		for _, g := range alike {
			if sample := g.Plain(metric.Name); len(sample) > 0 {
				scored = append(scored, Standing{Group: g, Sample: sample, Mean: sample.Mean(result.OtherPeriods)})
			} else {
				unscored = append(unscored, Standing{Group: g})
			}
		}
		if scored == nil {
			lists = append(lists, nil)
		}
		for _, list := range result.Partition(scored, func(s Standing) string { return s.Sample[0].Basis }) {
			compareWith(baseline, list, metric.Direction)
			rank(list, metric.Direction)
			lists = append(lists, list)
		}
		lists[len(lists)-1] = append(lists[len(lists)-1], unscored...)
	}
	return lists
}

// compareWith pairs each group with the baseline model's group at the same settings, or else with its first.
func compareWith(baseline string, list []Standing, direction result.Direction) {
	bases := slices.DeleteFunc(slices.Clone(list), func(s Standing) bool { return s.Model != baseline })
	if len(bases) == 0 {
		return
	}
	for i := range list {
		s, base := &list[i], bases[0]
		if s.Model != baseline {
			base = bases[max(0, slices.IndexFunc(bases, func(b Standing) bool { return s.Agrees(b.Group) }))]
		}
		if base.Group != s.Group {
			s.Baseline, s.Difference = base.Group, s.Sample.Minus(base.Sample, result.OtherPeriods)
			s.Improvement = s.Sample.Improvement(base.Sample, direction)
		}
	}
}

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
		if i > 0 && order(list[i-1], list[i]) == 0 {
			list[i].Rank = list[i-1].Rank
		}
	}
}

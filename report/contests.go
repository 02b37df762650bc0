package report

import (
	"fmt"
	"slices"

	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// contests answers each of the study's contests in a sentence, for each data set and each protocol's first metric.
func (b *builder) contests() (points []string) {
	parts := b.parts
	if parts == nil {
		parts = []*builder{b}
	}
	for _, contest := range b.Study.Contests {
		for _, part := range parts {
			for _, metrics := range result.Partition(part.rankedMetrics(), func(metric string) string { return part.metric(metric).Protocol }) {
				for _, list := range part.standings[metrics[0]] {
					where := "In " + bracketed(metrics[0], "the "+part.metric(metrics[0]).Meaning)
					if b.parts != nil {
						where = "On " + part.Name + ", i" + where[1:]
					}
					if shared := list[0].Shared(); len(shared) > 0 {
						where += " at " + result.Describe(shared)
					}
					points = append(points, where+", "+part.answer(contest, metrics[0], list))
				}
			}
		}
	}
	return first(points, mostRows)
}

// answer compares the best of each side in a ranked list. It allows for the first side's being the best of several.
func (b *builder) answer(c result.Contest, metric string, list []stats.Standing) string {
	sideOf := func(models []string) []stats.Standing {
		return slices.DeleteFunc(slices.Clone(list), func(s stats.Standing) bool { return s.Rank == 0 || !slices.Contains(models, s.Model) })
	}
	side, rivals := sideOf(c.Models), sideOf(c.Versus)
	if len(side) == 0 || len(rivals) == 0 || !side[0].Sample.Comparable(rivals[0].Sample) {
		return fmt.Sprintf("no %s could be compared with any %s.", c.Kind, c.VersusKind)
	}
	own, rival := side[0], rivals[0]
	if own.Rank == rival.Rank {
		return fmt.Sprintf("the best %s equals the best %s: %s and %s both have %s.", c.Kind, c.VersusKind, ownLabel(own.Group), ownLabel(rival.Group), rounded(own.Mean.Value, 0))
	}
	comparison := stats.Compare(&b.Glossary, metric, own.Sample, rival.Sample)
	relation := map[stats.Outcome]string{
		stats.Better: "beats", stats.Worse: "loses to", stats.Unclear: "is not clearly different from", stats.Same: "equals",
		stats.BetterHere: "beats, on these data alone,", stats.WorseHere: "loses, on these data alone, to",
		stats.MoreStable: "is more stable than", stats.LessStable: "is less stable than", stats.NoOutcome: "has no interval to set against",
	}[comparison.Outcome(len(side))]
	digits := finely(comparison.Difference)
	difference := signed(comparison.Difference)
	if comparison.Outcome(len(side)) != comparison.Outcome(1) {
		difference += fmt.Sprintf(", which is too little for the best of %d", len(side))
	}
	return fmt.Sprintf("the best %s %s the best %s: %s has %s and %s has %s (paired difference %s).", c.Kind, relation, c.VersusKind,
		ownLabel(own.Group), rounded(own.Mean.Value, digits), ownLabel(rival.Group), rounded(rival.Mean.Value, digits), difference)
}

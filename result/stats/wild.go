package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/covlab/covlab/result"
)

// FarWorse reports whether a run's score is far worse than that of its protocol's first reference, such as climatology:
// as bad as errors of more than twice the size. It is false for a metric with no such reference, or with no unit.
func FarWorse(g *result.Glossary, metric string, r result.Reading) bool {
	const ratio = 2
	m, references := g.Metric(metric), g.ProtocolOf(metric).References
	if len(references) == 0 || m.Unit.Scale == "" || m.Direction == result.OnTarget {
		return false
	}
	reference, ok := r.Run.Score(g.ReferenceScore(metric, references[0].Name))
	switch {
	case !ok:
		return false
	case m.Unit.Power == 0: // a log density, which such errors lower by (ratio^2 - 1) / 2
		return float64(m.Direction)*(reference.Value-r.Value) > (ratio*ratio-1)/2.0
	}
	return isErrorSize(m) && r.Value > math.Pow(ratio, float64(m.Unit.Power))*reference.Value
}

// isErrorSize reports whether a metric is 0 at best, so that the ratio of two of its values has a meaning.
func isErrorSize(m result.Metric) bool {
	return m.Direction == result.Lower && m.Least != nil && *m.Least == 0
}

// FarWorseRuns returns the part of a sample that is FarWorse.
func FarWorseRuns(g *result.Glossary, metric string, s result.Sample) result.Sample {
	return slices.DeleteFunc(slices.Clone(s), func(r result.Reading) bool { return !FarWorse(g, metric, r) })
}

// wildRuns finds the runs of an ablation whose scores would swamp every effect: those far worse than the
// reference, those with ten times the median error on their data, and outliers among seeds by ten standard errors.
func wildRuns(g *result.Glossary, metric string, samples []result.Sample) map[*result.Run]bool {
	const times = 10
	m, wild := g.Metric(metric), map[*result.Run]bool{}
	for _, alike := range result.Partition(slices.Concat(samples...), func(r result.Reading) string { return r.Whole().Basis }) {
		median := result.Sample(alike).Sorted()[(len(alike)-1)/2]
		for _, r := range alike {
			wild[r.Run] = FarWorse(g, metric, r) || isErrorSize(m) && median > 0 && r.Value > times*median
		}
	}
	worse := -float64(m.Direction)
	for _, sample := range samples {
		usual := sample.WithoutOutliers(worse)
		if len(usual) == len(sample) {
			continue
		}
		worst := slices.MaxFunc(usual, func(a, b result.Reading) int { return cmp.Compare(worse*a.Value, worse*b.Value) })
		se := worst.Whole().SE
		for _, r := range sample {
			wild[r.Run] = wild[r.Run] || worse*(r.Value-worst.Value) > times*se
		}
	}
	return wild
}

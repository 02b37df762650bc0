package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// caveats are what a reader must know before trusting the scores.
func (b *builder) caveats() []string {
	return slices.Concat(b.farWorse(), b.unconverged(), b.inSample(), b.runCounts())
}

// unconverged names the models with a fit that stopped short of an optimum.
func (b *builder) unconverged() []string {
	var names []string
	for i := range b.Runs {
		if converged, known := b.Runs[i].Bulk().Values["converged"]; known && converged == 0 {
			names = append(names, b.Runs[i].Model)
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("The fit did not converge in %s (%s), so those scores may understate the model.", ofRuns(len(names), len(b.Runs)), listed(distinct(names)))}
}

// finishedSeeds counts the seeds of a group that finished on any split.
func finishedSeeds(g *result.Group) int {
	finished := slices.DeleteFunc(slices.Clone(g.Runs), func(r *result.Run) bool { return r.Status != result.OK })
	return len(result.Partition(finished, (*result.Run).SeedText))
}

func (b *builder) runCounts() []string {
	var diverged, failed, shifted int
	var thin []string
	mostShifted := map[*result.Group]int{} // on any one metric
	for _, metric := range b.Metrics {
		for _, s := range b.allStandings(metric) {
			if len(s.Sample) < s.Count(result.OK) {
				mostShifted[s.Group] = max(mostShifted[s.Group], len(result.SampleOf(s.Runs, metric))-len(s.Sample))
			}
		}
	}
	for _, g := range b.groups {
		diverged, failed = diverged+g.Count(result.Diverged), failed+g.Count(result.Failed)
		if n := finishedSeeds(g); g.Runs[0].Seed != nil && 0 < n && n < fewSeeds {
			thin = append(thin, g.Model)
		}
		shifted += mostShifted[g]
	}
	var points []string
	switch all := len(b.Runs); {
	case diverged == all:
		points = append(points, fmt.Sprintf("Every run diverged (%d of %d), so there is nothing to score or rank. Try a lower learning_rate or step_limit.", all, all))
	case diverged > 0:
		points = append(points, fmt.Sprintf("%d of %d runs diverged. They are counted in each table, and never averaged.", diverged, all))
	}
	if failed > 0 {
		points = append(points, fmt.Sprintf("These results are incomplete: %s failed.", ofRuns(failed, len(b.Runs))))
	}
	if shifted > 0 {
		points = append(points, fmt.Sprintf("In %s the kernel needed a shift to be a covariance even on subsamples. Those likelihoods are listed apart, and are not ranked.", ofRuns(shifted, len(b.Runs))))
	}
	points = append(points, b.tooShort()...)
	if thin != nil {
		points = append(points, fmt.Sprintf("Too few seeds: with fewer than %d finished runs, results for %s may change with other seeds.", fewSeeds, listed(distinct(thin))))
	}
	return points
}

// farWorse names the runs that are far worse than a prediction that needs no kernel, each on the first metric that shows it.
func (b *builder) farWorse() []string {
	var points []string
	named := map[*result.Group]bool{}
	for _, metric := range b.rankedMetrics() {
		byGroup := b.standingsByGroup(metric)
		for _, g := range b.groups {
			bad := stats.FarWorseRuns(&b.Glossary, metric, byGroup[g].Sample)
			if len(bad) == 0 || named[g] {
				continue
			}
			named[g] = true
			runs := ""
			if which := whichRuns(bad.Runs()); which != "" {
				runs = fmt.Sprintf(" in %s (%s)", ofRuns(len(bad), len(g.Runs)), which)
			}
			values, reference := bad.Sorted(), b.Glossary.ProtocolOf(metric).References[0].Name
			against, _ := bad[0].Run.Score(b.Glossary.ReferenceScore(metric, reference))
			points = append(points, fmt.Sprintf("%s is far worse than %s%s: its %s is %s, against %s.", g.Label(), reference, runs, metric,
				strings.Join(distinct([]string{brief(values[0]), brief(values[len(values)-1])}), " to "),
				brief(against.Value)))
		}
	}
	return remarks(points)
}

// inSample warns of scores on the training data. Cross-validation holds data out for itself.
func (b *builder) inSample() []string {
	metrics := b.metricsWhere(func(m result.Metric) bool { return !b.Glossary.ProtocolOf(m.Name).HoldsOut })
	unsplit := slices.DeleteFunc(slices.Clone(b.Data), func(d result.Data) bool { return !d.Unsplit })
	if len(metrics) == 0 || len(unsplit) == 0 {
		return nil
	}
	opening := "Nothing is held out"
	if len(unsplit) < len(b.Data) {
		opening = "At some settings nothing is held out"
	}
	return []string{fmt.Sprintf("%s (data.test_share = 0), so %s can flatter a fitted model: it is scored on its own training data.", opening, listed(metrics))}
}

// inOneBlock lists the metrics whose scored items, in some run, make a single block of a unit.
func (b *builder) inOneBlock(unit string) []string {
	return slices.DeleteFunc(slices.Clone(b.Metrics), func(metric string) bool {
		return !slices.ContainsFunc(b.Runs, func(r result.Run) bool {
			score, _ := r.Score(metric)
			return score.BlockUnit == unit && len(score.Blocks.Sums) == 1
		})
	})
}

// tooShort names the metrics for which the data could not be resampled.
func (b *builder) tooShort() []string {
	if metrics := b.inOneBlock("rows"); len(metrics) > 0 {
		return []string{fmt.Sprintf("One test row says nothing about other rows, so the data cannot be resampled for %s. More rows or a larger data.test_share would help.", listed(metrics))}
	}
	metrics := b.inOneBlock(result.CalendarBlocks)
	if len(metrics) == 0 {
		return nil
	}
	advice := "A longer test period would help"
	if slices.ContainsFunc(metrics, func(metric string) bool { return b.Glossary.ProtocolOf(metric).Subsampled }) {
		advice += ", as would a shorter sampling.window"
	}
	return []string{fmt.Sprintf("For %s, the scored period is too short to cut into calendar blocks, so those intervals say nothing about other periods. %s.", listed(metrics), advice)}
}

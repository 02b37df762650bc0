package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
	"github.com/covlab/covlab/result/stats"
)

// prose returns the study's own paragraphs for a section, filled in from the runs.
func (b *builder) prose(section string) []doc.Block {
	var blocks []doc.Block
	for _, f := range b.Study.Findings {
		if filled, ok := claims.Fill(f, b.measured, proseWord); ok && cmp.Or(f.Section, "findings") == section {
			blocks = append(blocks, doc.Paragraph(filled))
		}
	}
	return blocks
}

// proseWord spares a sentence the digits that a table needs to show how near a claim came.
func proseWord(m claims.Measurement, field string) string {
	if field != "published" {
		m.Claim = nil
	}
	return word(m, field)
}

// findings opens a report: the study's words, and then what any experiment can say for itself.
func (b *builder) findings() []doc.Block {
	points := append(b.verdictCounts(), b.contests()...)
	for i, metric := range b.rankedMetrics() {
		if i == 0 || !b.metric(metric).Secondary {
			points = append(points, b.leader(metric))
		}
	}
	points = slices.Concat(points, b.againstBaseline(), b.whatMatters(), b.caveats())
	return append(b.prose("findings"), doc.List(distinct(points)))
}

func (b *builder) verdictCounts() []string {
	if len(b.Study.Claims) == 0 {
		return nil
	}
	const varying = "dependent on the swept settings"
	ids := map[string][]string{}
	for _, c := range b.Study.Claims {
		outcome := string(b.measured[c.ID][0].Verdict)
		if verdictsVary(b.measured[c.ID]) {
			outcome = varying
		}
		ids[outcome] = append(ids[outcome], c.ID)
	}
	var parts []string
	for _, outcome := range []string{string(claims.Reproduced), string(claims.NotReproduced), string(claims.Inconclusive), varying} {
		if n := len(ids[outcome]); n > 0 && outcome == string(claims.Reproduced) {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s (%s)", n, outcome, listed(ids[outcome])))
		}
	}
	return []string{fmt.Sprintf("Of %s: %s.", count(len(b.Study.Claims), "claim"), strings.Join(parts, "; "))}
}

// leader says which model did best on a metric, and whether its lead is clear.
func (b *builder) leader(metric string) string {
	var lists [][]stats.Standing
	for _, list := range b.standings[metric] {
		if unranked := slices.IndexFunc(list, func(s stats.Standing) bool { return s.Rank == 0 }); unranked < 0 {
			lists = append(lists, list)
		} else if unranked > 0 { // those come last
			lists = append(lists, list[:unranked])
		}
	}
	if len(lists) != 1 {
		return b.leaderBySetting(metric, lists)
	}
	ranked := lists[0]
	best := ranked[0]
	runs := ""
	if len(best.Sample) < len(best.Runs) {
		runs = fmt.Sprintf(" over %d of its %d runs", len(best.Sample), len(best.Runs))
	}
	where := only(b.scoresTrainingData(metric), " on the training data")
	if len(ranked) == 1 || !best.Finished() {
		return fmt.Sprintf("The %s of %s%s is %s%s.", metric, best.Label(), where, withInterval(best.Mean), runs)
	}
	says := fmt.Sprintf("The best %s%s is %s%s, from %s.", metric, where, withInterval(best.Mean), runs, best.Label())
	if !ranked[len(ranked)-1].Finished() {
		says = "Among the models that finished every run, t" + says[1:]
	}
	next, comparison, candidates := b.runnerUp(metric, ranked)
	lead, outcome := comparison.Difference, comparison.Outcome(candidates)
	if outcome == stats.NoOutcome {
		return fmt.Sprintf("%s It differs from %s by %s.", says, next.Label(), signed(lead))
	}
	relation := map[stats.Outcome]string{
		stats.Better: "clearly better than", stats.Worse: "clearly worse than", stats.Unclear: "not clearly different from", stats.Same: "the same as",
		stats.BetterHere: "better than", stats.WorseHere: "worse than", stats.MoreStable: "more stable than", stats.LessStable: "less stable than",
	}
	says += fmt.Sprintf(" That is %s %s", relation[outcome], next.Label())
	if lead.Differs(candidates) || outcome == stats.Unclear || outcome == stats.Same { // otherwise the outcome does not rest on the interval
		says += fmt.Sprintf(" (paired difference %s)", signed(lead))
	}
	if !lead.Generalises() {
		says += ", on these data alone"
	}
	if lead.Seeds == 1 {
		says += ", with one seed"
	}
	if candidates > 1 {
		says += fmt.Sprintf(", allowing for its being the best of %d settings", candidates)
	}
	switch {
	case outcome == stats.BetterHere || outcome == stats.WorseHere:
		says += ". The interval does not cover other data, on which the order could change"
	case lead.TooShort && outcome == stats.Unclear:
		says += ". The difference stays correlated over most of the period, so only a longer one could make it clear"
	}
	return says + "."
}

// runnerUp compares the first of two or more ranked groups with the best of another model, which says more than a
// neighbour in the same grid, or else with the second. It also counts the settings that the first is the best of.
func (b *builder) runnerUp(metric string, ranked []stats.Standing) (next stats.Standing, c stats.Comparison, candidates int) {
	isRival := func(s stats.Standing) bool { return s.Model != ranked[0].Model }
	next = ranked[max(1, slices.IndexFunc(ranked, isRival))]
	for _, s := range ranked {
		if !isRival(s) {
			candidates++
		}
	}
	return next, stats.Compare(&b.Glossary, metric, ranked[0].Sample, next.Sample), candidates
}

// leaderBySetting counts each model's wins over the ranked lists of several settings of the data and scoring.
func (b *builder) leaderBySetting(metric string, lists [][]stats.Standing) string {
	if len(lists) == 0 || len(byModel(b.groups)) == 1 {
		return ""
	}
	var wins []string
	for _, won := range result.Partition(lists, func(list []stats.Standing) string { return list[0].Model }) {
		wins = append(wins, fmt.Sprintf("%s in %d", won[0][0].Model, len(won)))
	}
	wins[0] += " of them"
	if len(wins) == 1 {
		wins[0] = lists[0][0].Model + " in every one"
	}
	clearLeads := 0
	for _, ranked := range lists {
		if len(ranked) < 2 {
			continue
		}
		if _, c, candidates := b.runnerUp(metric, ranked); c.Outcome(candidates) == stats.Better {
			clearLeads++
		}
	}
	return fmt.Sprintf("Of %d settings of the data and scoring, each ranked by itself, the best mean %s is from %s. The lead is clear in %d of the %[1]d.", len(lists), metric, listed(wins), clearLeads)
}

// againstBaseline counts, for each swept model, the settings that beat the baseline on the first metric.
func (b *builder) againstBaseline() []string {
	var points []string
	for _, metric := range first(b.rankedMetrics(), 1) {
		compared := slices.DeleteFunc(b.allStandings(metric), func(s *stats.Standing) bool { return s.Baseline == nil || s.Model == b.Baseline })
		for _, ofModel := range result.Partition(compared, func(s *stats.Standing) string { return s.Model }) {
			counts := map[stats.Outcome]int{}
			for _, s := range ofModel {
				counts[s.Outcome(1)]++
			}
			if len(ofModel) <= 2 || counts[stats.NoOutcome] > 0 {
				continue
			}
			point := fmt.Sprintf("%s is better at %d of %d settings and worse at %d",
				ofModel[0].Model, counts[stats.Better]+counts[stats.BetterHere], len(ofModel), counts[stats.Worse]+counts[stats.WorseHere])
			if counts[stats.BetterHere]+counts[stats.WorseHere] > 0 {
				point += ", on these data alone"
			}
			points = append(points, point)
		}
	}
	if points == nil {
		return nil
	}
	return []string{fmt.Sprintf("Against the baseline, %s, in %s: %s.", b.Baseline, b.rankedMetrics()[0], strings.Join(first(points, mostNotes), "; "))}
}

// whatMatters names each swept key's largest effect, on the first metric that shows one clearly. The largest come first.
func (b *builder) whatMatters() []string {
	var points, metrics, unproven []string
	told := map[string]bool{}
	for _, keys := range result.Partition(b.keyEffects, func(k keyEffect) string { return k.metric }) {
		metrics = append(metrics, keys[0].metric)
		slices.SortStableFunc(keys, func(a, b keyEffect) int { return cmp.Compare(math.Abs(b.largest().Value), math.Abs(a.largest().Value)) })
		for _, k := range keys {
			key, e := k.Keys[0], k.largest()
			if e.Pairs > 0 {
				unproven = append(unproven, key)
			}
			if told[key] || !k.clear() {
				continue
			}
			told[key] = true
			point := fmt.Sprintf("%s matters: going from %s to %s changes the %s of %s by %s", key, e.From, e.To, k.metric, k.Model, signed(e.Estimate))
			if !e.Generalises() {
				point += ", on these data alone"
			}
			if e.Lost > 0 {
				point += ", with " + count(e.Lost, "run") + " left out"
			}
			if e.Wild > 0 {
				point += fmt.Sprintf(" (%d wild)", e.Wild)
			}
			if e.Rebased {
				point += ". It also changes what is scored"
			}
			points = append(points, point+".")
		}
	}
	unproven = slices.DeleteFunc(slices.Clone(b.Swept), func(key string) bool { return told[key] || !slices.Contains(unproven, key) })
	if len(unproven) > 0 {
		points = append(points, fmt.Sprintf("No clear effect on %s was found for %s.", strings.Join(metrics, " or "), listed(unproven)))
	}
	return points
}

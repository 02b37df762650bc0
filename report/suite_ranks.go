package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

// ranking is how one model ranks across the data sets of a grid.
type ranking struct {
	model      string
	mean       float64
	best, tied int // data sets
}

// ranks returns ranks[data set][model].
func (g *grid) ranks() (ranks [][]float64) {
	for _, row := range g.rows {
		places := make([]int, len(g.columns))
		for m, column := range g.columns {
			places[m] = row.entries[column].Rank
		}
		ranks = append(ranks, stats.MidRanks(places))
	}
	return ranks
}

// rankings returns those of the models, the best first.
func (g *grid) rankings() (all []ranking) {
	for m, mean := range stats.MeanRanks(g.ranks()) {
		r := ranking{model: g.columns[m], mean: mean}
		for _, row := range g.rows {
			if e := row.entries[r.model]; e.isBest() {
				r.best++
			} else if e.tied {
				r.tied++
			}
		}
		all = append(all, r)
	}
	slices.SortStableFunc(all, func(a, b ranking) int { return cmp.Compare(a.mean, b.mean) })
	return all
}

// friedman says whether the ranks differ by more than chance, or is empty for too few data sets.
func (g *grid) friedman() string {
	const fewest, level = 3, 0.05
	if len(g.rows) < fewest {
		return ""
	}
	p := stats.Friedman(g.ranks())
	if p < level {
		return fmt.Sprintf("The ranks differ by more than chance would give (Friedman's test, p = %.1g).", p)
	}
	return fmt.Sprintf("Chance alone could give such ranks (Friedman's test, p = %.2f).", p)
}

// scoresTrainingData reports whether a metric is scored on training data in any run.
func (b *builder) scoresTrainingData(metric string) bool {
	return !b.Glossary.ProtocolOf(metric).HoldsOut && slices.ContainsFunc(b.Data, func(d result.Data) bool { return d.Unsplit })
}

// rankedGrids are those that have a better direction, and several data sets and models.
// Scores of training data would reward overfitting, so their data sets take no part.
func (b *builder) rankedGrids() (grids []*grid) {
	for _, g := range b.grids {
		held := *g
		held.rows = slices.DeleteFunc(slices.Clone(g.rows), func(row gridRow) bool { return row.part.scoresTrainingData(g.metric) })
		if b.metric(g.metric).Direction != result.OnTarget && len(held.rows) > 1 && len(g.columns) > 1 {
			grids = append(grids, &held)
		}
	}
	return first(grids, mostNotes)
}

func (g *grid) label() string { return bracketed(g.metric, result.Describe(g.shared)) }

func meanRankText(mean float64) string { return strconv.FormatFloat(mean, 'f', 1, 64) }

func (b *builder) rankTables() (blocks []doc.Block) {
	for _, g := range b.rankedGrids() {
		t := doc.Table{
			Name: fileName("ranks", g.metric), Caption: fmt.Sprintf("Ranks in %s across %s, the best first.", g.label(), count(len(g.rows), "data set")),
			Header: []string{"Model", "Mean rank", "Best on", "Tied with the best on"},
			Notes:  []string{"A model with no score on a data set ranks last there.", g.friedman()},
		}
		for _, r := range g.rankings() {
			t.Rows = append(t.Rows, []doc.Cell{text(r.model), numeric(meanRankText(r.mean), r.mean), whole(r.best), whole(r.tied)})
		}
		blocks = append(blocks, finish(t)...)
	}
	return blocks
}

// rankFindings names the best model across the data sets, on each leading metric. With one data set or model, it gives the scores.
func (b *builder) rankFindings() (points []string) {
	grids := b.rankedGrids()
	for i, g := range grids {
		if i > 0 && b.metric(g.metric).Secondary {
			continue
		}
		all := g.rankings()
		var leaders []string
		for _, r := range all {
			if r.mean == all[0].mean {
				leaders = append(leaders, fmt.Sprintf("%s (best on %d%s)", r.model, r.best, only(r.tied > 0, fmt.Sprintf(", and tied with the best on %d", r.tied))))
			}
		}
		points = append(points, strings.TrimSpace(fmt.Sprintf("In %s, the best mean rank over %s is %s, from %s. %s",
			g.label(), count(len(g.rows), "data set"), meanRankText(all[0].mean), listed(leaders), g.friedman())))
	}
	if len(grids) > 0 {
		return points
	}
	for _, part := range first(b.parts, mostNotes) {
		for _, metric := range first(part.rankedMetrics(), 1) {
			if leader := part.leader(metric); leader != "" && (len(b.parts) == 1 || !part.scoresTrainingData(metric)) {
				points = append(points, "On "+part.Name+": "+leader)
			}
		}
	}
	return points
}

package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

func (b *builder) unfinished() []doc.Block {
	t := doc.Table{Name: "unfinished", Caption: "Runs that diverged or failed.", Header: b.header("Status", "Runs", "Which", "Reason, for the first")}
	for _, g := range b.groups {
		for _, runs := range result.Partition(g.Runs, func(r *result.Run) string { return string(r.Status) }) {
			if runs[0].Status == result.OK {
				continue
			}
			t.Rows = append(t.Rows, b.row(g, text(string(runs[0].Status)), outOf(len(runs), len(g.Runs)), text(whichRuns(runs)), text(runs[0].Reason)))
		}
	}
	return finish(t)
}

// eachRun lists the runs of an experiment that is small enough, and has seeds to tell apart.
func (b *builder) eachRun() []doc.Block {
	const mostMetrics = 6
	if len(b.Runs) == len(b.groups) || len(b.Runs) > mostRows || !slices.ContainsFunc(b.Metrics, b.scored) {
		return nil
	}
	metrics := first(b.rankedMetrics(), mostMetrics)
	t := doc.Table{Name: "runs", Caption: "Each run's scores, rounded to their standard errors, or finer where that would hide a difference.", Header: b.header(append([]string{"Split", "Seed", "Outcome"}, metrics...)...)}
	t.Notes = []string{b.unitNote(metrics...)}
	for i := range b.Runs {
		r := &b.Runs[i]
		cells := texts(b.tagText(r))
		if r.Status != result.OK {
			cells = texts(string(r.Status))
		}
		for _, metric := range metrics {
			cells = append(cells, runCell(&t, r, metric))
		}
		t.Rows = append(t.Rows, b.runRow(r, cells...))
	}
	for _, metric := range metrics {
		tellApart(column(t, metric))
	}
	return finish(t)
}

// shiftedLikelihoods lists what the means and rankings leave out.
func (b *builder) shiftedLikelihoods() []doc.Block {
	means := doc.Table{
		Name: "shifted", Caption: "Likelihoods of subsamples that needed a shift: medians over seeds, with their range.",
		Header: b.header(b.tagHeading(), "Runs", "eigen_floor", "Share shifted"),
		Notes:  []string{"The larger the shift, the more such a likelihood measures eigen_floor and not the kernel. These are in no mean, ranking or effect."},
	}
	bySubsample := b.metricsWhere(func(m result.Metric) bool { return m.Likelihood && !m.Total })
	means.Header, means.Notes = append(means.Header, bySubsample...), append(means.Notes, b.unitNote(bySubsample...))
	for _, g := range b.groups {
		for _, alike := range b.byTags(g) {
			var cells []doc.Cell
			var runs []*result.Run
			floor := 0.0
			for _, metric := range bySubsample {
				_, shifted := result.SampleOf(alike, metric).Split()
				cells = append(cells, spreadCell(shifted.Sorted()))
				if len(shifted) > len(runs) {
					runs, floor = shifted.Runs(), shifted[0].Whole().Floor
				}
			}
			if runs != nil {
				about := []doc.Cell{text(b.tagText(alike[0])), runsCell(g, len(runs)), numeric(stated(floor), floor), valueSpread(runs, "shifted")}
				means.Rows = append(means.Rows, b.row(g, append(about, cells...)...))
			}
		}
	}
	return finish(means)
}

// wholeData ranks each run by itself on the exact likelihood, since the seed can change the order of the models.
func (b *builder) wholeData(rows int) []doc.Block {
	const metric = "loglik_exact"
	t := doc.Table{
		Name: "whole-data", Caption: "The exact likelihood of the whole scored period, run by run, the best first.",
		Header: b.header("Split", "Seed", b.tagHeading(), "loglik", metric, "Least shift", "Best shift", "Nugget"),
		Notes:  []string{b.unitNote(metric)},
	}
	var all result.Sample
	for _, g := range b.groups {
		all = append(all, result.SampleOf(g.Runs, metric)...)
	}
	if len(b.Runs) == len(b.groups) && len(result.SampleOf(all.Runs(), "best_shift")) == 0 {
		return nil // the summary has all of this
	}
	if len(all) > rows {
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d of %d runs. results.csv has them all.", rows, len(all)))
	}
	lists := result.Partition(all, func(r result.Reading) string { return r.Whole().Basis })
	for _, sample := range lists {
		slices.SortStableFunc(sample, func(a, b result.Reading) int { return cmp.Compare(b.Value, a.Value) })
	}
	if len(lists) > 1 {
		t.Notes = append(t.Notes, "Runs are ordered within each setting of the data, never across them.")
	}
	for _, s := range first(slices.Concat(lists...), rows) {
		score := s.Whole()
		t.Rows = append(t.Rows, b.runRow(s.Run, text(b.tagText(s.Run)), runCell(&t, s.Run, "loglik"), scoreCell(score),
			runCell(&t, s.Run, "least_shift"), runCell(&t, s.Run, "best_shift"), runCell(&t, s.Run, "nugget")))
		if score.Floor > 0 {
			t.Notes = append(t.Notes, "For a kernel that is not a covariance, the least shift raises the whole matrix's smallest eigenvalue to eigen_floor = "+stated(score.Floor)+
				". The value is at the best shift: the one at or above the least that gives the training data their highest likelihood.")
		}
	}
	tellApart(column(t, metric))
	return finish(t)
}

// runCell is one run's score. It stars a shifted likelihood, and gives the table a note that says so.
func runCell(t *doc.Table, r *result.Run, metric string) doc.Cell {
	score, ok := r.Reading(metric)
	if !ok {
		return doc.Cell{}
	}
	cell := scoreCell(score)
	cell.Text, t.Notes = apartLabel(cell.Text, score.Apart), append(t.Notes, apartNote(r.Model, metric, score.Apart))
	if score.Floor > 0 {
		cell.Text += "*"
		t.Notes = append(t.Notes, "A star marks a likelihood that needed a shift, with eigen_floor = "+stated(score.Floor)+".")
	}
	return cell
}

// whichRuns names the splits and the seeds of some runs of a group: "split 2; seed 1 and 3".
func whichRuns(runs []*result.Run) string {
	var splits, seeds, parts []string
	for _, r := range runs {
		splits, seeds = append(splits, r.Split.Name), append(seeds, r.SeedText())
	}
	if splits = distinct(splits); splits != nil {
		parts = append(parts, "split "+listed(splits))
	}
	if seeds = distinct(seeds); seeds != nil {
		parts = append(parts, "seed "+listed(seeds))
	}
	return strings.Join(parts, "; ")
}

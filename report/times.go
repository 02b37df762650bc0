package report

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

// times is the only part of a report that can differ between equal results. It comes last, so that it moves no other.
func (b *builder) times() []doc.Block {
	t := doc.Table{
		Name: "time", Caption: "Seconds on the clock to fit a model and to predict for each kind of score: means over the finished runs.",
		Header: b.header("Fit"),
	}
	t.Notes = []string{prose(
		only(slices.ContainsFunc(b.Glossary.Protocols, func(p result.Protocol) bool { return p.HoldsOut }), "Left-out data include a fit for each fold."),
		only(slices.ContainsFunc(b.Runs, func(r result.Run) bool { return r.Kernel == "" }), "A program fits and predicts in one start, so it has no separate fit."),
		"Times vary with the machine and with what else it is doing; provenance.json has those of each run.",
	)}
	kinds := result.Partition(b.Glossary.Protocols, func(p result.Protocol) string { return p.Title })
	for _, kind := range kinds {
		t.Header = append(t.Header, b.protocolTitle(kind[0]))
	}
	for _, g := range b.groups {
		runs := slices.DeleteFunc(slices.Clone(g.Runs), func(r *result.Run) bool { return r.Timing() == nil || r.Status != result.OK })
		if len(runs) == 0 {
			continue
		}
		cells := []doc.Cell{secondsCell(runs, func(t *result.Time) float64 { return t.Fit })}
		for _, kind := range kinds {
			cells = append(cells, secondsCell(runs, func(t *result.Time) (sum float64) {
				for _, protocol := range kind {
					sum += t.Protocols[protocol.Name]
				}
				return sum
			}))
		}
		t.Rows = append(t.Rows, b.row(g, cells...))
	}
	return finish(t)
}

// protocolTitle joins the titles that a protocol has on the data sets of a suite.
func (b *builder) protocolTitle(p result.Protocol) string {
	titles := []string{p.Title}
	for _, part := range b.parts {
		for _, own := range part.Glossary.Protocols {
			titles = append(titles, only(own.Name == p.Name, own.Title))
		}
	}
	return strings.Join(distinct(titles), " / ")
}

// secondsCell is the mean time of a step, or blank if the runs have no such step.
func secondsCell(runs []*result.Run, of func(*result.Time) float64) doc.Cell {
	var seconds []float64
	for _, r := range runs {
		seconds = append(seconds, of(r.Timing()))
	}
	if mean := stat.Mean(seconds, nil); mean > 0 {
		return numeric(brief(mean), mean)
	}
	return doc.Cell{}
}

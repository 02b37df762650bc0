package report

import (
	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
)

// This file holds what is particular to the network of Horrell (2017), whose runs are tagged with a basin.

// basins compares the two kinds of solution, for the models that reach an inverted one.
func (b *builder) basins() []doc.Block {
	t := doc.Table{
		Name: "basins", Caption: "The two kinds of solution. An inverted kernel is larger at a lag of 10 time steps than at zero; any other is peaked.",
		Header: b.header(b.tagHeading(), "Runs", "mse", "mse of max(k) - k", "Difference", "Its smallest eigenvalue"),
	}
	var over resampling
	for _, g := range b.groups {
		if g.CountTagged("basin", "inverted") == 0 {
			continue
		}
		for _, runs := range b.byTags(g) {
			errors, variogram := result.SampleOf(runs, "mse"), result.SampleOf(runs, "variogram_mse")
			difference := doc.Cell{}
			if variogram.Comparable(errors) {
				e := variogram.Minus(errors, result.OtherPeriods)
				difference = numeric(signed(e), e.Value)
			}
			t.Rows = append(t.Rows, b.row(g, text(b.tagText(runs[0])), runsCell(g, len(runs)),
				meanCell(errors, b.metric("mse"), &over), meanCell(variogram, b.metric("mse"), &over), difference, valueSpread(runs, "variogram_smallest_eigenvalue")))
		}
	}
	t.Notes = []string{b.unitNote("mse"), "An inverted kernel k is near a constant plus a variogram, so max(k) - k is its reading as a covariance. The difference from k's own error is paired; the eigenvalue is a median, with its range. " + over.note()}
	return finish(t)
}

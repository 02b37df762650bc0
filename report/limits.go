package report

import (
	"fmt"

	"github.com/covlab/covlab/report/doc"
)

// Reports stay readable, and bounded in time and size, however large the sweep. The CSV files hold everything.
const (
	mostRows    = 100
	mostSeries  = 7 // the colours that a figure has
	mostFigures = 6 // of one kind
	mostNotes   = 8
)

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// thinned picks at most n items, evenly, with both ends.
func thinned[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(n-1)]
	}
	return picked
}

// remarks returns distinct sentences, no more than a reader will take in.
func remarks(all []string) []string {
	all = distinct(all)
	if len(all) > mostNotes {
		return append(all[:mostNotes], fmt.Sprintf("And %d more such notes.", len(all)-mostNotes))
	}
	return all
}

// addRow only counts a row that finish would drop.
func addRow(t *doc.Table, row []doc.Cell) {
	if len(t.Rows) >= mostRows {
		row = nil
	}
	t.Rows = append(t.Rows, row)
}

// finish bounds a table and drops its empty columns. A table with no rows gives no block.
func finish(t doc.Table) []doc.Block {
	if len(t.Rows) == 0 {
		return nil
	}
	if len(t.Rows) > mostRows {
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d of %d rows. The CSV files beside this report have every run and claim.", mostRows, len(t.Rows)))
		t.Rows = t.Rows[:mostRows]
	}
	t.Notes = distinct(t.Notes)
	return []doc.Block{t.Compact()}
}

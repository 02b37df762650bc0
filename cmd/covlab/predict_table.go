package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"

	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/internal/columns"
	"github.com/covlab/covlab/result"
)

// writeAnswer writes the points' own columns, then mean, sd, the ends of the central 95% interval, and any samples.
func writeAnswer(w io.Writer, a *experiments.Answer) error {
	number := func(name string, of func(i int) float64) columns.Column {
		return columns.Column{Name: name, Cell: func(i int) string { return result.FormatNumber(of(i)) }}
	}
	added := columns.List{
		number("mean", func(i int) float64 { return a.Estimates[i].Mean }),
		number("sd", func(i int) float64 { return a.Estimates[i].SD }),
		number("low", func(i int) float64 { return a.Estimates[i].Low }),
		number("high", func(i int) float64 { return a.Estimates[i].High }),
	}
	for d, draw := range a.Draws {
		added = append(added, number(fmt.Sprint("sample_", d+1), func(i int) float64 { return draw[i] }))
	}
	out := csv.NewWriter(w)
	result.WriteRow(out, append(columns.Avoiding(a.Places.Header, added.Names()), added.Names()...))
	for i, row := range a.Places.Rows {
		result.WriteRow(out, added.Append(slices.Clone(row), i))
	}
	return result.Flush(out)
}

package experiments

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/covlab/covlab/result"
)

// WriteCSV writes the points' own columns, then mean, sd, the ends of the central 95% interval, and any samples.
func (a *Answer) WriteCSV(w io.Writer) error {
	columns := []column{
		{"mean", func(i int) string { return result.FormatNumber(a.Estimates[i].Mean) }},
		{"sd", func(i int) string { return result.FormatNumber(a.Estimates[i].SD) }},
		{"low", func(i int) string { return result.FormatNumber(a.Estimates[i].Low) }},
		{"high", func(i int) string { return result.FormatNumber(a.Estimates[i].High) }},
	}
	for d, draw := range a.Samples {
		columns = append(columns, column{fmt.Sprint("sample_", d+1), func(i int) string { return result.FormatNumber(draw[i]) }})
	}
	out, added := csv.NewWriter(w), namesOf(columns)
	result.WriteRow(out, append(avoiding(a.Places.Header, added), added...))
	for i, row := range a.Places.Rows {
		result.WriteRow(out, appendCells(slices.Clone(row), columns, i))
	}
	return result.Flush(out)
}

// column is one that covlab adds to a table.
type column struct {
	name string
	cell func(row int) string
}

func namesOf(columns []column) []string {
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

func appendCells(cells []string, columns []column, row int) []string {
	for _, c := range columns {
		cells = append(cells, c.cell(row))
	}
	return cells
}

// avoiding puts input_ before those of a user's column names that covlab's own columns take.
func avoiding(names, taken []string) []string {
	renamed := slices.Clone(names)
	for i, name := range names {
		if slices.Contains(taken, strings.ToLower(name)) {
			for slices.Contains(renamed, name) {
				name = "input_" + name
			}
			renamed[i] = name
		}
	}
	return renamed
}

// Package columns adds covlab's own columns to a table that has a user's.
package columns

import (
	"slices"
	"strings"
)

// Column is one that covlab adds.
type Column struct {
	Name string
	Cell func(row int) string
}

// List is columns in order.
type List []Column

// Names returns their header.
func (l List) Names() []string {
	var names []string
	for _, c := range l {
		names = append(names, c.Name)
	}
	return names
}

// Append adds their cells to those of a row.
func (l List) Append(cells []string, row int) []string {
	for _, c := range l {
		cells = append(cells, c.Cell(row))
	}
	return cells
}

// Avoiding puts input_ before those of a user's column names that are taken.
func Avoiding(names, taken []string) []string {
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

package table

import (
	"fmt"
	"math"
	"slices"
)

// Column is a further column, of numbers or of categories. A column is of numbers if all its cells are numbers or gaps.
type Column struct {
	Name       string    // as the header spells it
	Values     []float64 // numbers, or places in Categories; NaN for a gap
	Categories []string  // in order of name; nil for numbers
	ByStation  bool      // it comes from the station table: Values has an entry for each station, and not for each record
}

// pick returns the column with only the listed entries. An entry of absent is a gap.
func (c Column) pick(entries []int) Column {
	values := make([]float64, len(entries))
	for k, i := range entries {
		values[k] = math.NaN()
		if i != absent {
			values[k] = c.Values[i]
		}
	}
	c.Values = values
	return c
}

// typedColumns reads those of the named columns that the file has, with an entry for each row.
func (f *file) typedColumns(names []string) (found []Column, err error) {
	for _, name := range names {
		if c, lacking := f.column(name); lacking == nil {
			column, err := f.typedColumn(c)
			if err != nil {
				return nil, err
			}
			found = append(found, column)
		}
	}
	return found, nil
}

func (f *file) typedColumn(c int) (Column, error) {
	if err := f.require(c); err != nil {
		return Column{}, err
	}
	column, isText := Column{Name: f.header[c]}, false
	err := f.readNumbers(func() error {
		column.Values = nil
		return f.rows(func(line int, cells []string) error {
			x, ok := f.numbers.read(cells[c], line)
			if !ok {
				isText = true
				return errEnough
			}
			column.Values = append(column.Values, x)
			return nil
		})
	})
	if !isText {
		return column, err
	}
	var texts []string
	err = f.rows(func(_ int, cells []string) error {
		texts = append(texts, tidyName(cells[c]))
		return nil
	})
	column.Categories = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), f.numbers.isGap)
	column.Values = make([]float64, len(texts))
	for i, text := range texts {
		column.Values[i] = math.NaN()
		if k, ok := slices.BinarySearch(column.Categories, text); ok {
			column.Values[i] = float64(k)
		}
	}
	return column, err
}

// readFurther reads the columns of Source.Further, from the observations or else from the station table.
// A record that merges several rows has the cells of one of them.
func (t *Table) readFurther(f *file, sites *stationTable) error {
	if len(t.Source.Further) == 0 {
		return nil
	}
	var lines []int32
	f.scan(func(line int, _ []string) bool { lines = append(lines, int32(line)); return true })
	recordRows := make([]int, len(t.Lines))
	for i, line := range t.Lines {
		recordRows[i], _ = slices.BinarySearch(lines, line)
	}
	for _, name := range t.Source.Further {
		from, rows := f, recordRows
		c, err := f.column(name)
		if err != nil && sites != nil {
			if inSites, lacking := sites.column(name); lacking == nil {
				from, rows, c, err = sites.file, sites.rowsOf(t.Stations), inSites, nil
			} else {
				err = fmt.Errorf("%w; and %w", err, lacking)
			}
		}
		if err != nil {
			return err
		}
		column, err := from.typedColumn(c)
		if err != nil {
			return err
		}
		column.ByStation = from != f
		t.Further = append(t.Further, column.pick(rows))
	}
	return nil
}

// rowsOf returns each station's row in the table, or absent.
func (t *stationTable) rowsOf(stations []Station) []int {
	rows := slices.Repeat([]int{absent}, len(stations))
	for k, st := range stations {
		if row, ok := t.byName.Find(st.Name); ok {
			rows[k] = row
		}
	}
	return rows
}

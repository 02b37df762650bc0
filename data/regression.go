package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// readRegression reads a table with no stations or time. Rows are put in order of their inputs and value.
func (t *Table) readRegression(s *sheet) error {
	source := t.source
	if source.Stations+source.Station+source.Lat+source.Lon+source.X+source.Y != "" || len(source.Time) > 0 {
		return fmt.Errorf("data.inputs makes %s a plain regression, which takes no stations, time or positions", s.name)
	}
	if len(source.Inputs) > mostInputs {
		return fmt.Errorf("data.inputs is past the limit of %d", mostInputs)
	}
	inputs, err := s.columns("inputs", source.Inputs)
	if err != nil {
		return err
	}
	value, err := s.valueColumn(source.Value, func(c int) bool { return slices.Contains(inputs, c) })
	if err != nil {
		return err
	}
	columns := append(slices.Clone(inputs), value)
	for k, c := range columns {
		if slices.Contains(columns[:k], c) {
			return fmt.Errorf("data.inputs and data.value name column %q twice", s.header[c])
		}
	}
	t.inputs, t.Value = cloned(s.names(inputs)), s.header[value]
	t.Columns = fmt.Sprintf("plain regression: inputs %s, value %q", quoted(t.inputs), t.Value)
	if err := s.readNumbers(func() error { return t.readRows(s, columns) }); err != nil {
		return err
	}
	if err := t.checkValues(); err != nil {
		return err
	}
	for _, axis := range t.sites {
		if err := checkGapCodes(t.Name, axis, t.line, source); err != nil {
			return err
		}
	}
	t.sortRows()
	return nil
}

// readRows keeps the rows that have all the columns. It leaves each one's number in its site.
func (t *Table) readRows(s *sheet, columns []int) error {
	if err := t.reserve(s, len(columns)); err != nil {
		return err
	}
	t.records, t.sites, t.Dropped = newRecords(s.mostRows()), make([][]float64, len(t.inputs)), nil
	row, count := make([]float64, len(columns)), 0
	err := s.rows(func(line int, cells []string) error {
		count++
		if err := s.numberRow(row, line, cells, columns); err != nil || slices.ContainsFunc(row, math.IsNaN) {
			return err
		}
		for a := range t.sites {
			t.sites[a] = append(t.sites[a], row[a])
		}
		t.add(int32(count), 0, int32(line), row[len(row)-1])
		return nil
	})
	t.dropped(count-len(t.value), "row", "with a gap")
	return err
}

func (s *sheet) numberRow(dst []float64, line int, cells []string, columns []int) (err error) {
	for k, c := range columns {
		if dst[k], err = s.number(line, cells, c); err != nil {
			return err
		}
		if math.Abs(dst[k]) > largest {
			return s.fault(line, "%v is past the limit of %v", dst[k], largest)
		}
	}
	return nil
}

func (t *Table) sortRows() {
	keys := append(slices.Clone(t.sites), t.value)
	order := sortedOrder(len(t.value), func(a, b int) int {
		for _, key := range keys {
			if key[a] != key[b] {
				return cmp.Compare(key[a], key[b])
			}
		}
		return a - b
	})
	t.row, t.line, t.value = permuted(t.site, order), permuted(t.line, order), permuted(t.value, order)
	for a, axis := range t.sites {
		t.sites[a] = permuted(axis, order)
	}
	for i := range t.site {
		t.site[i] = int32(i)
	}
}

func permuted[T any](values []T, order []int) []T {
	result := make([]T, len(order))
	for k, i := range order {
		result[k] = values[i]
	}
	return result
}

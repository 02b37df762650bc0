package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// readRegression reads a table with no stations or time. Rows are put in order of their inputs and value.
func (t *Table) readRegression(f *file) error {
	source := t.Source
	if source.Stations+source.Station+source.Lat+source.Lon+source.X+source.Y != "" || len(source.Time) > 0 {
		return fmt.Errorf("data.inputs makes %s a plain regression, which takes no stations, time or positions", f.name)
	}
	if len(source.Inputs) > maxInputs {
		return fmt.Errorf("data.inputs is past the limit of %d", maxInputs)
	}
	inputs, err := f.columns("inputs", source.Inputs)
	if err != nil {
		return err
	}
	value, err := f.valueColumn(source.Value, func(c int) bool { return slices.Contains(inputs, c) })
	if err != nil {
		return err
	}
	columns := append(slices.Clone(inputs), value)
	for k, c := range columns {
		if slices.Contains(columns[:k], c) {
			return fmt.Errorf("data.inputs and data.value name column %q twice", f.header[c])
		}
	}
	if err := f.require(columns...); err != nil {
		return err
	}
	t.Inputs, t.Value = f.names(inputs), f.header[value]
	t.Columns = fmt.Sprintf("plain regression: inputs %s, value %q", quoted(t.Inputs), t.Value)
	if err := f.readNumbers(func() error { return t.readRows(f, columns) }); err != nil {
		return err
	}
	if err := t.checkValues(); err != nil {
		return err
	}
	for _, axis := range t.InputValues {
		if err := t.checkGapCodes(axis, true, t.whereRecord); err != nil {
			return err
		}
	}
	f.measured = []int{value}
	t.Candidates = f.candidates(func(c int) bool { return slices.Contains(columns, c) })
	if err := t.readCovariates(f, nil); err != nil {
		return err
	}
	t.sortRows()
	return nil
}

// readRows keeps the rows that have all the columns. It stores each row's number in Sites, for sortRows.
func (t *Table) readRows(f *file, columns []int) error {
	if err := t.reserve(f, len(columns)); err != nil {
		return err
	}
	t.Records, t.InputValues, t.Dropped = newRecords(cap(t.Values)/len(columns)), make([][]float64, len(t.Inputs)), nil
	row, count := make([]float64, len(columns)), 0
	var totals []int
	err := f.rows(func(line int, cells []string) error {
		count++
		if err := f.numberRow(row, line, cells, columns); err != nil || slices.ContainsFunc(row, math.IsNaN) {
			return err
		}
		for a := range t.InputValues {
			t.InputValues[a] = append(t.InputValues[a], row[a])
		}
		if f.totals != nil && hasWord(label(cells), totalLabels) {
			totals = append(totals, len(t.Values))
		}
		t.add(int32(f.rowNumber), 0, int32(line), row[len(row)-1])
		return nil
	})
	t.dropped(count-len(t.Values), "row", "with a gap")
	if err != nil {
		return err
	}
	return t.checkSubtotals(totals)
}

func (f *file) numberRow(dst []float64, line int, cells []string, columns []int) (err error) {
	for k, c := range columns {
		if dst[k], err = f.number(line, cells, c); err != nil {
			return err
		}
		if math.Abs(dst[k]) > MaxNumber {
			return f.errorAt(line, "%v is past the limit of %v", dst[k], MaxNumber)
		}
	}
	return nil
}

func (t *Table) sortRows() {
	keys := slices.Clone(t.InputValues)
	for _, covariate := range t.Covariates {
		keys = append(keys, covariate.Values)
	}
	keys = append(keys, t.Values)
	order := sortedOrder(len(t.Values), func(a, b int) int {
		for _, key := range keys {
			if key[a] != key[b] {
				return cmp.Compare(key[a], key[b])
			}
		}
		return a - b
	})
	t.selectRecords(order)
	t.RowNumbers = slices.Clone(t.Sites)
	for i := range t.Sites {
		t.Sites[i] = int32(i)
	}
}

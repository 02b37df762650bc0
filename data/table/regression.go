package table

import (
	"fmt"
	"math"
	"slices"
)

// readRegression reads a table with no stations or time.
func (t *Table) readRegression(f *file) error {
	source := t.Source
	if source.Stations+source.Station+source.X+source.Y != "" || len(source.Time) > 0 {
		return fmt.Errorf("data.inputs makes %s a plain regression, which takes no stations, time, x or y", f.name)
	}
	inputs, value, err := t.chooseColumns(f)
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
	t.Inputs, t.Value, f.measured = f.names(inputs), f.header[value], []int{value}
	t.Columns = fmt.Sprintf("plain regression: inputs %s, value %q", quoted(t.Inputs), t.Value)
	if err := t.findInputKinds(f, inputs); err != nil {
		return err
	}
	if err := f.readNumbers(func() error { return t.readRows(f, inputs, value) }); err != nil {
		return err
	}
	if err := t.checkValues(); err != nil {
		return err
	}
	for a, axis := range t.InputValues {
		if err := t.checkGapCodes(axis, true, t.whereRecord); err != nil && !t.IsDate(a) {
			return err
		}
	}
	taken := func(c int) bool { return slices.Contains(columns, c) }
	t.Candidates, t.SplitColumns = f.candidates(taken), f.names(f.splitColumns(taken))
	if err := t.readCovariates(f, nil); err != nil {
		return err
	}
	if err := t.readDivision(f, columns); err != nil {
		return err
	}
	t.sortRows()
	return nil
}

// readRows keeps the rows that have all the columns. It stores each row's number in Sites, for sortRows.
func (t *Table) readRows(f *file, inputs []int, value int) error {
	if err := t.reserve(f, len(inputs)+1); err != nil {
		return err
	}
	t.Records = newRecords(cap(t.Values) / (len(inputs) + 1))
	reader, y, count := t.newInputReader(f, inputs), make([]float64, 1), 0
	var totals []int
	err := f.rows(func(line int, cells []string) error {
		count++
		gap, err := reader.read(line, cells)
		if err != nil {
			return err
		}
		if err := f.numberRow(y, line, cells, []int{value}); err != nil || gap != absent || math.IsNaN(y[0]) {
			return err
		}
		reader.keep(line, cells)
		if f.totals != nil && hasWord(label(cells), totalLabels) {
			totals = append(totals, len(t.Values))
		}
		t.add(int32(f.rowNumber), 0, int32(line), y[0])
		return nil
	})
	t.Dropped = nil // of an earlier pass
	t.dropped(count-len(t.Values), "row", "with a gap")
	if err != nil {
		return err
	}
	if t.InputValues, err = reader.finish(t.inputStyles); err != nil {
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

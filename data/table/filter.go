package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/settings"
)

// RowFilter is the setting rows: for each column, the cells that a row may have.
type RowFilter map[string]Words

// Setting returns the filter as a TOML table, or nil if it is empty.
func (r RowFilter) Setting() any {
	if len(r) == 0 {
		return nil
	}
	table := map[string]any{}
	for column, cells := range r {
		list := make([]any, len(cells))
		for k, cell := range cells {
			list[k] = cell
		}
		table[column] = list
		if len(list) == 1 {
			table[column] = list[0]
		}
	}
	return table
}

// cellFilter keeps the rows that have one of the cells in a column.
type cellFilter struct {
	column int
	cells  []string
}

func (f *file) keeps(cells []string) bool {
	for _, filter := range f.keep {
		if cell := cells[filter.column]; !slices.Contains(filter.cells, cell) && !slices.Contains(filter.cells, wholeNumber(cell)) {
			return false
		}
	}
	return true
}

// maxCategories is the most different cells in a column that says what kind of row it is.
const maxCategories = 40

// filterRows applies the setting rows. It refuses a cell that no row has, which is likely to be mistyped.
func (f *file) filterRows(setting RowFilter) error {
	var filters []cellFilter
	for _, name := range slices.Sorted(maps.Keys(setting)) {
		c, err := f.column(name)
		if err == nil {
			err = f.require(c)
		}
		if err != nil {
			return fmt.Errorf("data.rows: %w", err)
		}
		unseen := slices.Clone(setting[name])
		err = f.rows(func(_ int, cells []string) error {
			unseen = slices.DeleteFunc(unseen, func(cell string) bool { return cell == cells[c] || cell == wholeNumber(cells[c]) })
			if len(unseen) == 0 {
				return errEnough
			}
			return nil
		})
		if len(unseen) > 0 {
			if err != nil {
				return err
			}
			return fmt.Errorf("data.rows: no row of %s has %q in column %q%s", f.name, unseen[0], f.header[c], settings.Suggest(unseen[0], f.distinct(c, maxCategories)))
		}
		filters = append(filters, cellFilter{c, setting[name]})
		f.skip(fmt.Sprintf("the rows whose %q is not %s", f.header[c], strings.Join(setting[name], " or ")))
	}
	f.keep = filters
	return nil
}

func (f *file) isFiltered(c int) bool {
	return slices.ContainsFunc(f.keep, func(filter cellFilter) bool { return filter.column == c })
}

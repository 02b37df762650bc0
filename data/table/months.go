package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// monthColumns recognises a table with a row for each year and a column for each month, by name or by number.
// It returns the columns from January on, or nil.
func (p *stationReader) monthColumns() []int {
	f := p.file
	if _, err := f.column(p.Source.Value); err == nil || len(p.times.columns) != 1 || p.times.columns[0] != f.usual("year") {
		return nil
	}
	columns := slices.Repeat([]int{absent}, 12)
	for c, name := range f.header {
		month := int(monthNumber(bareKey(name)))
		if isDigits(name) {
			month, _ = strconv.Atoi(name)
		}
		switch {
		case month == 0:
		case month > 12 || columns[month-1] != absent:
			return nil
		default:
			columns[month-1] = c
		}
	}
	if slices.Contains(columns, absent) {
		return nil
	}
	return columns
}

// readYears reads a table with a column for each month.
func (p *stationReader) readYears(months []int) error {
	if err := p.reserve(p.file, len(months)); err != nil {
		return err
	}
	index, year := p.newStationIndex(), p.file.usual("year")
	p.times = &timeColumn{file: p.file, columns: []int{0, 1}, byParts: true}
	err := p.file.rows(func(line int, cells []string) error {
		site, siteErr := index.add(line, cells)
		for k, c := range months {
			value, err := p.file.number(line, cells, c)
			switch {
			case err != nil:
				return err
			case math.IsNaN(value):
			case siteErr != nil:
				return siteErr
			default:
				p.add(site, p.times.add(line, []string{cells[year], strconv.Itoa(k + 1)}), int32(line), value)
			}
		}
		return nil
	})
	p.Stations, p.times.columns = index.stations, []int{year}
	return err
}

// checkTimesAcross names the other layouts in which time runs along the header, which covlab does not read.
func (f *file) checkTimesAcross() error {
	var months, dates, days int
	for _, name := range f.header {
		months += count(monthNumber(bareKey(name)) > 0)
		dates += count(looksLikeDate(name))
		days += count(name == strconv.Itoa(days+1) && f.usual("month") != absent)
	}
	var unit string
	switch {
	case months >= 6:
		unit = "month"
	case dates >= 3:
		unit = "date"
	case days >= 28:
		unit = "day of the month"
	default:
		return nil
	}
	return fmt.Errorf("%s has a column for each %s; reshape it to a row for each time, as pandas.melt or tidyr::pivot_longer does", f.name, unit)
}

package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// panel reads station data into a table. Until arrange, records are in the
// file's order, and number their stations and times by first appearance.
type panel struct {
	*Table
	sheet *sheet
	times *timeColumn
	sites *stationTable // nil when there is none

	name, measure int // columns of the long form
	positions     positionColumns
}

// chooseForm tells wide data from long, and returns the pass that reads the rows.
func (p *panel) chooseForm() (pass func() error, err error) {
	s, source := p.sheet, p.source
	if p.name, err = s.stationColumn(source.Station); err != nil {
		return nil, err
	}
	p.Columns = "time " + quoted(s.names(p.times.columns))
	p.positions = positionColumns{x: absent, y: absent}
	if p.sites == nil {
		if p.positions, err = s.positionColumns(source); err != nil {
			return nil, err
		}
	} else if source.Station == "" {
		if columns := p.stationColumns(); len(columns) > 1 || len(columns) == 1 && p.name == absent {
			return p.wide(columns)
		}
		if p.name == absent {
			return nil, ask("station", `"COLUMN"`, "%s has no column of station names, and none of its columns (%s) is named after a station in %s",
				s.name, quoted(s.header), p.sites.name)
		}
	}
	p.measure, err = s.valueColumn(source.Value, p.isLabel)
	if doubt, ok := errors.AsType[*SettingError](err); ok && p.name == absent && p.positions.x == absent {
		return nil, ask("stations", `"sites.csv", a table of their names, lat and lon; or for a single series, value = "COLUMN"`,
			"%s seems to have a column for each station (%s), and no positions", s.name, quoted(doubt.Candidates))
	}
	if err != nil {
		return nil, err
	}
	if p.measure == p.name || slices.Contains(p.times.columns, p.measure) || p.measure == p.positions.x || p.measure == p.positions.y {
		return nil, ask("inputs", `["COLUMN", ...] if this is a plain regression`, "%s: column %q cannot be the value and also a station, time or position", s.name, s.header[p.measure])
	}
	p.Value = s.header[p.measure]
	if p.name != absent {
		p.Columns = fmt.Sprintf("station %q, %s", s.header[p.name], p.Columns)
	}
	p.Columns = fmt.Sprintf("long form: %s, value %q", p.Columns, p.Value)
	return p.readLong, nil
}

// isLabel reports whether a column says where or when, and so is no measurement.
func (p *panel) isLabel(c int) bool {
	if c == p.name || c == p.positions.x || c == p.positions.y || slices.Contains(p.times.columns, c) {
		return true
	}
	name := bareKey(p.sheet.header[c])
	return slices.ContainsFunc([]string{"station", "lat", "lon", "year", "month", "day", "doy"}, func(role string) bool {
		return slices.Contains(usualNames[role], name)
	})
}

// stationColumns lists the columns that are named after a station of the station table.
func (p *panel) stationColumns() (columns []int) {
	index := p.sites.bestIndex(p.sheet.header)
	for c, name := range p.sheet.header {
		if _, ok := index.find(name); ok && name != "" && !slices.Contains(p.times.columns, c) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (p *panel) wide(columns []int) (pass func() error, err error) {
	s := p.sheet
	slices.SortFunc(columns, func(a, b int) int { return compareNames(s.header[a], s.header[b]) }) // which saves sorting the records
	known, seen := make([]bool, len(s.header)), map[string]bool{}
	for _, c := range columns {
		if seen[s.header[c]] {
			return nil, fmt.Errorf("%s has two columns named %q", s.name, s.header[c])
		}
		known[c], seen[s.header[c]] = true, true
		p.stations = append(p.stations, station{s.header[c], math.NaN(), math.NaN()})
	}
	if others := s.numeric(func(c int) bool { return known[c] || p.isLabel(c) }); others != nil {
		p.warnings = append(p.warnings, fmt.Sprintf("Columns of %s that name no station in %s are left out: %s.", s.name, p.sites.name, quoted(s.names(others))))
		p.unplaced = cloned(s.names(others))
	}
	p.Value, p.Columns = cmp.Or(p.source.Value, "value"), fmt.Sprintf("wide form: %s, and a column for each of %s", p.Columns, counted(len(columns), "station"))
	return func() error { return p.readWide(columns) }, nil
}

func (p *panel) readWide(columns []int) error {
	if err := p.reserve(p.sheet, len(columns)); err != nil {
		return err
	}
	return p.sheet.rows(func(line int, cells []string) error {
		time := int32(-1)
		for site, c := range columns {
			value, err := p.sheet.number(line, cells, c)
			if err != nil {
				return err
			}
			if math.IsNaN(value) {
				continue
			}
			if time < 0 {
				time = p.times.add(line, cells)
			}
			p.add(int32(site), time, int32(line), value)
		}
		return nil
	})
}

func (p *panel) readLong() error {
	if err := p.reserve(p.sheet, 1); err != nil {
		return err
	}
	r := roll{sheet: p.sheet, name: p.name, positions: p.positions, only: p.Value, index: map[[2]string]int32{}, byName: map[string]int32{}}
	err := p.sheet.rows(func(line int, cells []string) error {
		value, err := p.sheet.number(line, cells, p.measure)
		if err != nil {
			return err
		}
		site, err := r.add(line, cells)
		if math.IsNaN(value) {
			return nil
		}
		if err == nil {
			p.add(site, p.times.add(line, cells), int32(line), value)
		}
		return err
	})
	p.stations = r.stations
	return err
}

// place gives the stations their positions, where the rows did not.
func (p *panel) place() error {
	switch {
	case p.sites != nil:
		p.Columns += fmt.Sprintf("; %s from %s", p.sites.positions.describe(p.sites.sheet), p.sites.name)
		p.geographic = p.sites.positions.geographic
		var err error
		p.idle, err = p.sites.place(p.stations)
		return err
	case p.positions.x != absent:
		p.Columns += ", " + p.positions.describe(p.sheet)
		p.geographic = p.positions.geographic
	case len(p.stations) == 1:
		p.stations[0].x, p.stations[0].y = 0, 0
	default:
		return ask("stations", `"sites.csv", a table of their names, lat and lon; or name its own columns with lat and lon, or x and y`,
			"%s gives no positions for its %d stations", p.Name, len(p.stations))
	}
	return nil
}

package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// stationReader reads station data into a table. Until arrange, records are in the
// file's order, and number their stations and times by first appearance.
type stationReader struct {
	*Table
	file  *file
	times *timeColumn
	sites *stationTable // nil when there is none

	name, measure int // columns of the long form
	positions     positionColumns
	byFile        []string // the station of each file, if files are stations
}

// chooseForm tells wide data from long, and returns the pass that reads the rows.
func (p *stationReader) chooseForm() (pass func() error, err error) {
	f, source := p.file, p.Source
	if p.name, err = f.stationColumn(source.Station); err != nil {
		return nil, err
	}
	p.Columns = "time " + quoted(f.names(p.times.columns))
	if len(p.times.columns) == 1 {
		p.Headers.Time = f.header[p.times.columns[0]]
	}
	p.positions, p.measure = positionColumns{x: absent, y: absent}, absent
	if err := p.checkOneVariable(); err != nil {
		return nil, err
	}
	if p.sites == nil {
		if p.positions, err = f.positionColumns(source); err != nil {
			return nil, err
		}
	} else if source.Station == "" {
		if columns := p.stationColumns(); len(columns) > 1 || len(columns) == 1 && p.name == absent {
			return p.wide(columns)
		}
	}
	if err := f.require(p.name, p.positions.x, p.positions.y); err != nil {
		return nil, err
	}
	if p.name == absent {
		p.byFile = p.fileStations()
	}
	switch {
	case p.name != absent:
		p.Headers.Station = f.header[p.name]
		p.Columns = fmt.Sprintf("station %q, %s", p.Headers.Station, p.Columns)
	case p.byFile != nil:
		p.Columns = "a station for each file, " + p.Columns
	case p.sites != nil:
		return nil, ask("station", `"COLUMN"`, "%s has no column of station names, and neither its name nor any of its columns (%s) is a station in %s",
			f.name, quoted(f.header), p.sites.name)
	}
	if months := p.monthColumns(); months != nil {
		p.Value, p.Columns = cmp.Or(source.Value, "value"), "year by month: "+p.Columns+", and a column for each month"
		f.measured = months
		return func() error { return p.readYears(months) }, nil
	}
	return p.readLong, p.chooseValue()
}

// chooseValue finds the long form's column of measurements.
func (p *stationReader) chooseValue() (err error) {
	f := p.file
	p.measure, err = f.valueColumn(p.Source.Value, p.isLabel)
	if doubt, ok := errors.AsType[*SettingError](err); ok {
		if err := f.checkTimesAcross(); err != nil {
			return err
		}
		if p.name == absent && p.positions.x == absent && p.byFile == nil {
			return ask("stations", `"sites.csv", a table of their names, lat and lon; or for a single series, value = "COLUMN"`,
				"%s seems to have a column for each station (%s), and no positions", f.name, quoted(doubt.Candidates))
		}
	}
	if err != nil {
		return err
	}
	if p.measure == p.name || slices.Contains(p.times.columns, p.measure) || p.measure == p.positions.x || p.measure == p.positions.y {
		return ask("inputs", `["COLUMN", ...] if this is a plain regression`, "%s: column %q cannot be the value and also a station, time or position", f.name, f.header[p.measure])
	}
	p.Value, f.measured = f.header[p.measure], []int{p.measure}
	p.Columns = fmt.Sprintf("long form: %s, value %q", p.Columns, p.Value)
	return f.require(p.measure)
}

// fileStations returns the station that each file's name stands for, or nil if the files are not stations.
// They are if a station table has one of the names, or if each of several files has one position of its own.
func (p *stationReader) fileStations() []string {
	f := p.file
	names := make([]string, len(f.parts))
	for k, part := range f.parts {
		names[k] = stem(part.path)
		if folder, _, ok := strings.Cut(f.fileNames[k], "/"); ok {
			names[k] = folder + "/" + names[k]
		}
	}
	if p.sites != nil {
		for _, names := range [][]string{names, pieces(names, 0), pieces(names, 1)} {
			index := p.sites.bestIndex(names)
			if slices.ContainsFunc(names, func(name string) bool { _, ok := index.Find(name); return ok }) {
				return names
			}
		}
		return nil
	}
	if len(names) == 1 || p.positions.x == absent {
		return nil
	}
	fileAt, positions, own := map[[2]string]int{}, make([]int, len(names)), true
	f.scan(func(_ int, cells []string) bool {
		at := [2]string{cells[p.positions.x], cells[p.positions.y]}
		if other, seen := fileAt[at]; seen {
			own = other == f.part
		} else if !isGap(at[0]) {
			fileAt[at] = f.part
			positions[f.part]++
			own = positions[f.part] == 1
		}
		return own
	})
	if !own {
		return nil
	}
	return names
}

// pieces returns the folder (0) or the file (1) of names such as VAL/obs and 2019/VAL.
func pieces(names []string, which int) []string {
	found := make([]string, len(names))
	for k, name := range names {
		both := strings.Split(name, "/")
		found[k] = both[min(which, len(both)-1)]
	}
	return found
}

// isLabel reports whether a column says where or when, and so is no measurement.
func (p *stationReader) isLabel(c int) bool {
	if c == p.name || c == p.positions.x || c == p.positions.y || slices.Contains(p.times.columns, c) || p.file.isFiltered(c) {
		return true
	}
	name := bareKey(p.file.header[c])
	return slices.ContainsFunc([]string{"station", "lat", "lon", "year", "month", "day", "doy"}, func(role string) bool {
		return slices.Contains(usualNames[role], name)
	})
}

// isTaken reports whether a column holds labels or measurements.
func (p *stationReader) isTaken(c int) bool {
	return p.isLabel(c) || slices.Contains(p.file.measured, c) || slices.Contains(p.Unplaced, p.file.header[c])
}

// candidates lists the columns of the observations and of the station table that could be covariates.
func (p *stationReader) candidates() []string {
	f, sites := p.file, p.sites
	names := f.candidates(p.isTaken)
	if sites == nil {
		return names
	}
	return append(names, sites.candidates(func(c int) bool {
		return c == sites.positions.x || c == sites.positions.y || slices.Contains(names, sites.header[c]) || slices.Equal(sites.byColumn[c], sites.byName.names)
	})...)
}

// stationColumns lists the columns that are named after a station of the station table.
func (p *stationReader) stationColumns() (columns []int) {
	index := p.sites.bestIndex(p.file.header)
	for c, name := range p.file.header {
		if _, ok := index.Find(name); ok && name != "" && !slices.Contains(p.times.columns, c) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (p *stationReader) wide(columns []int) (pass func() error, err error) {
	f := p.file
	slices.SortFunc(columns, func(a, b int) int { return compareNames(f.header[a], f.header[b]) }) // which saves sorting the records
	known, seen := make([]bool, len(f.header)), map[string]bool{}
	for _, c := range columns {
		if seen[f.header[c]] {
			return nil, fmt.Errorf("%s has two columns named %q", f.name, f.header[c])
		}
		known[c], seen[f.header[c]] = true, true
		p.Stations = append(p.Stations, Station{f.header[c], math.NaN(), math.NaN()})
	}
	if others := f.numeric(func(c int) bool { return known[c] || p.isLabel(c) }); others != nil {
		p.Warnings = append(p.Warnings, fmt.Sprintf("Columns of %s that name no station in %s are left out: %s.", f.name, p.sites.name, quoted(f.names(others))))
		p.Unplaced = f.names(others)
	}
	p.Value, p.Columns = cmp.Or(p.Source.Value, "value"), fmt.Sprintf("wide form: %s, and a column for each of %s", p.Columns, Counted(len(columns), "station"))
	f.measured = columns
	return func() error { return p.readWide(columns) }, nil
}

func (p *stationReader) readWide(columns []int) error {
	if err := p.reserve(p.file, len(columns)); err != nil {
		return err
	}
	return p.file.rows(func(line int, cells []string) error {
		time := int32(-1)
		for site, c := range columns {
			value, err := p.file.number(line, cells, c)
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

func (p *stationReader) newStationIndex() *stationIndex {
	return &stationIndex{
		file: p.file, name: p.name, positions: p.positions, only: p.Value, byFile: p.byFile,
		index: map[[2]string]int32{}, byName: map[string]int32{},
	}
}

func (p *stationReader) readLong() error {
	if err := p.reserve(p.file, 1); err != nil {
		return err
	}
	r := p.newStationIndex()
	err := p.file.rows(func(line int, cells []string) error {
		value, err := p.file.number(line, cells, p.measure)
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
	p.Stations = r.stations
	return err
}

// place gives the stations their positions from the station table, or checks that the rows gave them.
func (p *stationReader) place() error {
	switch {
	case p.sites != nil:
		p.Columns += fmt.Sprintf("; %s from %s", p.sites.positions.describe(p.sites.file), p.sites.name)
		p.Geographic, p.PlaneUnit = p.sites.positions.geographic, p.sites.positions.unit
		p.Headers.X, p.Headers.Y = p.sites.header[p.sites.positions.x], p.sites.header[p.sites.positions.y]
		var err error
		p.Unobserved, err = p.sites.place(p.Stations)
		return err
	case p.positions.x != absent:
		p.Columns += ", " + p.positions.describe(p.file)
		p.Geographic, p.PlaneUnit = p.positions.geographic, p.positions.unit
		p.Headers.X, p.Headers.Y = p.file.header[p.positions.x], p.file.header[p.positions.y]
		p.PositionColumns = p.file.names([]int{p.positions.x, p.positions.y})
		if p.Geographic {
			slices.Reverse(p.PositionColumns)
		}
	case len(p.Stations) == 1:
		p.Stations[0].X, p.Stations[0].Y = 0, 0
		if len(p.file.parts) > 1 && p.name == absent {
			p.Warnings = append(p.Warnings, "The files give no stations or positions, so they are read as one series; data.stations would make each file a station.")
		}
	default:
		return ask("stations", `"sites.csv", a table of their names, lat and lon; or name its own columns with lat and lon, or x and y`,
			"%s gives no positions for its %d stations", p.Name, len(p.Stations))
	}
	return nil
}

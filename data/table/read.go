package table

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/paths"
)

// Read reads the data that a source names. Its paths are relative to dir.
func Read(source Source, dir string) (*Table, error) {
	t, err := readSource(source, dir)
	if err = source.checkOrigin(t, err); err != nil {
		return nil, err
	}
	return t, nil
}

func readSource(source Source, dir string) (*Table, error) {
	switch {
	case source.TestFile != "" && (source.Builtin != "" || len(source.Inputs) == 0):
		return nil, errors.New("data.test_file is for a plain regression, with data.file and data.inputs")
	case source.Builtin != "" && source.File != "":
		return nil, errors.New("give either data.builtin or data.file, not both")
	case source.Builtin != "" && source.Stations != "":
		return nil, errors.New("data.builtin brings its own positions, so it takes no data.stations")
	case source.Builtin != "":
		return readBuiltin(source)
	case source.File == "":
		return nil, errors.New(`there are no data; under [data], set file = "obs.csv" or builtin = "irish-wind"`)
	}
	files, err := source.observationPaths(dir)
	if err != nil {
		return nil, err
	}
	return read(openOnDisk, source, files, paths.Join(dir, source.Stations))
}

// read reads the observations from files, and the station table if there is one.
func read(open opener, source Source, files []string, stations string) (*Table, error) {
	t := &Table{Source: source}
	var err error
	if t.style, err = newDateStyle(source); err != nil {
		return nil, err
	}
	f, err := openFile(open, files, source, source.named())
	if err != nil {
		return nil, err
	}
	t.Name, t.lines = f.name, f.lineIndex
	f.setAside(slices.Concat(source.Covariates, source.divisionKeys()))
	if err := f.filterRows(source.Rows); err != nil {
		return nil, err
	}
	if !source.AsVersion1 {
		f.totals = newTotalRows()
	}
	var sites *stationTable
	if stations != "" && len(source.Inputs) == 0 {
		if sites, err = readStationTable(open, stations, source); err != nil {
			return nil, err
		}
	}
	if len(source.Inputs) > 0 {
		err = t.readRegression(f)
	} else {
		err = t.readStations(f, sites)
	}
	if err != nil {
		return nil, err
	}
	t.Headers.Value, t.Dropped = t.Value, append(t.Dropped, f.skipped...)
	if f.totals != nil && len(f.totals.dropped) > 0 {
		t.dropped(len(f.totals.dropped), "row", "of totals")
		t.Warnings = append(t.Warnings, "Rows that summarise the others are left out: "+f.totals.describe(f)+".")
	}
	return t, nil
}

// openRelated opens a table other than the observations, to which the keys columns and sheet do not apply.
// A message about a missing header gives the example.
func openRelated(open opener, path string, source Source, expected, example []string) (*file, error) {
	source.Columns, source.Sheet = nil, ""
	f, err := openFile(open, []string{path}, source, expected)
	if doubt, ok := errors.AsType[*SettingError](err); ok && doubt.Key == "columns" {
		return nil, fmt.Errorf("%s, such as %s", doubt.Problem, strings.Join(example, ","))
	} else if ok && doubt.Key == "sheet" {
		return nil, fmt.Errorf("%s; save the one that is wanted as a file of its own", doubt.Problem)
	}
	return f, err
}

// named lists the columns that the settings name.
func (s Source) named() []string {
	return slices.Concat([]string{s.Station, s.Value, s.Lat, s.Lon, s.X, s.Y}, s.Time, s.Inputs, s.Covariates, s.divisionKeys(), slices.Collect(maps.Keys(s.Rows)))
}

// readStations reads station data, in long or wide form.
func (t *Table) readStations(f *file, sites *stationTable) error {
	times, err := f.timeColumn(t.Source.Time)
	if err != nil {
		return err
	}
	if times == nil {
		if err := f.checkTimesAcross(); err != nil {
			return err
		}
		names := f.names(f.numeric(func(int) bool { return false }))
		err := ask("time", `"COLUMN", or for a plain regression inputs = ["COLUMN", ...] and value = "COLUMN"`,
			"%s has no column that is plainly the time, among %s", f.name, quoted(f.header))
		err.Candidates = names
		return err
	}
	if err := f.require(times.columns...); err != nil {
		return err
	}
	if f.totals != nil {
		f.totals.time = times.columns[0]
	}
	p := &stationReader{Table: t, file: f, times: times, sites: sites}
	pass, err := p.chooseForm()
	if err != nil {
		return err
	}
	if err := f.readNumbers(pass); err != nil {
		return err
	}
	if err := t.checkValues(); err != nil {
		return err
	}
	if err := p.place(); err != nil {
		return err
	}
	if err := p.arrange(); err != nil {
		return err
	}
	t.Candidates = p.candidates()
	if columns := f.splitColumns(p.isTaken); columns != nil {
		t.SplitColumns, t.MarkedTestFrom = f.names(columns), t.markedTestFrom(f, columns[0])
	}
	return t.readCovariates(f, sites)
}

// reserve makes room for the values of a pass over the rows.
func (t *Table) reserve(f *file, perRow int) error {
	rows := f.maxRows()
	if len(f.keep) > 0 {
		rows = 0
		f.scan(func(int, []string) bool { rows++; return true })
	}
	if rows > maxValues/perRow {
		return fmt.Errorf("%s is past the limit of %d million values, gaps included", f.name, maxValues/1_000_000)
	}
	t.Records = newRecords(rows * perRow)
	return nil
}

func (t *Table) checkValues() error {
	if len(t.Values) == 0 {
		return fmt.Errorf("%s holds no values", t.Name)
	}
	return t.checkGapCodes(t.Values, false, t.whereRecord)
}

// dropped notes a number of things that were left out, if there were any.
func (t *Table) dropped(n int, noun, how string) {
	if n > 0 {
		t.Dropped = append(t.Dropped, Counted(n, noun)+" "+how)
	}
}

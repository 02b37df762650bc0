package table

import (
	"embed"
	"errors"
	"fmt"
	"slices"
)

//go:embed builtin/*.csv
var builtin embed.FS

// Read reads the data that a source names. Its paths are relative to dir.
func Read(source Source, dir string) (*Table, error) {
	switch {
	case source.Builtin != "" && source.File != "":
		return nil, errors.New("give either data.builtin or data.file, not both")
	case source.Builtin != "" && source.Stations != "":
		return nil, errors.New("data.builtin brings its own positions, so it takes no data.stations")
	case source.Builtin != "":
		source.File, source.Stations = "builtin/"+source.Builtin+".csv", "builtin/"+source.Builtin+"-stations.csv"
		t, err := read(builtin.Open, source)
		if err != nil {
			return nil, err
		}
		t.Name, t.Value = source.Builtin, "daily mean wind speed (knots)"
		t.Credit = "Haslett and Raftery (1989), Applied Statistics 38, 1-50"
		return t, nil
	case source.File == "":
		return nil, errors.New(`there are no data; under [data], set file = "obs.csv" or builtin = "irish-wind"`)
	}
	return read(under(dir), source)
}

func read(open opener, source Source) (*Table, error) {
	t := &Table{Source: source}
	var err error
	if t.style, err = newDateStyle(source); err != nil {
		return nil, err
	}
	var columns []string
	if len(source.Columns) > 0 {
		columns = source.Columns
	}
	f, err := openFile(open, source.File, source, columns, source.named())
	if err != nil {
		return nil, err
	}
	t.Name = f.name
	if len(source.Inputs) > 0 {
		err = t.readRegression(f)
	} else {
		err = t.readStations(open, f)
	}
	if err != nil {
		return nil, err
	}
	t.Dropped = append(t.Dropped, f.skipped...)
	return t, nil
}

// named lists the columns that the settings name.
func (s Source) named() []string {
	return slices.Concat([]string{s.Station, s.Value, s.Lat, s.Lon, s.X, s.Y}, s.Time, s.Inputs)
}

// readStations reads station data, in long or wide form.
func (t *Table) readStations(open opener, f *file) error {
	times, err := f.timeColumn(t.Source.Time)
	if err != nil {
		return err
	}
	if times == nil {
		names := f.names(f.numeric(func(int) bool { return false }))
		err := ask("time", `"COLUMN", or for a plain regression inputs = ["COLUMN", ...] and value = "COLUMN"`,
			"%s has no column that is plainly the time, among %s", f.name, quoted(f.header))
		err.Candidates = names
		return err
	}
	var sites *stationTable
	if t.Source.Stations != "" {
		if sites, err = readStationTable(open, t.Source); err != nil {
			return err
		}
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
	return p.arrange()
}

// reserve makes room for the values of a pass over the rows.
func (t *Table) reserve(f *file, perRow int) error {
	if f.maxRows() > maxValues/perRow {
		return fmt.Errorf("%s is past the limit of %d million values, gaps included", f.name, maxValues/1_000_000)
	}
	t.Records = newRecords(f.maxRows() * perRow)
	return nil
}

func (t *Table) checkValues() error {
	if len(t.Values) == 0 {
		return fmt.Errorf("%s holds no values", t.Name)
	}
	return checkGapCodes(t.Name, t.Values, t.Lines, t.Source)
}

// dropped notes a number of things that were left out, if there were any.
func (t *Table) dropped(n int, noun, how string) {
	if n > 0 {
		t.Dropped = append(t.Dropped, Counted(n, noun)+" "+how)
	}
}

package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// PointFile is a file of points at which to predict.
type PointFile struct {
	Header []string
	Rows   [][]string

	Inputs   [][]float64 // of a plain regression: Inputs[a][i] is input a of point i
	Stations []Station   // of station data: each point's name, position, or both
	Steps    []float64   // of station data: each point's time, which may lie between steps

	Covariates [][]float64 // Covariates[k][i] is the table's covariate k at point i; NaN if the column or the cell is absent

	file  *file
	lines []int
}

// Where names the file and line of point i.
func (p *PointFile) Where(i int) string { return p.file.at(p.lines[i]) }

// ReadPoints reads points that refer to the table, with their times as steps of the clock. A plain regression needs
// its inputs. Station data need a time, and a station or a position, unless the data have a single station.
func (t *Table) ReadPoints(path string, c Clock, singleStation bool) (*PointFile, error) {
	f, err := t.openReferring(path, t.Source.Encoding, t.Source.named())
	if err != nil {
		return nil, err
	}
	if f.maxRows() > maxValues/f.named {
		return nil, fmt.Errorf("%s is past the limit of %d million cells", f.name, maxValues/1_000_000)
	}
	p := &PointFile{Header: f.header[:f.named], file: f}
	err = f.rows(func(line int, cells []string) error {
		p.Rows, p.lines = append(p.Rows, slices.Clone(cells[:f.named])), append(p.lines, line)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(p.Rows) == 0 {
		return nil, fmt.Errorf("%s holds no points", f.name)
	}
	if err := p.readCovariates(t.Covariates); err != nil {
		return nil, err
	}
	return p, f.readNumbers(func() error {
		if t.Timed() {
			return p.readStations(t, c, singleStation)
		}
		return p.readInputs(t)
	})
}

// openReferring opens a file that refers to the table. It need not come from the same program as the data.
func (t *Table) openReferring(path, encoding string, expected []string) (*file, error) {
	example := t.Inputs
	if t.Timed() {
		example = t.LabelNames()
	}
	f, err := openRelated(openOnDisk, path, Source{Encoding: encoding}, expected, example)
	if err != nil {
		return nil, err
	}
	f.numbers.fallback = decimalMarks[t.Source.Decimal]
	return f, nil
}

func (p *PointFile) readInputs(t *Table) error {
	columns, err := p.file.columns("inputs", t.Inputs)
	if err != nil {
		return err
	}
	reader := t.newInputReader(p.file, columns)
	for i, cells := range p.Rows {
		gap, err := reader.read(p.lines[i], cells)
		if err != nil {
			return err
		}
		if gap != absent {
			return p.file.errorAt(p.lines[i], "input %q has no value", t.Inputs[gap])
		}
		reader.keep(p.lines[i], cells)
	}
	p.Inputs, err = reader.finish(maps.Clone(t.inputStyles))
	return err
}

func (p *PointFile) readStations(t *Table, c Clock, singleStation bool) error {
	f := p.file
	name, times, err := t.labelColumns(f)
	if err != nil {
		return err
	}
	positions, lacking := t.pointPositions(f)
	if name == absent && lacking != nil && !singleStation {
		return fmt.Errorf(`%s needs a column "station", or %w; it has %s`, f.name, lacking, quoted(f.header))
	}
	p.Stations, p.Steps = make([]Station, len(p.Rows)), make([]float64, len(p.Rows))
	timeOf := make([]int32, len(p.Rows))
	for i, cells := range p.Rows {
		st := Station{"", math.NaN(), math.NaN()}
		if name != absent {
			st.Name = cells[name]
		}
		if lacking == nil {
			if st.X, st.Y, err = f.position(p.lines[i], cells, positions); err != nil {
				return err
			}
		}
		p.Stations[i], timeOf[i] = st, times.add(p.lines[i], cells)
	}
	steps, err := t.stepsOf(times, c)
	if err != nil {
		return err
	}
	for i, k := range timeOf {
		p.Steps[i] = steps[k]
	}
	return nil
}

// labelColumns finds the station and the time by the data's own names for them, or else by the usual names.
func (t *Table) labelColumns(f *file) (name int, times *timeColumn, err error) {
	if name, err = f.column(t.Source.Station); err != nil {
		name = f.usual("station")
	}
	given := t.Source.Time
	if _, err := f.columns("time", given); err != nil {
		given = nil
	}
	if times, err = f.timeColumn(given); times == nil && err == nil {
		err = fmt.Errorf(`%s needs a column "time"; it has %s`, f.name, quoted(f.header))
	}
	return name, times, err
}

// pointPositions finds the columns of positions. Its error names the columns that are lacking.
func (t *Table) pointPositions(f *file) (positionColumns, error) {
	own, roles := []string{t.Source.X, t.Source.Y}, []string{"x", "y"}
	if t.Geographic {
		own, roles = []string{t.Source.Lon, t.Source.Lat}, []string{"lon", "lat"}
	}
	x, y := f.usual(roles[0]), f.usual(roles[1])
	if columns, err := f.columns("", own); err == nil {
		x, y = columns[0], columns[1]
	}
	if x == absent || y == absent {
		return positionColumns{}, fmt.Errorf("columns %q and %q", roles[1], roles[0])
	}
	return f.positionsIn(x, y, t.Geographic), nil
}

// ParseTime reads one time, such as a setting, in the way that the table's own times were read.
func (t *Table) ParseTime(text string) (float64, error) {
	times, err := t.readTimes(&timeColumn{file: &file{version1: t.Source.AsVersion1}, texts: []string{text}, lines: []int32{0}, anyZone: true})
	if err != nil {
		return 0, fmt.Errorf("%q is not a time like those of %s", text, t.Name)
	}
	return times[0], nil
}

// readTimes reads times that refer to the table, so that they are of the same kind as its own.
func (t *Table) readTimes(times *timeColumn) ([]float64, error) {
	style := t.style
	if !style.numbers { // two-digit years are the ones nearest the data
		style.firstYear = max(1, Civil(t.Clock.Time(float64(t.Steps[len(t.Steps)-1]/2))).Year()-50)
	}
	return times.read(&style)
}

// stepsOf converts times to steps of a clock.
func (t *Table) stepsOf(times *timeColumn, c Clock) ([]float64, error) {
	times.anyZone = !c.ShowsTimeOfDay()
	steps, err := t.readTimes(times)
	for k, time := range steps {
		steps[k] = c.Step(time)
		whole := math.Round(steps[k])
		switch {
		case !(math.Abs(steps[k]) < 10*maxSteps):
			return nil, times.errorAt(k, fmt.Sprintf("is more than %d steps from the data", 10*maxSteps))
		case t.Source.Step != "" || c.Scale == Months || c.Size == Day && c.byDate() && math.Mod(time, Day) == 0:
			steps[k] = c.nearest(time)
		case math.Abs(steps[k]-whole) < 0.01:
			steps[k] = whole + 0
		}
	}
	return steps, err
}

package table

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// chooseColumns finds the inputs and the value of a plain regression.
func (t *Table) chooseColumns(f *file) (inputs []int, value int, err error) {
	source := t.Source
	all := slices.Equal(source.Inputs, Words{"all"}) && !slices.Contains(f.header, "all")
	if !all {
		if inputs, err = f.columns("inputs", source.Inputs); err != nil {
			return nil, absent, err
		}
	}
	if value, err = f.valueColumn(source.Value, func(c int) bool { return slices.Contains(inputs, c) }); err != nil {
		return nil, absent, err
	}
	if all {
		inputs = t.allInputs(f, value)
	}
	switch {
	case len(inputs) == 0:
		err = fmt.Errorf(`data.inputs = "all": %s has no other column of numbers, among %s`, f.name, quoted(f.header))
	case len(inputs) > maxInputs:
		err = fmt.Errorf("data.inputs is past the limit of %d", maxInputs)
	}
	return inputs, value, err
}

// allInputs lists the first file's columns of numbers that have no other job, and its latitude and longitude.
func (t *Table) allInputs(f *file, value int) (inputs []int) {
	lat, _ := f.column(t.Source.Lat) // absent, unless it is named
	lon, _ := f.column(t.Source.Lon)
	var free, leftOut []int
	for c := range f.parts[0].named {
		if c != value && !slices.Contains(f.aside, c) && !f.isFiltered(c) {
			free = append(free, c)
		}
	}
	const sample = 200
	for k, cells := range f.first(sample, free...) {
		if c := free[k]; c == lat || c == lon || len(cells) > 0 && !mostlyWords(cells) && !f.countsRows(c) {
			inputs = append(inputs, c)
		} else if f.header[c] != "" {
			leftOut = append(leftOut, c)
		}
	}
	if leftOut != nil {
		t.Warnings = append(t.Warnings, fmt.Sprintf(`data.inputs = "all" leaves out the columns that count the rows or hold no numbers: %s.`, quoted(f.names(leftOut))))
	}
	return inputs
}

// findInputKinds notes which inputs are dates, and which are a latitude and a longitude.
func (t *Table) findInputKinds(f *file, inputs []int) error {
	t.inputStyles = map[int]dateStyle{}
	for a, cells := range f.first(1, inputs...) {
		if len(cells) > 0 && looksLikeDate(cells[0]) {
			t.inputStyles[a] = t.style
		}
	}
	if t.Source.Lat == "" && t.Source.Lon == "" {
		return nil
	}
	place, err := f.positionColumns(t.Source)
	if err != nil {
		return err
	}
	t.Geographic, t.LonInput, t.LatInput = true, slices.Index(inputs, place.x), slices.Index(inputs, place.y)
	if t.LonInput < 0 || t.LatInput < 0 || t.LonInput == t.LatInput {
		return errors.New("in a plain regression, data.lat and data.lon must name two of data.inputs")
	}
	t.Columns += "; " + place.describe(f)
	delete(t.inputStyles, t.LonInput) // 7-15-30 is then an angle
	delete(t.inputStyles, t.LatInput)
	return nil
}

// InputUnit returns the unit of input a where the table shows it: days for a date, and degrees for a pair named as latitude and longitude.
func (t *Table) InputUnit(a int) string {
	switch lat, lon := UsualName("lat", t.Inputs), UsualName("lon", t.Inputs); {
	case t.IsDate(a):
		return "days"
	case lat == "" || lon == "" || strings.ContainsAny(lat+lon, "(["): // a name with brackets gives its own unit
	case t.Inputs[a] == lat || t.Inputs[a] == lon:
		return "degrees"
	}
	return ""
}

// IsDate reports whether input a is a date, which is counted in days from 1970.
func (t *Table) IsDate(a int) bool {
	_, ok := t.inputStyles[a]
	return ok
}

// InputText writes a value of input a.
func (t *Table) InputText(a int, x float64) string {
	if t.IsDate(a) {
		return Clock{Scale: Seconds, Origin: math.Round(x * Day), Size: Day}.Label(0)
	}
	return strconv.FormatFloat(significant(x, 8), 'g', -1, 64)
}

// ParseInput reads one value of input a, such as a setting.
func (t *Table) ParseInput(a int, text string) (float64, bool) {
	style, isDate := t.inputStyles[a]
	if !isDate {
		return plainNumber(text)
	}
	times, err := (&timeColumn{file: &file{}, texts: []string{text}, lines: []int32{0}, anyZone: true}).read(&style)
	if err != nil {
		return 0, false
	}
	return times[0] / Day, true
}

// inputReader reads the inputs of a plain regression, from its own rows or from points.
type inputReader struct {
	file     *file
	columns  []int
	dates    map[int]*timeColumn // by input
	place    *positionColumns    // nil unless two inputs are degrees
	lon, lat int

	row    []float64
	values [][]float64 // until finish, a date is its number among the texts of its column
}

func (t *Table) newInputReader(f *file, columns []int) *inputReader {
	r := &inputReader{file: f, columns: columns, dates: map[int]*timeColumn{}, row: make([]float64, len(columns)), values: make([][]float64, len(columns))}
	for a := range t.inputStyles {
		r.dates[a] = &timeColumn{file: f, columns: columns[a : a+1]}
	}
	if t.Geographic {
		r.place, r.lon, r.lat = new(f.positionsIn(columns[t.LonInput], columns[t.LatInput], true)), t.LonInput, t.LatInput
	}
	return r
}

// read reads a row. It returns an input that has a gap, or absent.
func (r *inputReader) read(line int, cells []string) (gap int, err error) {
	for a, c := range r.columns {
		switch {
		case r.place != nil && a == r.lon:
			r.row[r.lon], r.row[r.lat], err = r.file.position(line, cells, *r.place)
		case r.place != nil && a == r.lat:
		case len(r.dates) == 0 || r.dates[a] == nil:
			err = r.file.numberRow(r.row[a:], line, cells, r.columns[a:a+1])
		case r.file.numbers.isGap(cells[c]):
			r.row[a] = math.NaN()
		default:
			r.row[a] = 0
		}
		if err != nil {
			return absent, err
		}
	}
	return slices.IndexFunc(r.row, math.IsNaN), nil
}

// keep stores the row that was last read.
func (r *inputReader) keep(line int, cells []string) {
	for a, dates := range r.dates {
		r.row[a] = float64(dates.add(line, cells))
	}
	for a, x := range r.row {
		r.values[a] = append(r.values[a], x)
	}
}

// finish reads the dates, records in the styles what it works out about them, and returns the values by input.
func (r *inputReader) finish(styles map[int]dateStyle) ([][]float64, error) {
	for _, a := range slices.Sorted(maps.Keys(r.dates)) {
		style := styles[a]
		style.dates = true
		times, err := r.dates[a].read(&style)
		if err != nil {
			return nil, err
		}
		styles[a] = style
		for i, k := range r.values[a] {
			r.values[a][i] = times[int(k)] / Day
		}
	}
	return r.values, nil
}

// Package table reads files into typed columns. It holds all that deals with untidy text: encodings,
// separators, headers, numbers, dates, positions, station names and codes for a gap.
package table

// Table is data as they were read, in an order that does not depend on the file's layout.
// Station data are ordered by step and then station, and plain rows by their inputs.
type Table struct {
	Name     string   // the file's base name, or the built-in name
	Credit   string   // for built-in data
	Value    string   // what was measured
	Columns  string   // which column gave what
	Dropped  []string // what was left out or merged, a phrase each
	Warnings []string // sentences that a user must see
	Source   Source
	Headers  Headers
	Records
	Covariates   []Covariate // those that Source.Covariates names
	Candidates   []string    // the columns that could be covariates
	SplitColumns []string    // those that mark rows as train or test
	lines        lineIndex

	// Station data.
	Stations        []Station // in order of name
	Unobserved      []Station // in the station table, and not among the observations
	Unplaced        []string  // columns of a wide file that name no station
	Geographic      bool      // positions are longitude and latitude
	PlaneUnit       string    // of other positions, if the name of their column ends in one, as x_km does
	PositionColumns []string  // of the observations' own file, if it has them: lat and lon, or x and y
	MarkedTestFrom  string    // the first test time, if the first of SplitColumns marks a training period and then a test period
	Clock           Clock
	style           dateStyle
	merges          []merge // noted only if there are covariates

	// Plain regression, in which each row is a site.
	Inputs      []string    // the names of the inputs
	InputValues [][]float64 // InputValues[a][s] is input a of site s
	Division
	LonInput, LatInput int               // the places of those among the inputs, if Geographic
	inputStyles        map[int]dateStyle // of the inputs that are dates
	RowNumbers         []int32           // each site's number among the rows of the file, from 1
}

// Headers are the files' own names for columns. All but Value are empty where no single column gave the thing.
type Headers struct{ Value, Station, Time, X, Y string }

// Station is a named position. Its coordinates are NaN when the files give none.
type Station struct {
	Name string
	X, Y float64
}

// Timed reports whether the table holds station data, and not a plain regression.
func (t *Table) Timed() bool { return t.Inputs == nil }

// Where names the file and line of an entry of Lines.
func (t *Table) Where(line int32) string { return t.lines.at(int(line)) }

func (t *Table) whereRecord(i int) string { return t.Where(t.Lines[i]) }

// LabelNames names the columns that identify an observation: station and time, or row.
func (t *Table) LabelNames() []string {
	if t.Timed() {
		return []string{"station", "time"}
	}
	return []string{"row"}
}

// TimeText writes the time of a step of a clock, in a form that reads back as the same time.
func (t *Table) TimeText(c Clock, step int) string {
	if t.style.shifted && t.style.withinDay && c.ShowsTimeOfDay() {
		return c.Label(step) + "Z"
	}
	return c.Label(step)
}

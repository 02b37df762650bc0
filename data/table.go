package data

// Table is data as they were read, in an order that does not depend on the file's layout.
type Table struct {
	Name    string   // the file's base name, or the built-in name
	Credit  string   // for built-in data
	Value   string   // what was measured
	Columns string   // which column gave what
	Dropped []string // what was left out or merged, a phrase each

	source     Source
	warnings   []string
	stations   []station // by name; nil in plain regression
	idle       []station // in the station table, and not among the observations
	unplaced   []string  // columns of a wide file that name no station
	geographic bool      // positions are longitude and latitude
	inputs     []string  // the names of a plain regression's inputs
	sites      [][]float64
	row        []int32 // each site's number among a plain regression's rows
	clock      clock
	style      dateStyle
	records
}

// station is a named position. Its coordinates are NaN when the files give none.
type station struct {
	name string
	x, y float64
}

func (t *Table) timed() bool { return t.inputs == nil }

package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/covlab/covlab/internal/vec"
)

// merge is a record that stands for several rows equally.
type merge struct {
	record int
	lines  []int32
}

// mergeDuplicates leaves one record for each station and step.
func (p *stationReader) mergeDuplicates() error {
	r, rule := p.Records, p.Source.Duplicates
	kept, equal, unequal := 0, 0, 0
	for low, high := 0, 0; low < len(r.Values); low, kept = high, kept+1 {
		differs := absent
		for high = low + 1; high < len(r.Values) && r.Sites[high] == r.Sites[low] && r.Steps[high] == r.Steps[low]; high++ {
			if differs == absent && r.Values[high] != r.Values[low] {
				differs = high
			}
		}
		averaged := differs == absent || rule == "mean"
		if high-low > 1 && averaged && len(p.Source.Covariates) > 0 {
			p.merges = append(p.merges, merge{kept, slices.Clone(r.Lines[low:high])})
		}
		if kept != low {
			r.set(kept, &r, low)
		}
		if differs == absent {
			equal += high - low - 1
			continue
		}
		if unequal == 0 && rule != "error" && rule != "" {
			p.warnOfMerge(low, differs)
		}
		unequal += high - low - 1
		if err := p.checkOneSeries(low, high); err != nil {
			return err
		}
		switch values := r.Values[low:high]; rule {
		case "first":
		case "last":
			r.set(kept, &r, high-1)
		case "mean":
			slices.Sort(values) // so that the order of the rows plays no part
			r.Values[kept] = vec.Sum(values) / float64(len(values))
		default:
			return p.conflict(low, differs)
		}
	}
	p.Records = r.first(kept)
	p.dropped(equal, "repeat", "of an equal value, merged")
	p.dropped(unequal, "repeat", "of a station and time, merged by taking the "+rule)
	return nil
}

// checkOneSeries refuses to merge the values of different files that name no stations: each may be a station.
func (p *stationReader) checkOneSeries(low, high int) error {
	if len(p.file.parts) == 1 || p.name != absent || p.sites != nil || p.positions.x != absent {
		return nil
	}
	first, last := int(slices.Min(p.Lines[low:high])), int(slices.Max(p.Lines[low:high]))
	firstFile, _ := p.file.locate(first)
	if lastFile, _ := p.file.locate(last); firstFile == lastFile {
		return nil
	}
	return ask("stations", `"sites.csv", a table of the files' names, lat and lon`,
		"%s give two values for %s, so each file seems to be a station, with no position", p.file.atBoth(first, last), p.Clock.Label(int(p.Steps[low])))
}

var hourName = regexp.MustCompile(`^(hour|hora|heure|time|zeit|uhr|stunde|ora$)`)

// difference is a column in which two rows for one station and time differ.
type difference struct {
	column    int
	cells     []string
	timeOfDay bool // it holds times of day, and not kinds of row
}

// differenceOf finds the column that best tells two records apart: one of times of day, or else the one with fewest kinds.
func (p *stationReader) differenceOf(a, b int) (best difference, found bool) {
	f := p.file
	var rows [][]string
	f.scan(func(line int, cells []string) bool {
		if line == int(p.Lines[a]) || line == int(p.Lines[b]) {
			rows = append(rows, slices.Clone(cells))
		}
		return len(rows) < 2
	})
	if len(rows) < 2 {
		return best, false
	}
	const mostColumns = 200
	fewest := maxCategories + 1
	for c, name := range f.header[:min(f.named, mostColumns)] {
		d := difference{column: c, cells: []string{rows[0][c], rows[1][c]}}
		if name == "" || d.cells[0] == d.cells[1] || c == p.measure || p.isLabel(c) {
			continue
		}
		_, isClock := parseClock(d.cells[0])
		d.timeOfDay = isClock || hourName.MatchString(bareKey(name)) && startsNumber(d.cells[0])
		if d.timeOfDay && p.Clock.Scale != Numbers && p.Source.Step == "" {
			return d, true
		}
		// A column of kinds has a few words or whole numbers, each on many rows. In wide form, numbers are values.
		_, isNumber := plainNumber(d.cells[0])
		if d.timeOfDay || isNumber && (!isDigits(d.cells[0]) || p.measure == absent) || f.numbers.isGap(d.cells[0]) {
			continue
		}
		if kinds := len(f.distinct(c, maxCategories)); kinds < fewest && 3*kinds <= len(p.Values) {
			best, fewest, found = d, kinds, true
		}
	}
	return best, found
}

// conflict describes two records with unequal values for one station and time, and asks for the key that tells them apart.
func (p *stationReader) conflict(a, b int) error {
	f := p.file
	problem := fmt.Sprintf("%s give station %q two values for %s, %v and %v",
		f.atBoth(int(p.Lines[a]), int(p.Lines[b])), p.Stations[p.Sites[a]].Name, p.Clock.Label(int(p.Steps[a])), p.Values[a], p.Values[b])
	rules := `"mean", "first" or "last"`
	if p.name == absent && len(p.Stations) == 1 {
		rules += `; or if a column names the stations, station = "COLUMN"; or for a plain regression, inputs = ["COLUMN", ...]`
	}
	d, found := p.differenceOf(a, b)
	switch name := f.header[d.column]; {
	case !found:
		return ask("duplicates", rules, "%s", problem)
	case d.timeOfDay:
		return ask("time", "["+quoted(append(f.names(p.times.columns), name))+"]", "%s, at different times of day in column %q", problem, name)
	default:
		return ask("rows", rowsExample(name, d.cells[0])+" to keep one kind; or if they measure the same thing, duplicates = "+rules,
			"%s, and differ in column %q (%s)", problem, name, quoted(d.cells))
	}
}

// warnOfMerge says so if two records that the setting duplicates merges differ in more than their values.
func (p *stationReader) warnOfMerge(a, b int) {
	d, found := p.differenceOf(a, b)
	if !found || isDigits(d.cells[0]) && !d.timeOfDay {
		return
	}
	advice := "data.rows would keep one kind"
	if d.timeOfDay {
		advice = "adding it to data.time would keep them apart"
	}
	p.Warnings = append(p.Warnings, fmt.Sprintf("data.duplicates merges rows that differ in column %q (%s); %s.", p.file.header[d.column], quoted(d.cells), advice))
}

// checkOneVariable refuses a column such as "element" that names several variables, unless the setting rows chooses among them.
func (p *stationReader) checkOneVariable() error {
	f := p.file
	c := f.usual("variable")
	if c == absent || c == p.name || f.isFiltered(c) || f.version1 {
		return nil
	}
	names := slices.DeleteFunc(f.distinct(c, maxCategories), isGap)
	if len(names) < 2 || slices.ContainsFunc(names, func(name string) bool { _, ok := plainNumber(name); return ok && !isDigits(name) }) {
		return nil
	}
	if value, err := f.column(p.Source.Value); err == nil && value == c {
		return nil
	}
	example := rowsExample(f.header[c], names[0]) + " to keep one variable"
	if p.name == absent {
		example += fmt.Sprintf("; or if these are stations, station = %q", f.header[c])
	}
	return ask("rows", example, "the rows of %s differ in column %q, which names several variables: %s", f.name, f.header[c], quoted(names))
}

var bareTOMLKey = regexp.MustCompile(`^[\w-]+$`)

// rowsExample writes a value for the setting rows.
func rowsExample(column, cell string) string {
	if !bareTOMLKey.MatchString(column) {
		column = strconv.Quote(column)
	}
	return fmt.Sprintf("{ %s = %q }", column, cell)
}

package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/covlab/covlab/internal/settings"
)

// absent is the place of a column that a file does not have.
const absent = -1

// usualNames lists, for each role, the names by which its column is found, the likeliest first.
var usualNames = map[string][]string{
	"station": strings.Fields("station stationid stationcode stationno stationnumber site siteid sitecode stn stnid stid sindex " +
		"sensor sensorid gauge gaugeid locationid location stationname sitename code name id siteno"),
	"timestamp": strings.Fields("datetime timestamp datetimeutc validtime"),
	"date":      strings.Fields("date datelocal dateutc dategmt datum fecha"),
	"time":      strings.Fields("time timelocal timeutc timegmt"),
	"count":     strings.Fields("t step timestep epoch day week month hour year yyyymmdd"),
	"year":      strings.Fields("year yr yyyy yy"),
	"month":     strings.Fields("month mo mon mm"),
	"day":       strings.Fields("day dy dd"),
	"doy":       strings.Fields("doy dayofyear yday"),
	"hour":      strings.Fields("hour hr hh"),
	"minute":    strings.Fields("minute"),
	"lat":       strings.Fields("lat latitude sitelatitude stationlatitude latdeg decimallatitude"),
	"lon":       strings.Fields("lon longitude long lng sitelongitude stationlongitude londeg decimallongitude"),
	"x":         strings.Fields("x easting east utmx xutm xcoord xkm xm"),
	"y":         strings.Fields("y northing north utmy yutm ycoord ykm ym"),
	"value":     strings.Fields("value values measurement"),
	"variable":  strings.Fields("element variable parameter param parametername pollutant datatype measurand"),
	"index":     strings.Fields("index row rowid unnamed0"),
	"height":    strings.Fields("elevation elev altitude alt"),
}

// nameKey reduces a name to its letters and digits, in lower case.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// bareKey is the key of a name without its unit in brackets.
func bareKey(name string) string {
	if k := strings.IndexAny(name, "(["); k > 0 {
		name = name[:k]
	}
	return nameKey(name)
}

func knownNames(expected []string) map[string]bool {
	known := map[string]bool{}
	for role, names := range usualNames {
		for _, name := range names {
			known[name] = known[name] || role != "variable"
		}
	}
	for _, name := range expected {
		known[bareKey(name)] = true
	}
	delete(known, "")
	return known
}

// column finds a column by name: exactly, or else whatever its case, punctuation and unit.
func (f *file) column(name string) (int, error) {
	for _, form := range []func(string) string{strings.TrimSpace, strings.ToLower, nameKey, bareKey} {
		want := form(name)
		is := func(cell string) bool { return form(cell) == want }
		if c := slices.IndexFunc(f.header[:f.named], is); c >= 0 && want != "" {
			if slices.ContainsFunc(f.header[c+1:], is) {
				return absent, fmt.Errorf("%s has two columns named %q", f.name, name)
			}
			return c, nil
		}
	}
	return absent, fmt.Errorf("%s has no column %q%s", f.name, name, settings.Suggest(name, f.header[:min(f.named, 40)]))
}

// UsualName returns the first of some columns that has a usual name for a role, such as "lat", or else "".
func UsualName(role string, columns []string) string {
	for _, name := range columns {
		if slices.Contains(usualNames[role], bareKey(name)) {
			return name
		}
	}
	return ""
}

// usual finds the column with the likeliest of a role's usual names.
func (f *file) usual(role string) int {
	best, rank := absent, len(usualNames[role])
	if f.version1 && role == "station" {
		rank = slices.Index(usualNames[role], "siteno")
	}
	for c, cell := range f.header {
		if k := slices.Index(usualNames[role], bareKey(cell)); k >= 0 && k < rank {
			best, rank = c, k
		}
	}
	return best
}

// role finds the column that a setting names, or by the role's usual names when it is not set.
func (f *file) role(role, given string) (int, error) {
	if given == "" {
		if c := f.usual(role); c != absent {
			return f.column(f.header[c]) // which refuses two of one name
		}
		return absent, nil
	}
	c, err := f.column(given)
	if err != nil {
		return absent, fmt.Errorf("data.%s: %w", role, err)
	}
	return c, nil
}

func (f *file) columns(setting string, names []string) ([]int, error) {
	columns := make([]int, len(names))
	for k, name := range names {
		var err error
		if columns[k], err = f.column(name); err != nil {
			return nil, fmt.Errorf("data.%s: %w", setting, err)
		}
	}
	return columns, nil
}

func (f *file) names(columns []int) []string {
	names := make([]string, len(columns))
	for k, c := range columns {
		names[k] = f.header[c]
	}
	return names
}

// first returns the first few cells of each of the columns that are not gaps.
func (f *file) first(n int, columns ...int) [][]string {
	found, open := make([][]string, len(columns)), len(columns)
	f.scan(func(_ int, cells []string) bool {
		for k, c := range columns {
			if len(found[k]) < n && !f.numbers.isGap(cells[c]) {
				found[k] = append(found[k], cells[c])
				if len(found[k]) == n {
					open--
				}
			}
		}
		return open > 0
	})
	return found
}

// distinct returns the different cells of a column, in order of appearance. It stops when it has more than most.
func (f *file) distinct(c, most int) (found []string) {
	f.scan(func(_ int, cells []string) bool {
		if !slices.Contains(found, cells[c]) {
			found = append(found, cells[c])
		}
		return len(found) <= most
	})
	return found
}

// countsRows reports whether a column has no name, or that of an index.
func (f *file) countsRows(c int) bool {
	return nameKey(f.header[c]) == "" || slices.Contains(usualNames["index"], bareKey(f.header[c]))
}

// isAncillary reports whether a column's name shows that it holds neither measurements nor stations.
func (f *file) isAncillary(c int) bool {
	return f.countsRows(c) || slices.Contains(usualNames["height"], bareKey(f.header[c]))
}

// setAside keeps those of the named columns that the file has from being taken for the value.
func (f *file) setAside(names []string) {
	for _, name := range names {
		if c, err := f.column(name); err == nil {
			f.aside = append(f.aside, c)
		}
	}
}

// numeric lists the named columns that hold numbers, other than those that skip accepts.
func (f *file) numeric(skip func(c int) bool) []int {
	var columns, numeric []int
	for c := range f.named {
		if !f.isAncillary(c) && !slices.Contains(f.aside, c) && !skip(c) {
			columns = append(columns, c)
		}
	}
	for k, cells := range f.first(50, columns...) {
		if slices.ContainsFunc(cells, func(cell string) bool { _, ok := plainNumber(cell); return ok }) {
			numeric = append(numeric, columns[k])
		}
	}
	return numeric
}

// valueColumn finds the measurements: the column that is named, or the only numbers that skip leaves.
func (f *file) valueColumn(given string, skip func(c int) bool) (int, error) {
	c, err := f.role("value", given)
	if err != nil || c != absent && (given != "" || !slices.Contains(f.aside, c)) {
		return c, err
	}
	switch candidates := f.numeric(skip); len(candidates) {
	case 0:
		return absent, fmt.Errorf("%s has no column of numbers to take as the value; its columns are %s", f.name, quoted(f.header))
	case 1:
		return candidates[0], nil
	default:
		names := f.names(candidates)
		err := ask("value", fmt.Sprintf("%q, or another of them", names[0]), "%s: the value could be any of %s", f.name, quoted(names))
		err.Candidates = names
		return absent, err
	}
}

// stationColumn finds the stations' names. A column "id" that only counts the rows does not hold them.
func (f *file) stationColumn(given string) (int, error) {
	c, err := f.role("station", given)
	if given != "" || c == absent || nameKey(f.header[c]) != "id" {
		return c, err
	}
	if place, _ := f.positionColumns(Source{}); place.x == absent {
		return c, nil
	}
	cells := f.first(sampleRows, c)[0]
	slices.Sort(cells)
	if n := len(cells); len(slices.Compact(cells)) == n && !slices.ContainsFunc(cells, func(cell string) bool { return !isDigits(cell) }) {
		return absent, nil
	}
	return c, nil
}

package table

import (
	"slices"
	"strings"
)

// timeColumn gathers the distinct times of a file as text. They are read together
// at the end, since the order of day and month, and the century, depend on all of them.
type timeColumn struct {
	file    *file
	columns []int
	byParts bool // the columns are year, month, day, hour, minute and second, as far as they go
	byDay   bool // the columns are year and day of the year
	figures int  // in a time of day written as hhmm or hhmmss, whose leading zeros may be lost
	texts   []string
	lines   []int32
	index   map[string]int32 // nil while the texts have come in ascending order
	last    int32
	buffer  []byte

	anyZone bool // times with no offset may stand beside data that have one
}

// timeColumn finds the times. It returns nil when the file has none.
func (f *file) timeColumn(given []string) (*timeColumn, error) {
	columns, err := f.columns("time", given)
	if len(given) == 0 {
		columns = f.usualTime()
	}
	if err != nil || len(columns) == 0 {
		return nil, err
	}
	t := &timeColumn{file: f, columns: columns}
	if len(columns) > 1 {
		first := f.first(1, columns[0])[0]
		t.byParts = len(first) > 0 && len(wholeNumber(first[0])) <= 4
		t.byDay = t.byParts && len(columns) == 2 && columns[1] == f.usual("doy")
		if t.byParts && len(columns) == 4 || !t.byParts && len(columns) == 2 {
			t.figures = f.clockFigures(columns[len(columns)-1])
		}
	}
	return t, nil
}

// clockFigures returns 4 for a column of hhmm, 6 for hhmmss, and 0 for hours or times with a colon.
func (f *file) clockFigures(c int) (figures int) {
	f.scan(func(_ int, cells []string) bool {
		cell := wholeNumber(cells[c])
		if len(cell) > 2 && isDigits(cell) {
			figures = max(figures, len(cell)+len(cell)%2)
		}
		return !strings.Contains(cell, ":")
	})
	return figures
}

func (f *file) usualTime() []int {
	// run finds the columns of the roles, as far as the first that is absent.
	run := func(roles ...string) (columns []int) {
		for _, role := range roles {
			c := f.usual(role)
			if c == absent {
				break
			}
			columns = append(columns, c)
		}
		return columns
	}
	holds := func(c int, is func(string) bool) bool { return slices.ContainsFunc(f.first(1, c)[0], is) }
	clock := run("time")
	switch parts, days := run("year", "month", "day", "hour", "minute"), run("year", "doy"); {
	case f.usual("timestamp") != absent:
		return run("timestamp")
	case clock != nil && holds(clock[0], looksLikeDate):
		return clock
	case f.usual("date") != absent:
		date := run("date")
		if holds(date[0], func(cell string) bool { return strings.Contains(cell, ":") }) {
			return date
		}
		if clock == nil {
			clock = run("hour", "minute")
		}
		return append(date, clock...)
	case len(parts) == 3:
		return append(parts, clock...)
	case len(parts) < 3 && len(days) == 2:
		return days
	case len(parts) >= 2:
		return parts
	case clock != nil:
		return clock
	}
	if rows := f.parts[0].body.reader(); rows.next() {
		if c := slices.IndexFunc(rows.cells[:min(len(rows.cells), f.parts[0].named)], looksLikeDate); c >= 0 {
			return []int{c}
		}
	}
	return run("count")
}

// wholeNumber drops the ".0" that an integer gains in a column with gaps.
func wholeNumber(cell string) string { return strings.TrimSuffix(strings.TrimSuffix(cell, ".0"), ",0") }

// add returns the number of a row's time among the texts.
func (t *timeColumn) add(line int, cells []string) int32 {
	text := cells[t.columns[0]]
	if len(t.columns) > 1 {
		t.join(cells)
		if len(t.texts) > 0 && t.texts[t.last] == string(t.buffer) {
			return t.last
		}
		text = string(t.buffer)
	}
	// Rows mostly repeat the time before, or follow the order of the station before.
	n := int32(len(t.texts))
	for k := t.last; k < min(t.last+2, n); k++ {
		if t.texts[k] == text {
			t.last = k
			return k
		}
	}
	if t.index == nil && n > 0 && text <= t.texts[n-1] {
		t.index = make(map[string]int32, n)
		for k, seen := range t.texts {
			t.index[seen] = int32(k)
		}
	}
	var seen bool
	if t.last, seen = t.index[text]; !seen {
		t.last, t.texts, t.lines = n, append(t.texts, text), append(t.lines, int32(line))
		if t.index != nil {
			t.index[text] = n
		}
	}
	return t.last
}

// join writes the cells of a time as one text, such as 61-1-31 6:00.
func (t *timeColumn) join(cells []string) {
	gaps, text := " ::", t.buffer[:0]
	if t.byParts {
		gaps = "-- ::"
	}
	for k, c := range t.columns {
		cell := wholeNumber(cells[c])
		if k > 0 {
			gap := gaps[min(k, len(gaps))-1]
			text = append(text, gap)
			if gap == ':' && len(cell) == 1 {
				text = append(text, '0')
			}
		}
		for n := len(cell); k == len(t.columns)-1 && n > 0 && n < t.figures; n++ {
			text = append(text, '0')
		}
		text = append(text, cell...)
	}
	if t.byParts && len(t.columns) == 2 {
		text = append(text, "-1"...)
	}
	t.buffer = text
}

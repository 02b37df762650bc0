package data

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// timeColumn gathers the distinct times of a sheet as text. They are read together
// at the end, since the order of day and month, and the century, depend on all of them.
type timeColumn struct {
	sheet   *sheet
	columns []int
	byParts bool // the columns are year, month, day, hour, minute and second, as far as they go
	byDay   bool // the columns are year and day of the year
	texts   []string
	lines   []int32
	index   map[string]int32 // nil while the texts have come in ascending order
	last    int32
	buffer  []byte
}

// timeColumn finds the times. It returns nil when the sheet has none.
func (s *sheet) timeColumn(given []string) (*timeColumn, error) {
	columns, err := s.columns("time", given)
	if len(given) == 0 {
		columns = s.usualTime()
	}
	if err != nil || len(columns) == 0 {
		return nil, err
	}
	t := &timeColumn{sheet: s, columns: columns}
	if len(columns) > 1 {
		first := s.first(1, columns[0])[0]
		t.byParts = len(first) > 0 && len(wholeNumber(first[0])) <= 4
		t.byDay = t.byParts && len(columns) == 2 && columns[1] == s.usual("doy")
	}
	return t, nil
}

func (s *sheet) usualTime() []int {
	run := func(roles ...string) (columns []int) {
		for _, role := range roles {
			c := s.usual(role)
			if c == absent {
				break
			}
			columns = append(columns, c)
		}
		return columns
	}
	holds := func(c int, is func(string) bool) bool { return slices.ContainsFunc(s.first(1, c)[0], is) }
	clock := run("time")
	switch parts, days := run("year", "month", "day", "hour", "minute"), run("year", "doy"); {
	case s.usual("stamp") != absent:
		return run("stamp")
	case clock != nil && holds(clock[0], looksLikeDate):
		return clock
	case s.usual("date") != absent:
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
	if scan := s.body; scan.next() {
		if c := slices.IndexFunc(scan.cells[:min(len(scan.cells), s.named)], looksLikeDate); c >= 0 {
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
		if t.join(cells); len(t.texts) > 0 && t.texts[t.last] == string(t.buffer) {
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
			if text = append(text, gap); gap == ':' && len(cell) == 1 {
				text = append(text, '0')
			}
		}
		text = append(text, cell...)
	}
	if t.byParts && len(t.columns) == 2 {
		text = append(text, "-1"...)
	}
	t.buffer = text
}

// dateStyle is what is known of how a data set writes its dates.
type dateStyle struct {
	order     string // from date_format, or "" to work it out
	usual     string // the order to take if several fit
	firstYear int    // two-digit years fall in the hundred years from here; 0 to work it out
	century   int
	numbers   bool // times are known to be plain numbers
	dates     bool // times are known to be dates
}

var goLayout = strings.NewReplacer("2006", "y", "06", "y", "jan", "m", "%b", "m", "01", "m", "02", "d", "%e", "d", "%f", "ymd", "1", "m", "2", "d")

func newDateStyle(source Source) (dateStyle, error) {
	style := dateStyle{century: source.Century / 100 * 100, dates: source.DateFormat != ""}
	for _, letter := range goLayout.Replace(strings.ToLower(source.DateFormat)) {
		if strings.ContainsRune("dmy", letter) && !strings.ContainsRune(style.order, letter) {
			style.order += string(letter)
		}
	}
	if style.dates && !slices.Contains(dateOrders, style.order) {
		return style, fmt.Errorf(`data.date_format must be "dmy", "mdy", "ymd" or a pattern such as "%%d/%%m/%%Y", not %q`, source.DateFormat)
	}
	return style, nil
}

// read returns each text's time, and records in the style what it has worked out.
func (t *timeColumn) read(style *dateStyle) ([]float64, error) {
	if t.byDay {
		return t.readDays(style)
	}
	if !style.dates {
		times, bad := t.readNumbers()
		if bad < 0 && (style.numbers || !t.packedDates()) {
			style.numbers = true
			return times, nil
		}
		if bad >= 0 && (style.numbers || bad > 0 && !looksLikeDate(t.texts[bad])) {
			return nil, t.fault(bad, "is not a number, as the other times are")
		}
	}
	dates, parser := make([]writtenDate, len(t.texts)), dateParser{order: style.order}
	for k, text := range t.texts {
		var ok bool
		if dates[k], ok = parser.parse(text); !ok {
			return nil, t.fault(k, "is not a time, such as 2010-02-26, 26-Feb-2010 or 2010-02-26 18:00; data.time names the column")
		}
		if t.byParts {
			dates[k].order = "ymd"
		}
	}
	order, err := t.chooseOrder(dates, style)
	if err != nil {
		return nil, err
	}
	return style.instants(dates, order), nil
}

func (t *timeColumn) fault(k int, problem string) error {
	return t.sheet.fault(int(t.lines[k]), "%q %s", shortened(t.texts[k]), problem)
}

// readNumbers reads the texts as plain numbers, or says which is the first that is none.
func (t *timeColumn) readNumbers() (times []float64, bad int) {
	for k, text := range t.texts {
		x, ok := t.sheet.numbers.parse(text, int(t.lines[k]))
		if !ok || math.Abs(x) > 1e20 {
			return nil, k
		}
		times = append(times, x)
	}
	return times, -1
}

// packedDates reports whether every number is also a date of our era, as 20100226 is.
func (t *timeColumn) packedDates() bool {
	var parser dateParser
	return !slices.ContainsFunc(t.texts, func(text string) bool {
		d, ok := parser.parse(text)
		year, _, _, _, valid := d.arranged("ymd")
		return !isDigits(text) || !ok || !valid || year < 1700 || year > 2200
	})
}

func (t *timeColumn) readDays(style *dateStyle) ([]float64, error) {
	dates := make([]writtenDate, len(t.texts))
	for k, text := range t.texts {
		words := dateWords(nil, text)
		if len(words) != 3 || !dates[k].setParts([]string{words[0], "1", "1"}) {
			return nil, t.fault(k, "is not a year and a day of the year")
		}
		n, err := strconv.Atoi(words[1])
		if err != nil || n < 1 || n > 366 || n == 366 && !isLeap(int(dates[k].part[0])) {
			return nil, t.sheet.fault(int(t.lines[k]), "%s has no day %s", words[0], words[1])
		}
		dates[k].order, dates[k].clock = "ymd", float64((n-1)*day)
	}
	return style.instants(dates, "ymd"), nil
}

// chooseOrder returns the one order of day, month and year that fits every date.
func (t *timeColumn) chooseOrder(dates []writtenDate, style *dateStyle) (string, error) {
	orders := dateOrders
	if style.order != "" {
		orders = []string{style.order}
	}
	var fit []string
	furthest := 0
	for _, order := range orders {
		bad := slices.IndexFunc(dates, func(d writtenDate) bool { _, _, _, _, ok := d.arranged(order); return !ok })
		if furthest = max(furthest, bad); bad < 0 {
			fit = append(fit, order)
		}
	}
	if len(fit) == 0 {
		return "", t.fault(furthest, "is no date in the order of day, month and year that data.date_format or the rows above it give")
	}
	open := slices.IndexFunc(dates, func(d writtenDate) bool { return d.order == "" })
	switch {
	case open < 0:
		return fit[0], nil
	case slices.Contains(fit, style.usual):
	case len(fit) == 1 || dates[open].digits[1] == 0: // 26-Feb-10 starts with the day
		style.usual = fit[0]
	default:
		return "", ask("date_format", `"`+strings.Join(fit, `" or "`)+`"`, "%s: %q and the other dates fit more than one order of day, month and year",
			t.sheet.at(int(t.lines[open])), shortened(t.texts[open]))
	}
	return style.usual, nil
}

// instants turns dates into seconds since 1970. Offsets from UTC count unless every time is a local midnight.
func (style *dateStyle) instants(dates []writtenDate, order string) []float64 {
	style.dates = true
	var short []int
	withinDay := false
	for k := range dates {
		if year, _, _, isShort, _ := dates[k].arranged(order); isShort {
			short = append(short, year)
		}
		withinDay = withinDay || dates[k].clock != 0
	}
	if short != nil && style.firstYear == 0 {
		style.firstYear = firstYear(short, style.century)
	}
	times := make([]float64, len(dates))
	for k, d := range dates {
		year, month, date, isShort, _ := d.arranged(order)
		if isShort {
			year = style.firstYear + (year+100-style.firstYear%100)%100
		}
		times[k] = float64(time.Date(year, time.Month(month), date, 0, 0, 0, 0, time.UTC).Unix()) + d.clock
		if withinDay {
			times[k] -= float64(d.offset)
		}
	}
	return times
}

// firstYear puts two-digit years in one unbroken range, which starts after the widest gap
// between them. It starts in the given century, or else ends between 1950 and 2049.
func firstYear(years []int, century int) int {
	slices.Sort(years)
	first, widest := years[0], years[0]+100-years[len(years)-1]
	for k := 1; k < len(years); k++ {
		if gap := years[k] - years[k-1]; gap > widest {
			first, widest = years[k], gap
		}
	}
	if century > 0 {
		return century + first
	}
	if first+100-widest < 50 {
		return 2000 + first
	}
	if first+100-widest < 150 {
		return 1900 + first
	}
	return 1800 + first
}

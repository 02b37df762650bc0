package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// dateStyle is what is known of how a data set writes its dates.
type dateStyle struct {
	order     string // from date_format, or "" to work it out
	usual     string // the order to take if several fit
	firstYear int    // two-digit years fall in the hundred years from here; 0 to work it out
	century   int
	numbers   bool // times are known to be plain numbers
	dates     bool // times are known to be dates
	ordinal   bool // date_format has %j, the day of the year

	// These are found from the observations' times. Times that refer to the data, as those of points do, follow them.
	settled   bool
	withinDay bool // not every time is a local midnight, so offsets from UTC count
	zoned     bool // some time has an offset written, if only as Z
	shifted   bool // some offset is not zero
	dashTimes bool // the 05:00 of 2020-01-01-05:00 is a time of day
}

var goLayout = strings.NewReplacer("2006", "y", "06", "y", "jan", "m", "%b", "m", "01", "m", "02", "d", "%e", "d", "%j", "md", "%f", "ymd", "1", "m", "2", "d")

func newDateStyle(source Source) (dateStyle, error) {
	style := dateStyle{century: source.Century / 100 * 100, dates: source.DateFormat != "", ordinal: strings.Contains(source.DateFormat, "%j")}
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
	if isOrdinal, err := t.isOrdinal(style); err != nil {
		return nil, err
	} else if isOrdinal {
		return t.readDays(style)
	}
	if !style.dates {
		times, bad := t.readNumbers()
		if bad < 0 && (style.numbers || !t.packedDates()) {
			if orders := t.packedOrders(times); orders != nil && !style.numbers {
				return nil, ask("date_format", `"`+strings.Join(orders, `" or "`)+`"`,
					"%s: %q and the other times look like dates with no separators", t.file.at(int(t.lines[0])), t.texts[0])
			}
			style.numbers = true
			return times, nil
		}
		if bad >= 0 && (style.numbers || bad > 0 && !looksLikeDate(t.texts[bad])) {
			return nil, t.errorAt(bad, "is not a number, as the other times are")
		}
	}
	dates, parser := make([]writtenDate, len(t.texts)), dateParser{order: style.order}
	for k, text := range t.texts {
		var ok bool
		if dates[k], ok = parser.parse(text); !ok {
			return nil, t.errorAt(k, "is not a time, such as 2010-02-26, 26-Feb-2010 or 2010-02-26 18:00; data.time names the column")
		}
		if t.byParts {
			dates[k].order = "ymd"
		}
	}
	if !t.file.version1 {
		style.readDateOffsets(dates)
	}
	order, err := t.chooseOrder(dates, style)
	if err != nil {
		return nil, err
	}
	if style.settled && style.withinDay && !t.anyZone {
		for k, d := range dates {
			if style.shifted && !d.zoned {
				return nil, t.errorAt(k, "needs an offset from UTC, as the data's times have")
			} else if !style.zoned && d.offset != 0 {
				return nil, t.errorAt(k, "has an offset from UTC, and the data's times have none")
			}
		}
	}
	return style.instants(dates, order), nil
}

func (t *timeColumn) errorAt(k int, problem string) error {
	return t.file.errorAt(int(t.lines[k]), "%q %s", shortened(t.texts[k]), problem)
}

// readNumbers reads the texts as plain numbers, or says which is the first that is none.
func (t *timeColumn) readNumbers() (times []float64, bad int) {
	for k, text := range t.texts {
		x, ok := t.file.numbers.parse(text, int(t.lines[k]))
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

// packedOrders lists the orders in which every number is a date, as 260210 and 26022010 are.
// Evenly spaced numbers have the same lags either way, and stay numbers.
func (t *timeColumn) packedOrders(numbers []float64) (orders []string) {
	sorted, even := slices.Compact(slices.Sorted(slices.Values(numbers))), true
	for k := 2; k < len(sorted); k++ {
		even = even && sorted[k]-sorted[k-1] == sorted[1]-sorted[0]
	}
	for _, order := range dateOrders {
		parser := dateParser{order: order}
		if !even && !slices.ContainsFunc(t.texts, func(text string) bool {
			d, ok := parser.parse(text)
			year, _, _, short, valid := d.arranged(order)
			return !isDigits(text) || len(text) > 8 || !ok || !valid || !short && (year < 1700 || year > 2200)
		}) {
			orders = append(orders, order)
		}
	}
	return orders
}

var ordinalDate = regexp.MustCompile(`^(1[789]\d\d|2[01]\d\d)-?(00[1-9]|0[1-9]\d|[12]\d\d|3[0-5]\d|36[0-6])$`)

// isOrdinal reports whether every time is a year and a day of the year, as 2020001 and 2020-001 are.
func (t *timeColumn) isOrdinal(style *dateStyle) (bool, error) {
	if t.file.version1 || style.numbers || style.order != "" && !style.ordinal ||
		slices.ContainsFunc(t.texts, func(text string) bool { return !ordinalDate.MatchString(text) }) {
		return false, nil
	}
	if numbers, bad := t.readNumbers(); bad < 0 && !style.dates {
		if orders := t.packedOrders(numbers); orders != nil {
			return false, ask("date_format", `"%Y%j" or "`+strings.Join(orders, `" or "`)+`"`,
				"%s: %q and the other times could be a year and its day, or a date with no separators", t.file.at(int(t.lines[0])), t.texts[0])
		}
	}
	return true, nil
}

// readDateOffsets reads the end of 2020-01-01-05:00 as XML means it: the date's offset from UTC. After a minus it is
// a time of day instead, if a date comes with two of them or they differ by more than summer time does.
func (style *dateStyle) readDateOffsets(dates []writtenDate) {
	const largestOffset, summerTime = 12 * 3600, 3600
	low, high, clockOn := math.Inf(1), math.Inf(-1), map[[3]int32]float64{}
	for _, d := range dates {
		if d.sign == '-' && !style.settled {
			other, seen := clockOn[d.part]
			low, high, clockOn[d.part] = min(low, d.clock), max(high, d.clock), d.clock
			style.dashTimes = style.dashTimes || seen && other != d.clock || high-low > summerTime || high > largestOffset
		}
	}
	for k := range dates {
		switch d := &dates[k]; {
		case d.sign == '+':
			d.clock, d.offset, d.zoned = 0, int32(d.clock), true
		case d.sign == '-' && !style.dashTimes:
			d.clock, d.offset, d.zoned = 0, -int32(d.clock), true
		}
	}
}

func (t *timeColumn) readDays(style *dateStyle) ([]float64, error) {
	dates := make([]writtenDate, len(t.texts))
	for k, text := range t.texts {
		words := dateWords(nil, text)
		if m := ordinalDate.FindStringSubmatch(text); m != nil {
			words = []string{m[1], m[2], "1"}
		}
		if len(words) != 3 || !dates[k].setParts([]string{words[0], "1", "1"}) {
			return nil, t.errorAt(k, "is not a year and a day of the year")
		}
		n, err := strconv.Atoi(words[1])
		if err != nil || n < 1 || n > 366 || n == 366 && !isLeap(int(dates[k].part[0])) {
			return nil, t.file.errorAt(int(t.lines[k]), "%s has no day %s", words[0], words[1])
		}
		dates[k].order, dates[k].clock = "ymd", float64((n-1)*Day)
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
		furthest = max(furthest, bad)
		if bad < 0 {
			fit = append(fit, order)
		}
	}
	if len(fit) == 0 {
		return "", t.errorAt(furthest, "is no date, in any order of day, month and year that fits data.date_format and the other rows")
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
			t.file.at(int(t.lines[open])), shortened(t.texts[open]))
	}
	return style.usual, nil
}

// instants turns dates into seconds since 1970. Offsets from UTC count unless every time of the data is a local midnight.
func (style *dateStyle) instants(dates []writtenDate, order string) []float64 {
	style.dates = true
	var short []int
	for k := range dates {
		if year, _, _, isShort, _ := dates[k].arranged(order); isShort {
			short = append(short, year)
		}
		if d := &dates[k]; !style.settled {
			style.withinDay, style.zoned, style.shifted = style.withinDay || d.clock != 0, style.zoned || d.zoned, style.shifted || d.offset != 0
		}
	}
	style.settled = true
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
		if style.withinDay {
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

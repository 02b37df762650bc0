package table

import (
	"strconv"
	"strings"
	"time"
)

// writtenDate is a date as it stands in a file, before the order of its parts is known.
type writtenDate struct {
	part   [3]int32
	digits [3]int8 // of each part; 0 for the name of a month
	order  string  // ymd, dmy or mdy when the writing leaves no doubt
	clock  float64 // seconds since midnight
	offset int32   // seconds ahead of UTC
	sign   byte    // the + or - between the date and a bare hh:mm, which may then be an offset
	zoned  bool    // the offset is written, if only as Z
}

var dateOrders = []string{"dmy", "mdy", "ymd"}

func looksLikeDate(cell string) bool {
	_, isNumber := plainNumber(cell)
	_, ok := new(dateParser).parse(cell)
	return ok && !isNumber
}

// dateParser reads dates. It remembers times of day, which repeat.
type dateParser struct {
	order  string // of the parts of 8 digits in a row
	clocks map[string]writtenDate
}

func (p *dateParser) parse(text string) (d writtenDate, ok bool) {
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		start := colon
		for start > 0 && start > colon-2 && isDigit(text[start-1]) {
			start--
		}
		if d, ok = p.clocks[text[start:]]; !ok {
			if d, ok = parseClock(text[start:]); !ok {
				return d, false
			}
			if p.clocks == nil {
				p.clocks = map[string]writtenDate{}
			}
			p.clocks[text[start:]] = d
		}
		if start > 0 && len(text)-start == len("hh:mm") && (text[start-1] == '+' || text[start-1] == '-') && start > 1 && isDigit(text[start-2]) {
			d.sign = text[start-1]
		}
		text = text[:start]
	}
	var room [8]string
	words := dateWords(room[:0], text)
	if len(words) == 1 && p.order != "" && (len(words[0]) == 5 || len(words[0]) == 7) && isDigits(words[0]) {
		words[0] = "0" + words[0] // a spreadsheet drops the leading zero
	}
	if len(words) > 0 && isDigits(words[0]) && len(words[0]) >= 6 {
		words = p.unpack(words)
	}
	if len(words) == 2 { // a month of a year
		if len(words[0]) == 4 && isDigits(words[0]) {
			words = append(words, "1")
		} else if len(words[1]) == 4 || !isDigits(words[0]) {
			d.order, words = "mdy", append(words[:1], "1", words[1])
		}
	}
	if len(words) == 4 && d.clock == 0 && isDigits(words[3]) && len(words[3]) <= 6 { // hh, hhmm or hhmmss
		figures := (strings.Repeat("0", len(words[3])%2) + words[3] + "0000")[:6]
		clock, ok := parseClock(figures[:2] + ":" + figures[2:4] + ":" + figures[4:])
		if !ok {
			return d, false
		}
		d.clock, words = clock.clock, words[:3]
	}
	return d, len(words) == 3 && d.setParts(words)
}

// unpack splits figures that are run together, as in 20100226 or 2010022618.
func (p *dateParser) unpack(words []string) []string {
	run := words[0]
	parts := []string{run[:4], run[4:6]}
	switch {
	case len(run) == 6 && p.order != "":
		parts = []string{run[:2], run[2:4], run[4:]}
	case len(run) >= 8 && (p.order == "dmy" || p.order == "mdy"):
		parts = []string{run[:2], run[2:4], run[4:8]}
	case len(run) >= 8:
		parts = append(parts, run[6:8])
	}
	if len(run)%2 != 0 {
		return nil
	}
	if len(run) > 8 {
		parts = append(parts, run[8:])
	}
	return append(parts, words[1:]...)
}

func (d *writtenDate) setParts(words []string) bool {
	for k, word := range words {
		if !isDigit(word[0]) {
			if d.part[k] = monthNumber(word); d.part[k] == 0 {
				return false
			}
			d.order = []string{"mdy", "", "?"}[k]
			continue
		}
		n, err := strconv.Atoi(word)
		if err != nil || len(word) > 4 {
			return false
		}
		d.part[k], d.digits[k] = int32(n), int8(len(word))
	}
	if d.digits[0] > 2 {
		d.order = "ymd"
	} else if d.digits[1] == 0 && d.digits[2] > 2 {
		d.order = "dmy"
	}
	return d.order != "?"
}

// dateWords appends a date's runs of digits and of letters, without weekdays and words such as "of".
func dateWords(words []string, text string) []string {
	isLetter := func(c byte) bool { return c|0x20-'a' < 26 || c >= 0x80 }
	for start, end := 0, 0; start < len(text) && len(words) < 8; start = max(end, start+1) {
		digits := isDigit(text[start])
		for end = start; end < len(text) && (digits && isDigit(text[end]) || !digits && isLetter(text[end])); {
			end++
		}
		if word := text[start:end]; word != "" && (digits || !isFiller(strings.ToLower(word))) {
			words = append(words, word)
		}
	}
	return words
}

func isFiller(word string) bool {
	switch word {
	case "t", "z", "utc", "st", "nd", "rd", "th", "of", "at":
		return true
	}
	for weekday := range time.Weekday(7) {
		if abbreviates(word, weekday.String()) {
			return true
		}
	}
	return false
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

func monthNumber(word string) int32 {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int32(month)
		}
	}
	return 0
}

var tidyClock = strings.NewReplacer(" ", "", "\u202f", "", "UTC", "", "GMT", "", "A.M.", "AM", "P.M.", "PM")

func parseClock(text string) (writtenDate, bool) {
	text = strings.ToUpper(text)
	named := strings.Contains(text, "UTC") || strings.Contains(text, "GMT")
	text, extra := tidyClock.Replace(text), 0.0
	if rest, ok := strings.CutPrefix(text, "24:00"); ok {
		text, extra = "00:00"+rest, Day
	}
	for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
		for _, layout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
			if t, err := time.ParseInLocation(layout+zone, text, time.UTC); err == nil {
				_, offset := t.Zone()
				whole := 3600*t.Hour() + 60*t.Minute() + t.Second()
				return writtenDate{clock: extra + float64(whole) + float64(t.Nanosecond())/1e9, offset: int32(offset), zoned: named || zone != ""}, true
			}
		}
	}
	return writtenDate{}, false
}

// arranged returns the parts as year, month and day, under an order unless the date has its own.
func (d *writtenDate) arranged(order string) (year, month, date int, shortYear, ok bool) {
	if d.order != "" {
		order = d.order
	}
	y, m, dd := strings.IndexByte(order, 'y'), strings.IndexByte(order, 'm'), strings.IndexByte(order, 'd')
	year, month, date, shortYear = int(d.part[y]), int(d.part[m]), int(d.part[dd]), d.digits[y] <= 2
	ok = d.digits[y] > 0 && d.digits[dd] > 0 && d.digits[dd] <= 2 && d.digits[m] <= 2 && month >= 1 && month <= 12 && date >= 1
	if ok && date > 28 {
		ok = date <= time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day()
	}
	return year, month, date, shortYear, ok
}

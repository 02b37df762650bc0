package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func isDigit(c byte) bool { return c-'0' <= 9 }

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// startsNumber reports whether a cell starts as a number or a date in figures does.
func startsNumber(cell string) bool {
	cell = strings.TrimLeft(cell, "+-−.")
	return cell != "" && isDigit(cell[0])
}

// numberReader reads the numbers of one file. A point or a comma is taken as the decimal
// mark unless it plainly groups thousands; resolveDecimal checks the ambiguous ones, such as 1,234, at the end.
type numberReader struct {
	decimal      byte // 0 until it is set or settled
	fallback     byte // the mark to take if the numbers leave it in doubt
	workbook     bool // a point is then a decimal mark, whatever cells of text show
	missingText  []string
	missingValue []float64

	sure     [2]bool // some number has a decimal point; a decimal comma
	doubtful [2]struct {
		cell string
		line int
	}
	hundreds bool // some number is three digits alone, as among grouped thousands
}

const marks = ".,"

var decimalMarks = map[string]byte{"point": '.', "comma": ','}

func newNumberReader(source Source) numberReader {
	r := numberReader{decimal: decimalMarks[source.Decimal], missingText: source.Missing}
	r.missingValue = numbersAmong(source.Missing)
	return r
}

func numbersAmong(words []string) (values []float64) {
	for _, word := range words {
		if x, ok := plainNumber(word); ok {
			values = append(values, x)
		}
	}
	return values
}

// plainNumber reads a number on its own, with either decimal mark.
func plainNumber(text string) (float64, bool) { return new(numberReader).parse(text, 0) }

// read returns a cell's number, or NaN for a gap.
func (r *numberReader) read(cell string, line int) (float64, bool) {
	x, ok := r.parse(cell, line)
	if ok && slices.Contains(r.missingValue, x) || !ok && r.isGap(cell) {
		return math.NaN(), true
	}
	return x, ok
}

func (r *numberReader) isGap(cell string) bool {
	return isGap(cell) || slices.ContainsFunc(r.missingText, func(word string) bool { return strings.EqualFold(word, cell) })
}

// exactDigits is how many digits a float64 holds exactly. One division by a power of ten then rounds a number correctly.
const exactDigits = 15

// parse reads a number, and notes what its mark shows about the file's decimal mark.
func (r *numberReader) parse(cell string, line int) (float64, bool) {
	body, negative := strings.CutPrefix(cell, "-")
	mark, digits := -1, int64(0)
	for i := range len(body) {
		switch c := body[i]; {
		case isDigit(c):
			digits = 10*digits + int64(c-'0')
		case mark < 0 && (c == '.' || c == ',') && (r.decimal == 0 || c == r.decimal):
			mark = i
		default:
			return r.parseAny(cell)
		}
	}
	count, decimals, kind := len(body), 0, 0
	if mark >= 0 {
		count, decimals = count-1, count-1-mark
		if body[mark] == ',' {
			kind = 1
		}
	}
	x := float64(digits) / math.Pow10(decimals)
	if count == 0 || count > exactDigits {
		var err error
		if x, err = strconv.ParseFloat(strings.Replace(body, ",", ".", 1), 64); err != nil {
			return 0, false
		}
	}
	if negative {
		x = -x
	}
	switch {
	case mark < 0:
		r.hundreds = r.hundreds || len(body) == 3 && !negative
	case decimals != 3 || mark == 0 || mark > 3 || body[0] == '0':
		r.sure[kind] = true
	case r.doubtful[kind].cell == "":
		r.doubtful[kind].cell, r.doubtful[kind].line = cell, line
	}
	return x + 0, true // adding zero turns -0 into 0
}

var (
	respell = strings.NewReplacer("−", "-", "D", "e", "d", "e", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
	// grouped matches thousands, in a number whose decimal mark is a point; a comma.
	grouped = [2]*regexp.Regexp{
		regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$`),
		regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. ]\d{3})+(,\d*)?$`),
	}
)

// parseAny takes exponents, other minus signs and grouped thousands.
func (r *numberReader) parseAny(cell string) (float64, bool) {
	if !startsNumber(cell) && !strings.HasPrefix(cell, ",") || strings.ContainsAny(cell, "xX_") {
		return 0, false
	}
	for attempt := range 2 {
		for kind := range len(marks) {
			if r.decimal != 0 && r.decimal != marks[kind] {
				continue
			}
			text, other := cell, marks[1-kind:2-kind]
			if attempt == 1 {
				text = respell.Replace(cell)
				// A lone mark, as in 1,234, groups thousands only if the other is known to be the decimal one.
				plainlyGrouped := r.decimal != 0 || strings.ContainsAny(text, " "+marks[kind:kind+1]) || strings.Count(text, other) > 1
				if plainlyGrouped && grouped[kind].MatchString(text) {
					text = strings.ReplaceAll(strings.ReplaceAll(text, " ", ""), other, "")
				}
			}
			if strings.Contains(text, other) {
				continue
			}
			if x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil {
				r.sure[kind] = r.sure[kind] || strings.ContainsAny(cell, marks)
				return x + 0, true
			}
		}
	}
	return 0, false
}

// resolveDecimal decides what the ambiguous marks were. If they group thousands, the file must be read again.
func (r *numberReader) resolveDecimal(f *file) (again bool, err error) {
	if r.decimal != 0 {
		return false, nil
	}
	for kind, doubt := range r.doubtful {
		own, other := r.sure[kind], r.sure[1-kind]
		usual := f.parts[0].body.separator == ';' || kind == 0
		switch {
		case doubt.cell == "", own && !other:
		case other && !own && (kind == 1 || !r.workbook):
			r.decimal = marks[1-kind]
			return true, nil
		case other || !usual || r.doubtful[1-kind].cell != "" || r.hundreds && f.parts[0].body.separator != ',':
			if r.decimal = r.fallback; r.decimal != 0 {
				return true, nil
			}
			return false, ask("decimal", `"point" or "comma"`, "%s: the mark in %q could be a decimal mark or group thousands", f.at(doubt.line), doubt.cell)
		}
	}
	return false, nil
}

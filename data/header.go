package data

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The top of a file, from which its separator and header are found.
const (
	sampleRows  = 300
	sampleBytes = 4 << 20
)

// separators are tried in this order. The last is none: a file of one column.
var separators = []byte{'\t', ';', '|', ',', ' ', '\n'}

// sampledRow is a row with the scanner that stands before it.
type sampledRow struct {
	cells  []string
	quoted bool
	before scanner
}

func sample(text string, separator byte) []sampledRow {
	var rows []sampledRow
	scan := scanner{text: text, separator: separator}
	for before := scan; len(rows) < sampleRows && (scan.at < sampleBytes || len(rows) < 3) && scan.next(); before = scan {
		rows = append(rows, sampledRow{scan.cells, scan.quoted, before})
		scan.cells = nil
	}
	return rows
}

// framing is one way to see a file as a header and a body.
type framing struct {
	header []string
	body   []sampledRow
	merit  []int // compared in order
}

// frame chooses the separator and header that fit the top of the file best.
func (s *sheet) frame(text string, columns, expected []string) error {
	known := knownNames(expected)
	var best framing
	width := 0 // of the last row, by the first separator that splits it
	for _, separator := range separators {
		rows := sample(text, separator)
		f := frameByColumns(rows, columns)
		if columns == nil {
			f = frameByHeader(rows, known, separator)
		}
		if f.header != nil && slices.Compare(f.merit, best.merit) > 0 {
			best = f
		}
		if len(rows) > 1 && width < 2 {
			width = len(rows[len(rows)/2].cells)
		}
	}
	switch {
	case best.header == nil && width < 2 || best.header != nil && len(best.body) == 0:
		return fmt.Errorf("%s holds no table: a header and rows, separated by commas, semicolons, tabs or spaces", s.name)
	case best.header == nil && columns != nil:
		return fmt.Errorf("data.columns has %s, and the rows of %s have %d cells", counted(len(columns), "name"), s.name, width)
	case best.header == nil:
		return ask("columns", fmt.Sprintf(`["year", "month", "day", ...], with a name for each of its %d columns`, width), "%s has no header", s.name)
	}
	s.header, s.body = best.header, best.body[0].before
	if len(best.body) > 1 && isUnits(best.body[0].cells, best.body[1].cells) {
		s.body = best.body[1].before
		s.skipped = append(s.skipped, "the row of units below the header")
	}
	return nil
}

// withoutColumnsKey rewords the error for a missing header, for a file to which data.columns does not apply.
func withoutColumnsKey(err error, example []string) error {
	if doubt, ok := errors.AsType[*SettingError](err); ok && doubt.Key == "columns" {
		return fmt.Errorf("%s, such as %s", doubt.Problem, strings.Join(example, ","))
	}
	return err
}

func frameByColumns(rows []sampledRow, columns []string) framing {
	first := slices.IndexFunc(rows, func(row sampledRow) bool {
		return fits(row.cells, columns) && slices.ContainsFunc(row.cells, startsNumber) && !strings.HasPrefix(row.cells[0], "#")
	})
	if first < 0 {
		return framing{}
	}
	// Rows of numbers above the first that fits are data too, and must be refused, not taken for a title.
	for first > 0 && startsNumber(rows[first-1].cells[0]) {
		first--
	}
	return framing{columns, rows[first:], []int{fitting(rows, columns)}}
}

func frameByHeader(rows []sampledRow, known map[string]bool, separator byte) (best framing) {
	aboveData := true
	for k, row := range rows {
		header, body := withoutCommentMark(row.cells, separator), rows[k+1:]
		hits, numbers, names := 0, 0, 0
		for _, cell := range header {
			switch {
			case startsNumber(cell):
				numbers++
			case known[bareKey(cell)]:
				hits++
			case cell != "":
				names++
			}
		}
		if len(header) == 0 || len(header) < 2 && separator != '\n' {
			continue
		}
		// With no known name, a header is words above numbers, or stations' numbers after a corner.
		wasAbove, corner := aboveData, !startsNumber(header[0]) && len(body) > 0 && looksLikeDate(body[0].cells[0])
		aboveData = aboveData && (numbers == 0 || fitting(body, header)*2 <= len(body))
		if hits == 0 && (!wasAbove || separator == '\n' || numbers > 0 && !corner) {
			continue
		}
		if hasRowNames(header, body, separator) {
			header = append([]string{""}, header...)
		}
		fit := 0
		if fitting(body, header)*2 > len(body) && separator != '\n' {
			fit = 1
		}
		merit := []int{min(hits, 1), fit, hits, hits + names + numbers, -numbers}
		if (hits > 0 || fit > 0) && slices.Compare(merit, best.merit) > 0 {
			best = framing{header, body, merit}
		}
	}
	return best
}

func fits(cells, header []string) bool {
	return len(cells) >= filled(header) && filled(cells) <= len(header)
}

func fitting(rows []sampledRow, header []string) (n int) {
	for _, row := range rows {
		if fits(row.cells, header) {
			n++
		}
	}
	return n
}

// withoutCommentMark undoes the # that NumPy puts before a header.
func withoutCommentMark(cells []string, separator byte) []string {
	first, marked := strings.CutPrefix(cells[0], "#")
	switch {
	case !marked:
		return cells
	case first == "" && separator == ' ':
		return cells[1:]
	}
	return append([]string{strings.TrimSpace(first)}, cells[1:]...)
}

// hasRowNames recognises R's write.table, whose rows start with a number that has no name in the header.
func hasRowNames(header []string, body []sampledRow, separator byte) bool {
	if len(body) == 0 || filled(body[0].cells) != len(header)+1 {
		return false
	}
	first := body[0].cells[0]
	return body[0].quoted && isDigits(first) || first == "1" && separator != ','
}

// isUnits recognises a row of words or dashes, between the header and rows with numbers.
func isUnits(cells, below []string) bool {
	words := 0
	for c, cell := range cells {
		if startsNumber(cell) || looksLikeDate(cell) {
			return false
		}
		if !isGap(cell) && c < len(below) && startsNumber(below[c]) {
			words++
		}
	}
	return words > 0 || strings.Trim(strings.Join(cells, ""), "-") == ""
}

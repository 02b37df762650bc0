package table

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

// separators are tried in this order.
var separators = []byte{'\t', ';', '|', ',', spaces, noSeparator}

// sampledRow is one of the first rows of a file.
type sampledRow struct {
	cells []string
	start cursor
}

func sample(text string, separator byte) []sampledRow {
	if separator == spaces {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	var rows []sampledRow
	r := cursor{text, 1, separator}.reader()
	for len(rows) < sampleRows && r.next() && (len(text)-len(r.row.text) < sampleBytes || len(rows) < 3) {
		rows = append(rows, sampledRow{slices.Clone(r.cells), r.row})
	}
	return rows
}

// headerChoice is one way to divide a file into a header and a body.
type headerChoice struct {
	header []string
	body   []sampledRow
	score  []int // compared in order; the highest wins
}

// findHeader chooses the separator and header that fit the top of the file best.
func (f *file) findHeader(text string, columns, expected []string) error {
	known := knownNames(expected)
	var best headerChoice
	width := 0 // of the last row, by the first separator that splits it
	for _, separator := range separators {
		rows := sample(text, separator)
		choice := headerFromColumns(rows, columns)
		if columns == nil {
			choice = headerFromRows(rows, known, separator)
		}
		if choice.header != nil && slices.Compare(choice.score, best.score) > 0 {
			best = choice
		}
		if len(rows) > 1 && width < 2 {
			width = len(rows[len(rows)/2].cells)
		}
	}
	switch {
	case best.header == nil && width < 2 || best.header != nil && len(best.body) == 0:
		return fmt.Errorf("%s holds no table: a header and rows, separated by commas, semicolons, tabs or spaces", f.name)
	case best.header == nil && columns != nil:
		return fmt.Errorf("data.columns has %s, and the rows of %s have %d cells", Counted(len(columns), "name"), f.name, width)
	case best.header == nil:
		return ask("columns", fmt.Sprintf(`["year", "month", "day", ...], with a name for each of its %d columns`, width), "%s has no header", f.name)
	}
	f.header, f.body = best.header, best.body[0].start
	if len(best.body) > 1 && isUnits(best.body[0].cells, best.body[1].cells) {
		f.body = best.body[1].start
		f.skipped = append(f.skipped, "the row of units below the header")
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

func headerFromColumns(rows []sampledRow, columns []string) headerChoice {
	first := slices.IndexFunc(rows, func(row sampledRow) bool {
		return fits(row.cells, columns) && slices.ContainsFunc(row.cells, startsNumber) && !strings.HasPrefix(row.cells[0], "#")
	})
	if first < 0 {
		return headerChoice{}
	}
	// Rows of numbers above the first that fits are data too, and must be refused, not taken for a title.
	for first > 0 && startsNumber(rows[first-1].cells[0]) {
		first--
	}
	return headerChoice{columns, rows[first:], []int{fitting(rows, columns)}}
}

func headerFromRows(rows []sampledRow, known map[string]bool, separator byte) (best headerChoice) {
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
		if len(header) == 0 || len(header) < 2 && separator != noSeparator {
			continue
		}
		// With no known name, a header is words above numbers, or stations' numbers after a corner.
		wasAbove, corner := aboveData, !startsNumber(header[0]) && len(body) > 0 && looksLikeDate(body[0].cells[0])
		aboveData = aboveData && (numbers == 0 || fitting(body, header)*2 <= len(body))
		if hits == 0 && (!wasAbove || separator == noSeparator || numbers > 0 && !corner) {
			continue
		}
		if hasRowNames(header, body, separator) {
			header = append([]string{""}, header...)
		}
		fit := 0
		if fitting(body, header)*2 > len(body) && separator != noSeparator {
			fit = 1
		}
		score := []int{min(hits, 1), fit, hits, hits + names + numbers, -numbers}
		if (hits > 0 || fit > 0) && slices.Compare(score, best.score) > 0 {
			best = headerChoice{header, body, score}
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
	case first == "" && separator == spaces:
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
	return strings.HasPrefix(body[0].start.text, `"`) && isDigits(first) || first == "1" && separator != ','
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

package table

import (
	"fmt"
	"regexp"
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

func (r sampledRow) isComment() bool {
	rest, marked := strings.CutPrefix(r.cells[0], "#")
	return marked && !isDigits(rest) && !isGap(r.cells[0])
}

// sample returns the first rows of a text. Of a long preamble of comments it keeps only the end.
func sample(text string, separator byte) []sampledRow {
	if separator == spaces {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	var rows []sampledRow
	r := cursor{text, 1, separator}.reader()
	for len(rows) < sampleRows && r.next() && (len(text)-len(r.row.text) < sampleBytes || len(rows) < 3) {
		rows = append(rows, sampledRow{slices.Clone(r.cells), r.row})
		if len(rows) == sampleRows/2 && !slices.ContainsFunc(rows, func(row sampledRow) bool { return !row.isComment() }) && strings.HasPrefix(r.row.text, "# ") {
			rows = rows[sampleRows/4:]
		}
	}
	return rows
}

// headerChoice is one way to divide a file into a header and a body.
type headerChoice struct {
	header []string
	body   []sampledRow
	score  []int // compared in order; the highest wins
}

// headerFinder chooses the separator and header that fit the top of a file best.
type headerFinder struct {
	known    map[string]bool // names that a header is likely to have
	columns  []string        // stand in for the header, if there are any
	version1 bool
}

// find returns a text's header, the place of its first row of data, and a phrase for any row between them.
func (h headerFinder) find(text, name string) (header []string, body cursor, skipped string, err error) {
	var best headerChoice
	width := 0 // of a typical row, by the first separator that splits it
	for _, separator := range separators {
		rows := sample(text, separator)
		choice := headerFromColumns(rows, h.columns)
		if len(h.columns) == 0 {
			choice = h.fromRows(rows, separator)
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
		err = fmt.Errorf("%s holds no table: a header and rows, separated by commas, semicolons, tabs or spaces", name)
	case best.header == nil && len(h.columns) > 0:
		err = fmt.Errorf("data.columns has %s, and the rows of %s have %d cells", Counted(len(h.columns), "name"), name, width)
	case best.header == nil:
		err = ask("columns", fmt.Sprintf(`["year", "month", "day", ...], with a name for each of its %d columns`, width), "%s has no header", name)
	case len(best.body) > 2 && isUnits(best.body[0].cells, best.body[2].cells) && isUnits(best.body[1].cells, best.body[2].cells):
		body, skipped = best.body[2].start, "the two rows of units below the header"
	case len(best.body) > 1 && isUnits(best.body[0].cells, best.body[1].cells):
		body, skipped = best.body[1].start, "the row of units below the header"
	default:
		body = best.body[0].start
	}
	return best.header, body, skipped, err
}

func headerFromColumns(rows []sampledRow, columns []string) headerChoice {
	first := slices.IndexFunc(rows, func(row sampledRow) bool {
		return fits(row.cells, columns) && slices.ContainsFunc(row.cells, isFigure) && !strings.HasPrefix(row.cells[0], "#")
	})
	if first < 0 {
		return headerChoice{}
	}
	// Rows of numbers above the first that fits are data too, and must be refused, not taken for a title.
	for first > 0 && isFigure(rows[first-1].cells[0]) {
		first--
	}
	return headerChoice{columns, rows[first:], []int{fitting(rows, columns)}}
}

// fromRows scores each row as the header, and returns the best.
func (h headerFinder) fromRows(rows []sampledRow, separator byte) (best headerChoice) {
	aboveData := true
	for k, row := range rows {
		header, body := withoutCommentMark(row.cells, separator), rows[k+1:]
		if len(header) == 0 || len(header) < 2 && separator != noSeparator {
			continue
		}
		known, figures, others := h.countCells(header)
		if known == 0 && !aboveData {
			continue
		}
		// With no known name, a header is words above the data, or stations' numbers beside the corner above the dates.
		wasAbove, corner := aboveData, !isFigure(header[0]) && len(body) > 0 && looksLikeDate(body[0].cells[0])
		isTitle := !h.version1 && (strings.HasSuffix(header[0], ":") || row.isComment() || !isFigure(header[0]) && !spans(header, body))
		aboveData = aboveData && (figures == 0 || isTitle || fitting(body, header)*2 <= len(body))
		if known == 0 && (separator == noSeparator || figures > 0 && !corner) {
			continue
		}
		if hasRowNames(header, body, separator) {
			header = append([]string{""}, header...)
		}
		fit := fitting(body, header)*2 > len(body) && separator != noSeparator
		heads := !h.version1 && separator != noSeparator && (wasAbove || figures == 0) && headsTable(header, row, body, known)
		score := []int{count(heads), count(heads && separator != spaces), min(known, 1), count(fit), known, known + others + figures, -figures}
		if (known > 0 || fit) && slices.Compare(score, best.score) > 0 || heads && followsMetadata(best, header, body) {
			best = headerChoice{header, body, score}
		}
	}
	return best
}

func count(truth bool) int {
	if truth {
		return 1
	}
	return 0
}

func (h headerFinder) countCells(cells []string) (known, figures, others int) {
	for _, cell := range cells {
		switch {
		case isFigure(cell):
			figures++
		case h.known[bareKey(cell)]:
			known++
		case cell != "":
			others++
		}
	}
	return known, figures, others
}

// notFigure matches names and units that start with a digit: 2m_temperature, 1/s, and the 15s of a USGS file.
var notFigure = regexp.MustCompile(`_|^1/\pL|^\d+[sdn]$`)

// isFigure reports whether a cell is written as a number, a date or an angle is.
func isFigure(cell string) bool {
	plain := strings.Trim(cell, "0123456789+-.,:") == ""
	return startsNumber(cell) && (plain || !notFigure.MatchString(cell) || looksLikeDate(cell))
}

var proseWords = strings.Fields("the of and for from at by in with")

// headsTable reports whether a row stands directly above rows of its own width, and is no title or comment.
// That counts for more than its names do, since titles speak of stations and dates too.
func headsTable(header []string, row sampledRow, body []sampledRow, known int) bool {
	next := slices.IndexFunc(body, func(row sampledRow) bool { return !row.isComment() })
	if next < 0 || !fits(body[next].cells, header) || !spans(header, body) || strings.HasSuffix(header[0], ":") {
		return false
	}
	bySpaces := row.start.separator == spaces
	if bySpaces && slices.ContainsFunc(header, func(word string) bool { return slices.Contains(proseWords, word) }) {
		return false
	}
	// A commented header has no plain one below it, though it may have a row of units.
	return !row.isComment() || slices.ContainsFunc(body[next].cells, isFigure) || known > 1 && !bySpaces
}

// spans reports whether a header names every cell of most of the rows.
func spans(header []string, rows []sampledRow) bool {
	width, balance := filled(header), 0
	for _, row := range rows {
		if !row.isComment() {
			balance += 2*count(len(row.cells) >= width && filled(row.cells) <= width) - 1
		}
	}
	return balance > 0
}

// followsMetadata reports whether the choice so far is a small table about the file, such as
// a header and one row that give a station's position, and this header starts the real table.
func followsMetadata(choice headerChoice, header []string, body []sampledRow) bool {
	return len(choice.body) == len(body)+2 && len(body) > 2 && slices.ContainsFunc(choice.body[0].cells, isFigure) &&
		!slices.ContainsFunc(header, func(name string) bool { return isFigure(name) || name != "" && slices.Contains(choice.header, name) })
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
		if isFigure(cell) || looksLikeDate(cell) {
			return false
		}
		if !isGap(cell) && c < len(below) && isFigure(below[c]) {
			words++
		}
	}
	return words > 0 || strings.Trim(strings.Join(cells, ""), "-") == ""
}

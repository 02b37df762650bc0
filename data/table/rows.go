package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Separators with a special meaning.
const (
	spaces      = ' '    // any run of spaces and tabs
	noSeparator = '\x1f' // a file of one column
)

// cursor is a place in a text from which rows can be read.
type cursor struct {
	text      string // from the start of a line to the end of the file
	line      int    // the number of that line
	separator byte
}

// rowReader reads rows through encoding/csv. It trims cells, skips blank rows, and accepts stray quotes.
type rowReader struct {
	cells []string // of the current row; reused
	row   cursor   // where the current row starts

	start  cursor // where csv started to read
	csv    *csv.Reader
	buffer *bufio.Reader
}

func (c cursor) reader() *rowReader {
	r := &rowReader{buffer: bufio.NewReader(nil)}
	r.restart(c)
	return r
}

func (r *rowReader) restart(at cursor) {
	r.start, r.csv = at, r.newCSV(at.text, at.separator)
}

func (r *rowReader) newCSV(text string, separator byte) *csv.Reader {
	r.buffer.Reset(strings.NewReader(text))
	reader := csv.NewReader(r.buffer)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = rune(separator), -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// next moves to the next row that is not blank.
func (r *rowReader) next() bool {
	for {
		r.row = r.start
		r.row.text = strings.TrimLeft(r.start.text[r.csv.InputOffset():], "\r\n")
		cells, err := r.csv.Read()
		if err == nil {
			line, _ := r.csv.FieldPos(0)
			r.row.line += line - 1
		} else if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			r.row.line += bad.StartLine - 1
			cells = r.readLoosely()
		} else {
			return false
		}
		for c, cell := range cells {
			cells[c] = strings.TrimSpace(cell)
		}
		if r.row.separator == spaces && len(cells) > 1 && cells[len(cells)-1] == "" && !r.endsInQuote() {
			cells = cells[:len(cells)-1] // spaces at the end of a line start no cell
		}
		r.cells = cells
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			return true
		}
	}
}

// endsInQuote reports whether the current row's line ends in an empty quoted cell.
func (r *rowReader) endsInQuote() bool {
	line, _, _ := strings.Cut(r.row.text, "\n")
	return strings.HasSuffix(strings.TrimSuffix(line, "\r"), ` ""`)
}

// paddedQuote matches spaces between a quote and a separator.
var paddedQuote = regexp.MustCompile(`(") +([,;|\t\r]|$)|(\t) +(")`)

// readLoosely reads a row whose quotes break the rules of CSV, as 53°30'15"N does.
// It reads one line alone, so that a stray quote cannot swallow the rows below it.
func (r *rowReader) readLoosely() []string {
	line, rest, _ := strings.Cut(r.row.text, "\n")
	if r.row.separator != spaces {
		line = paddedQuote.ReplaceAllString(line, `$1$2$3$4`)
	}
	loose := r.newCSV(line, r.row.separator)
	loose.LazyQuotes = true
	cells, err := loose.Read()
	if err != nil && !errors.Is(err, io.EOF) {
		cells = []string{line}
	}
	r.restart(cursor{rest, r.row.line + 1, r.row.separator})
	return cells
}

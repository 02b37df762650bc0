package table

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// file is a text table, as a header and rows. Every table that covlab reads goes through it.
type file struct {
	name    string
	header  []string
	named   int    // the header's width, less any unnamed columns at its end
	body    cursor // at the first row of data
	numbers numberReader
	skipped []string // what was passed over, a phrase each
}

// openFile reads a file and finds its separator and header. Columns, if given, stand in for the header;
// expected names help to tell the header from a title.
func openFile(open opener, path string, source Source, columns, expected []string) (*file, error) {
	text, err := readText(open, path, source.Encoding)
	if err != nil {
		return nil, err
	}
	f := &file{name: filepath.Base(path)}
	if err := f.findHeader(text, columns, expected); err != nil {
		return nil, err
	}
	if len(f.header) > maxColumns {
		return nil, fmt.Errorf("%s is past the limit of %d columns", f.name, maxColumns)
	}
	f.named, f.numbers = filled(f.header), newNumberReader(source)
	return f, nil
}

// filled returns the number of cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// rows calls visit with each row of data, which has a cell for each named column, until it fails.
// It passes over comments, repeats of the header, and notes below the table.
func (f *file) rows(visit func(line int, cells []string) error) error {
	scan := f.body.reader()
	for scan.next() {
		cells := scan.cells
		if len(cells) < f.named || len(cells) > len(f.header) && filled(cells) > len(f.header) || f.named > 1 && cells[1] == "" && isRemark(cells) {
			if strings.HasPrefix(cells[0], "#") {
				continue
			}
			if f.onlyNotesFrom(scan.row) {
				if note := fmt.Sprintf("the notes from line %d on", scan.row.line); !slices.Contains(f.skipped, note) {
					f.skipped = append(f.skipped, note)
				}
				return nil
			}
			if len(cells) < f.named || filled(cells) > len(f.header) {
				return f.errorAt(scan.row.line, "the row has %s, and the header has %d", Counted(len(cells), "cell"), f.named)
			}
		}
		if cells[0] == f.header[0] && slices.Equal(cells[:f.named], f.header[:f.named]) {
			continue
		}
		if err := visit(scan.row.line, cells); err != nil {
			return err
		}
	}
	return nil
}

// isRemark reports whether a row is words in its first cell and nothing else.
func isRemark(cells []string) bool { return filled(cells) == 1 && !startsNumber(cells[0]) }

// onlyNotesFrom reports whether a row and the few after it, to the end, are prose and no data.
func (f *file) onlyNotesFrom(start cursor) bool {
	const maxNotes = 30
	rows := start.reader()
	for range maxNotes + 1 {
		if !rows.next() {
			return true
		}
		cells := rows.cells
		numbers := slices.ContainsFunc(cells, startsNumber)
		if startsNumber(cells[0]) || numbers && (filled(cells) >= f.named || !strings.ContainsAny(cells[0], " :") && start.separator != spaces) {
			return false
		}
	}
	return false
}

// maxRows bounds the number of rows from above.
func (f *file) maxRows() int {
	ends := strings.Count(f.body.text, "\n")
	return min(ends, len(f.body.text)/max(f.named, 2)) + 1
}

func (f *file) at(line int) string { return fmt.Sprintf("%s line %d", f.name, line) }

func (f *file) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", f.at(line), fmt.Sprintf(format, args...))
}

// number reads a cell of a column, with NaN for a gap.
func (f *file) number(line int, cells []string, column int) (float64, error) {
	x, ok := f.numbers.read(cells[column], line)
	if !ok {
		return 0, ask("missing", fmt.Sprintf("[%q] if it marks a gap", shortened(cells[column])),
			"%s: %q in column %q is not a finite number", f.at(line), shortened(cells[column]), f.header[column])
	}
	return x, nil
}

// readNumbers runs a pass over the rows, and runs it again if the numbers show that
// a mark which it took for the decimal one groups thousands.
func (f *file) readNumbers(pass func() error) error {
	if err := pass(); err != nil {
		return err
	}
	again, err := f.numbers.resolveDecimal(f)
	if again {
		return pass()
	}
	return err
}

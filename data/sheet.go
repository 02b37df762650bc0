package data

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// sheet is one file as a header and rows. Every table that covlab reads goes through it.
type sheet struct {
	name    string
	header  []string
	named   int     // the header's width, less any unnamed columns at its end
	body    scanner // stands before the first row of data
	numbers numberReader
	skipped []string // what was passed over, a phrase each
}

// openSheet reads a file and finds its separator and header. Columns, if given, stand in for the header;
// expected names help to tell the header from a title.
func openSheet(open opener, path string, source Source, columns, expected []string) (*sheet, error) {
	text, err := readText(open, path, source.Encoding)
	if err != nil {
		return nil, err
	}
	s := &sheet{name: filepath.Base(path)}
	if err := s.frame(text, columns, expected); err != nil {
		return nil, err
	}
	if len(s.header) > mostColumns {
		return nil, fmt.Errorf("%s is past the limit of %d columns", s.name, mostColumns)
	}
	s.named, s.numbers = filled(s.header), newNumberReader(source)
	return s, nil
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
func (s *sheet) rows(visit func(line int, cells []string) error) error {
	scan := s.body
	scan.cells = nil
	for scan.next() {
		cells := scan.cells
		if len(cells) < s.named || len(cells) > len(s.header) && filled(cells) > len(s.header) || s.named > 1 && cells[1] == "" && isRemark(cells) {
			if strings.HasPrefix(cells[0], "#") {
				continue
			}
			if s.onlyNotesFrom(scan) {
				if note := fmt.Sprintf("the notes from line %d on", scan.line); !slices.Contains(s.skipped, note) {
					s.skipped = append(s.skipped, note)
				}
				return nil
			}
			if len(cells) < s.named || filled(cells) > len(s.header) {
				return s.fault(scan.line, "the row has %s, and the header has %d", counted(len(cells), "cell"), s.named)
			}
		}
		if cells[0] == s.header[0] && slices.Equal(cells[:s.named], s.header[:s.named]) {
			continue
		}
		if err := visit(scan.line, cells); err != nil {
			return err
		}
	}
	return nil
}

// isRemark reports whether a row is words in its first cell and nothing else.
func isRemark(cells []string) bool { return filled(cells) == 1 && !startsNumber(cells[0]) }

// onlyNotesFrom reports whether the current row and the few after it, to the end, are prose and no data.
func (s *sheet) onlyNotesFrom(scan scanner) bool {
	const mostNotes = 30
	cells := scan.cells
	scan.cells = nil
	for range mostNotes {
		numbers := slices.ContainsFunc(cells, startsNumber)
		if startsNumber(cells[0]) || numbers && (filled(cells) >= s.named || !strings.ContainsAny(cells[0], " :") && scan.separator != ' ') {
			return false
		}
		if !scan.next() {
			return true
		}
		cells = scan.cells
	}
	return false
}

// mostRows bounds the number of rows from above.
func (s *sheet) mostRows() int {
	ends := strings.Count(s.body.text, "\n")
	if ends == 0 {
		ends = strings.Count(s.body.text, "\r")
	}
	return min(ends, len(s.body.text)/max(s.named, 2)) + 1
}

func (s *sheet) at(line int) string { return fmt.Sprintf("%s line %d", s.name, line) }

func (s *sheet) fault(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", s.at(line), fmt.Sprintf(format, args...))
}

// number reads a cell of a column, with NaN for a gap.
func (s *sheet) number(line int, cells []string, column int) (float64, error) {
	x, ok := s.numbers.read(cells[column], line)
	if !ok {
		return 0, ask("missing", fmt.Sprintf("[%q] if it marks a gap", shortened(cells[column])),
			"%s: %q in column %q is not a finite number", s.at(line), shortened(cells[column]), s.header[column])
	}
	return x, nil
}

// readNumbers runs a pass over the rows, and runs it again if the numbers show that
// a mark which it took for the decimal one groups thousands.
func (s *sheet) readNumbers(pass func() error) error {
	if err := pass(); err != nil {
		return err
	}
	again, err := s.numbers.settle(s)
	if again {
		return pass()
	}
	return err
}

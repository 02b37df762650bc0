package table

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// file is a table as a header and rows of text, from one file or from several whose rows follow each other.
// Every table that covlab reads goes through it.
type file struct {
	name   string
	header []string // of several files, the columns of them all
	named  int      // the header's width, less any unnamed columns at its end
	parts  []part
	lineIndex

	numbers  numberReader
	version1 bool // see Source.AsVersion1
	keep     []cellFilter
	aside    []int      // columns that a setting gives another job, so that they are never taken for the value
	measured []int      // the columns of the values, once they are chosen
	totals   *totalRows // nil unless rows of totals are dropped
	skipped  []string   // what was passed over, a phrase each
	sample   [][]string // of firstCells

	// The row that rows is visiting: its part, and its number among the rows of data, from 1.
	part, rowNumber int
}

// part is one of the files of a table.
type part struct {
	path    string
	header  []string
	named   int
	body    cursor // at the first row of data
	columns []int  // the place of each of its columns in the table's header; nil if they are the same
}

// openFile reads files as one table, and finds the separator and header of each. Source.Columns, if given,
// stand in for the header. Expected names help to tell the header from a title.
func openFile(open opener, paths []string, source Source, expected []string) (*file, error) {
	f := &file{numbers: newNumberReader(source), version1: source.AsVersion1, fileNames: shortNames(paths)}
	texts, lines := textReader{open: open, source: source}, 0
	finder := headerFinder{known: knownNames(expected), columns: source.Columns, version1: source.AsVersion1}
	for k, path := range paths {
		text, err := texts.read(path)
		if err != nil {
			return nil, err
		}
		header, body, skipped, err := finder.find(text, f.fileNames[k])
		if err != nil {
			return nil, err
		}
		f.skip(skipped)
		body.line += lines
		f.before = append(f.before, lines)
		lines += strings.Count(text, "\n") + 1
		f.addPart(part{path: path, header: header, named: filled(header), body: body})
		if len(f.header) > maxColumns {
			return nil, fmt.Errorf("%s is past the limit of %d columns", f.fileNames[k], maxColumns)
		}
	}
	if source.Sheet != "" && !texts.workbook {
		return nil, fmt.Errorf("data.sheet is for a workbook, and %s is none", f.fileNames[0])
	}
	f.numbers.workbook, f.name = texts.workbook, f.fileNames[0]
	if len(paths) > 1 {
		f.name += " with " + Counted(len(paths)-1, "other file")
	}
	return f, nil
}

// shortNames returns the files' base names, with the folder's name where two are the same.
func shortNames(paths []string) []string {
	names, count := make([]string, len(paths)), map[string]int{}
	for _, path := range paths {
		count[filepath.Base(path)]++
	}
	for k, path := range paths {
		names[k] = filepath.Base(path)
		if count[names[k]] > 1 {
			names[k] = filepath.Base(filepath.Dir(path)) + "/" + names[k]
		}
	}
	return names
}

// addPart matches a file's columns to the table's by name, and adds those that are new.
func (f *file) addPart(p part) {
	switch {
	case f.parts == nil:
		f.header = p.header
	case !slices.Equal(p.header[:p.named], f.header[:f.named]):
		f.header = slices.Clone(f.header[:f.named])
		unmatched := map[string][]int{}
		for c, name := range f.header {
			unmatched[strings.ToLower(name)] = append(unmatched[strings.ToLower(name)], c)
		}
		for _, name := range p.header[:p.named] {
			if same := unmatched[strings.ToLower(name)]; len(same) > 0 {
				p.columns, unmatched[strings.ToLower(name)] = append(p.columns, same[0]), same[1:]
			} else {
				p.columns, f.header = append(p.columns, len(f.header)), append(f.header, name)
			}
		}
	}
	f.parts, f.named = append(f.parts, p), filled(f.header)
}

// require refuses files that lack one of the columns, whose cells would otherwise count as gaps.
func (f *file) require(columns ...int) error {
	for k, p := range f.parts {
		for _, c := range columns {
			if c != absent && (p.columns == nil && c >= p.named || p.columns != nil && !slices.Contains(p.columns, c)) {
				return fmt.Errorf("%s has no column %q, which another of the files has; its columns are %s", f.fileNames[k], f.header[c], quoted(p.header))
			}
		}
	}
	return nil
}

// filled returns the number of cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// skip notes something that was passed over, once however often the rows are read.
func (f *file) skip(phrase string) {
	if phrase != "" && !slices.Contains(f.skipped, phrase) {
		f.skipped = append(f.skipped, phrase)
	}
}

// rows calls visit with each row of data that the filters keep, until it fails. A row has a cell for each named column.
func (f *file) rows(visit func(line int, cells []string) error) error {
	f.rowNumber = 0
	aligned := make([]string, f.named)
	for k, p := range f.parts {
		f.part = k
		clear(aligned)
		err := f.partRows(p, func(row cursor, cells []string) error {
			if p.columns != nil {
				for own, c := range p.columns {
					aligned[c] = cells[own]
				}
				cells = aligned
			} else if p.named < f.named {
				copy(aligned, cells[:p.named])
				cells = aligned
			}
			f.rowNumber++
			if !f.keeps(cells) || f.totals.drops(f, row, cells) {
				return nil
			}
			return visit(row.line, cells)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// partRows visits the rows of one file. It passes over comments, repeats of the header, and notes below the table.
func (f *file) partRows(p part, visit func(row cursor, cells []string) error) error {
	rows := p.body.reader()
	for rows.next() {
		cells := rows.cells
		misfit := len(cells) < p.named || len(cells) > len(p.header) && filled(cells) > len(p.header)
		remark := misfit || p.named > 1 && cells[1] == "" && isRemark(cells)
		switch {
		case remark && strings.HasPrefix(cells[0], "#"), strings.HasPrefix(rows.row.text, "# ") && !f.version1:
		case remark && onlyNotesFrom(rows.row, p.named):
			f.skip("the notes from " + f.lineText(rows.row.line) + " on")
			return nil
		case misfit:
			return f.errorAt(rows.row.line, "the row has %s, and the header has %d", Counted(len(cells), "cell"), p.named)
		case cells[0] == p.header[0] && slices.Equal(cells[:p.named], p.header[:p.named]):
		default:
			if err := visit(rows.row, cells); err != nil {
				return err
			}
		}
	}
	return nil
}

var errEnough = errors.New("enough rows")

// scan visits rows for as long as visit returns true. A faulty row only ends the scan: reading the rows reports it.
func (f *file) scan(visit func(line int, cells []string) bool) {
	_ = f.rows(func(line int, cells []string) error {
		if !visit(line, cells) {
			return errEnough
		}
		return nil
	})
}

// lineText names a line, with its file if there are several.
func (f *file) lineText(line int) string {
	if len(f.parts) > 1 {
		return f.at(line)
	}
	return fmt.Sprintf("line %d", line)
}

// isRemark reports whether a row is words in its first cell and nothing else.
func isRemark(cells []string) bool { return filled(cells) == 1 && !startsNumber(cells[0]) }

// maxNotes is the most rows of notes or totals that may follow a table.
const maxNotes = 30

// onlyNotesFrom reports whether a row and the few after it, to the end, are prose and no data.
func onlyNotesFrom(start cursor, width int) bool {
	rows := start.reader()
	for range maxNotes + 1 {
		if !rows.next() {
			return true
		}
		cells := rows.cells
		numbers := slices.ContainsFunc(cells, startsNumber)
		if startsNumber(cells[0]) || numbers && (filled(cells) >= width || !strings.ContainsAny(cells[0], " :") && start.separator != spaces) {
			return false
		}
	}
	return false
}

// maxRows bounds the number of rows from above.
func (f *file) maxRows() (rows int) {
	for _, p := range f.parts {
		rows += min(strings.Count(p.body.text, "\n"), len(p.body.text)/max(p.named, 2)) + 1
	}
	return rows
}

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

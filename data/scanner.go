package data

import (
	"strings"
	"unicode/utf8"
)

// scanner cuts text into rows of cells. It differs from encoding/csv in that it takes runs
// of spaces as a separator and a lone CR as a line end, trims cells, and copies nothing.
type scanner struct {
	text      string
	separator byte // a space stands for any run of spaces and tabs
	at        int  // where the next row starts
	passed    int  // line ends before at

	line   int      // on which the current row starts
	quoted bool     // the current row starts with a quote
	cells  []string // of the current row; reused
}

// next moves to the next row that is not blank.
func (s *scanner) next() bool {
	for s.at < len(s.text) {
		s.line, s.quoted = s.passed+1, s.text[s.at] == '"'
		s.row()
		for _, cell := range s.cells {
			if cell != "" {
				return true
			}
		}
	}
	return false
}

func (s *scanner) row() {
	text, at, cells := s.text, s.at, s.cells[:0]
	separator, other := s.separator, s.separator
	if separator == ' ' {
		other = '\t'
	}
	for {
		at = s.skipPadding(at)
		start, cell, quoted := at, "", false
		if at < len(text) && text[at] == '"' {
			cell, at, quoted = s.unquote(at)
		}
		if !quoted {
			for ; at < len(text); at++ {
				if c := text[at]; c == separator || c <= '\r' && (c == '\n' || c == '\r' || c == other) {
					break
				}
			}
			cell = text[start:at]
		}
		if n := len(cell); n > 0 && (padding(cell[0]) || padding(cell[n-1])) {
			cell = strings.TrimSpace(cell)
		}
		if (separator != ' ' || at > start) && len(cells) <= mostColumns {
			cells = append(cells, cell)
		}
		if at == len(text) || text[at] == '\n' || text[at] == '\r' {
			break
		}
		at++
	}
	if strings.HasPrefix(text[at:], "\r\n") {
		at++
	}
	s.at, s.passed, s.cells = at+1, s.passed+1, cells
}

// padding reports whether a byte could be part of a space.
func padding(c byte) bool { return c <= ' ' || c >= utf8.RuneSelf }

func (s *scanner) skipPadding(at int) int {
	for at < len(s.text) && (s.text[at] == ' ' || s.text[at] == '\t' && s.separator != '\t') {
		at++
	}
	return at
}

// unquote reads a quoted cell. Quotes that do not enclose the whole cell are ordinary text.
func (s *scanner) unquote(start int) (cell string, end int, ok bool) {
	text, doubled := s.text, false
	for end = start + 1; ; end++ {
		k := strings.IndexByte(text[end:], '"')
		if k < 0 {
			return "", start, false
		}
		if end += k + 1; end == len(text) || text[end] != '"' {
			break
		}
		doubled = true
	}
	cell = text[start+1 : end-1]
	if s.separator != ' ' {
		end = s.skipPadding(end)
	}
	if end < len(text) {
		if c := text[end]; c != s.separator && c != '\n' && c != '\r' && (c != '\t' || s.separator != ' ') {
			return "", start, false
		}
	}
	if doubled {
		cell = strings.ReplaceAll(cell, `""`, `"`)
	}
	s.passed += strings.Count(cell, "\n")
	return cell, end, true
}

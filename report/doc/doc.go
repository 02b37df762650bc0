// Package doc is a small model of a document, with renderers for the terminal, Markdown, HTML and LaTeX.
// All its text is plain: each renderer escapes it, so no name can become markup.
package doc

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/covlab/covlab/report/figure"
)

// Document is a titled list of sections.
type Document struct {
	Title    string
	Subtitle string
	Sections []Section
}

// Section is a titled list of blocks.
type Section struct {
	Title  string
	Blocks []Block
}

// Block is a Paragraph, List, Formula, Code, Table or Figure, or one end of a fold.
type Block interface{ block() }

// Paragraph is running text.
type Paragraph string

// List is a set of bullet points.
type List []string

// Code is text whose lines and spaces matter.
type Code string

// foldStart and foldEnd enclose blocks that a format may hide behind a line of text.
type (
	foldStart string
	foldEnd   struct{}
)

// Folded returns blocks that HTML hides behind a summary until it is clicked. The other formats show them.
func Folded(summary string, blocks ...[]Block) []Block {
	all := slices.Concat(blocks...)
	if len(all) == 0 {
		return nil
	}
	return slices.Concat([]Block{foldStart(summary)}, all, []Block{foldEnd{}})
}

// Table is a grid of cells.
type Table struct {
	Name    string // of its LaTeX file; lower-case letters, digits and hyphens
	Caption string
	Header  []string
	Rows    [][]Cell
	Notes   []string
}

// Cell is one entry of a table.
type Cell struct {
	Text    string
	Numeric bool
	Value   float64 // what a numeric cell is sorted by
	Tone    Tone
}

// Tone makes a cell stand out. The text must say the same without it.
type Tone string

// The tones are also the names of classes in the HTML.
const (
	Strong Tone = "strong"
	Good   Tone = "good"
	Bad    Tone = "bad"
	Unsure Tone = "unsure"
)

// Figure is a drawing with its caption.
type Figure struct {
	Name    string // of its files, as for a Table
	Caption string
	Alt     string // says what it shows, for those who cannot see it
	Drawing figure.Figure
}

func (Paragraph) block() {}
func (List) block()      {}
func (Formula) block()   {}
func (Code) block()      {}
func (Table) block()     {}
func (Figure) block()    {}
func (foldStart) block() {}
func (foldEnd) block()   {}

// Path returns where, beside the document, the figure's file in a format belongs.
func (f Figure) Path(extension string) string { return "figures/" + f.Name + "." + extension }

// format writes each kind of block. Sections, tables and figures are numbered from 1.
type format interface {
	section(number int, title string)
	paragraph(Paragraph)
	list(List)
	formula(Formula)
	code(Code)
	table(number int, t Table)
	figure(number int, f Figure)
}

func (d *Document) walk(r format) {
	tables, figures := 0, 0
	for i, s := range d.Sections {
		r.section(i+1, s.Title)
		for _, block := range s.Blocks {
			switch b := block.(type) {
			case Paragraph:
				r.paragraph(b)
			case List:
				r.list(b)
			case Formula:
				r.formula(b)
			case Code:
				r.code(b)
			case Table:
				tables++
				r.table(tables, b)
			case Figure:
				figures++
				r.figure(figures, b)
			default:
				if p, folds := r.(*page); folds {
					p.fold(b)
				}
			}
		}
	}
}

// All returns the document's blocks of one kind, in order.
func All[B Block](d *Document) []B {
	var all []B
	for _, s := range d.Sections {
		for _, block := range s.Blocks {
			if b, ok := block.(B); ok {
				all = append(all, b)
			}
		}
	}
	return all
}

func (c Code) lines() []string {
	lines := strings.Split(strings.TrimRight(string(c), "\n"), "\n")
	return printable(lines)
}

// numeric reports whether a column is aligned as numbers.
func (t Table) numeric(column int) bool {
	return slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[column].Numeric })
}

// prose reports whether a column holds sentences, which must wrap.
func (t Table) prose(column int) bool { return !t.numeric(column) && t.width(column) > 32 }

func (t Table) width(column int) int {
	widest := 0
	for _, row := range t.Rows {
		widest = max(widest, utf8.RuneCountInString(row[column].Text))
	}
	return widest
}

func (t Table) texts(escape func(string) string) [][]string {
	rows := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		for _, cell := range row {
			rows[i] = append(rows[i], escape(cell.Text))
		}
	}
	return rows
}

// Compact returns the table without the columns that are empty in every row.
func (t Table) Compact() Table {
	whole := t
	t.Header, t.Rows = nil, make([][]Cell, len(whole.Rows))
	for column, name := range whole.Header {
		if whole.width(column) == 0 {
			continue
		}
		t.Header = append(t.Header, name)
		for i, row := range whole.Rows {
			t.Rows[i] = append(t.Rows[i], row[column])
		}
	}
	return t
}

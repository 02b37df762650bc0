package doc

import (
	"bytes"
	"cmp"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// Terminal prints the document as plain text. It has no figures.
func (d *Document) Terminal(w io.Writer) error {
	t := new(terminal)
	d.walk(t)
	_, err := io.WriteString(w, strings.TrimRight(t.String(), "\n")+"\n")
	return cmp.Or(t.err, err)
}

type terminal struct {
	strings.Builder
	err error
}

func (t *terminal) section(_ int, title string) { t.WriteString(oneLine(title) + "\n\n") }
func (t *terminal) paragraph(text Paragraph)    { t.WriteString(wrap(string(text), "") + "\n") }
func (t *terminal) formula(f Formula)           { t.WriteString(string(f) + "\n\n") }
func (t *terminal) code(text Code)              { t.WriteString(strings.Join(text.lines(), "\n") + "\n\n") }
func (t *terminal) figure(int, Figure)          {}

func (t *terminal) list(items List) {
	for _, item := range items {
		t.WriteString("- " + wrap(item, "  "))
	}
	t.WriteString("\n")
}

func (t *terminal) table(_ int, table Table) {
	t.WriteString(wrap(table.Caption, ""))
	t.err = cmp.Or(t.err, Grid(t, table.Header, table.texts(oneLine)))
	for _, note := range table.Notes {
		t.WriteString(wrap(note, ""))
	}
	t.WriteString("\n")
}

// wrap breaks text into lines that fit a terminal, and indents all but the first.
func wrap(text, indent string) string {
	const width = 100
	var out strings.Builder
	column := 0
	for word := range strings.FieldsSeq(oneLine(text)) {
		length := utf8.RuneCountInString(word)
		if column > 0 && len(indent)+column+length >= width {
			out.WriteString("\n" + indent)
			column = 0
		} else if column > 0 {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += length
	}
	return out.String() + "\n"
}

// Grid prints rows of plain text in aligned columns under a header, which may be nil.
func Grid(w io.Writer, header []string, rows [][]string) error {
	var text bytes.Buffer // Render hides write errors
	table := tablewriter.NewTable(&text,
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAlignment(tw.AlignLeft),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbols(tw.StyleASCII),
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.Lines{ShowHeaderLine: tw.On}},
		})),
	)
	if header != nil {
		table.Header(printable(header))
	}
	for _, row := range rows {
		if err := table.Append(printable(row)); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, trimmed.String())
	return err
}

func printable(cells []string) []string {
	clean := make([]string, len(cells))
	for i, cell := range cells {
		clean[i] = oneLine(cell)
	}
	return clean
}

// oneLine turns line ends, terminal escapes and other control characters into spaces.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

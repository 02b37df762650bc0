package doc

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Markdown returns the document in GitHub's Markdown. It links to each figure's SVG file.
func (d *Document) Markdown() []byte {
	m := new(markdown)
	fmt.Fprintf(m, "# %s\n\n", markdownText(d.Title))
	if d.Subtitle != "" {
		m.paragraph(Paragraph(d.Subtitle))
	}
	d.walk(m)
	return append(bytes.TrimRight(m.Bytes(), "\n"), '\n')
}

type markdown struct{ bytes.Buffer }

// markdownText escapes what would be markup within a line. An underscore inside a word is not.
func markdownText(text string) string {
	var out strings.Builder
	runes := []rune(strings.TrimSpace(oneLine(text)))
	inWord := func(i int) bool {
		return 0 <= i && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '<':
			out.WriteString("&lt;")
			continue
		case strings.ContainsRune("\\`*[]>|#&~$", r), r == '_' && (!inWord(i-1) || !inWord(i+1)):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

var listMarker = regexp.MustCompile(`^(?:([-+=])|(\d+)([.)](?: |$)))`)

// markdownLine also escapes what would be markup at the start of a line.
func markdownLine(text string) string {
	return listMarker.ReplaceAllString(markdownText(text), `$2\$1$3`)
}

func (m *markdown) section(_ int, title string) { fmt.Fprintf(m, "## %s\n\n", markdownText(title)) }
func (m *markdown) paragraph(text Paragraph)    { fmt.Fprintf(m, "%s\n\n", markdownLine(string(text))) }
func (m *markdown) formula(f Formula)           { fmt.Fprintf(m, "```math\n%s\n```\n\n", f) }

func (m *markdown) list(items List) {
	for _, item := range items {
		fmt.Fprintf(m, "- %s\n", markdownLine(item))
	}
	m.WriteByte('\n')
}

func (m *markdown) code(text Code) {
	fence := "```"
	for strings.Contains(string(text), fence) {
		fence += "`"
	}
	fmt.Fprintf(m, "%stext\n%s\n%s\n\n", fence, strings.Join(text.lines(), "\n"), fence)
}

func (m *markdown) table(number int, t Table) {
	fmt.Fprintf(m, "**Table %d.** %s\n\n", number, markdownText(t.Caption))
	row := func(cells []string) { fmt.Fprintf(m, "| %s |\n", strings.Join(cells, " | ")) }
	header, rule := make([]string, len(t.Header)), make([]string, len(t.Header))
	for i, name := range t.Header {
		header[i], rule[i] = markdownText(name), "---"
		if t.numeric(i) {
			rule[i] = "--:"
		}
	}
	row(header)
	row(rule)
	for i, cells := range t.texts(markdownText) {
		for j, cell := range t.Rows[i] {
			if cell.bold() {
				cells[j] = "**" + cells[j] + "**"
			}
		}
		row(cells)
	}
	m.WriteByte('\n')
	for _, note := range t.Notes {
		m.paragraph(Paragraph(note))
	}
}

// bold reports whether the cell stands out in a format that has no colour.
func (c Cell) bold() bool { return c.Text != "" && (c.Tone == Strong || c.Tone == Bad) }

func (m *markdown) figure(number int, f Figure) {
	fmt.Fprintf(m, "![%s](%s)\n\n**Figure %d.** %s\n\n", markdownText(f.Alt), f.Path("svg"), number, markdownText(f.Caption))
}

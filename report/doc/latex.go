package doc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const preamble = `\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,array,booktabs,graphicx}
\usepackage[margin=25mm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\tabcolsep}{4pt}
\ifdefined\pdfsuppresswarningpagegroup\pdfsuppresswarningpagegroup=1\fi
\sloppy
\raggedbottom
% \shrink scales a table down if it is wider than the text.
\newsavebox{\shrinkbox}
\newcommand{\shrink}[1]{\sbox{\shrinkbox}{#1}%
  \ifdim\wd\shrinkbox>\linewidth\resizebox{\linewidth}{!}{\usebox{\shrinkbox}}\else\usebox{\shrinkbox}\fi}
\newenvironment{exhibit}{\par\medskip\begin{minipage}{\linewidth}\small}{\end{minipage}\par}
`

// LaTeX returns the document for pdflatex. It includes each figure's PDF file.
func (d *Document) LaTeX() []byte {
	l := new(latex)
	l.WriteString(preamble)
	fmt.Fprintf(l, "\\begin{document}\n\n{\\raggedright\\LARGE\\bfseries %s\\par}\n\n", latexText(d.Title))
	l.paragraph(Paragraph(d.Subtitle))
	d.walk(l)
	l.WriteString("\\end{document}\n")
	return l.Bytes()
}

// LaTeX returns the table alone, to \input in a document that loads array and booktabs.
func (t Table) LaTeX() []byte {
	var comments strings.Builder
	for _, line := range slices.Concat([]string{t.Caption}, t.Notes) {
		comments.WriteString("% " + latexText(line) + "\n")
	}
	tabular := t.tabular(t.Rows)
	if strings.ContainsFunc(tabular, func(r rune) bool { return r > unicode.MaxASCII }) {
		tabular = `{\fontencoding{T1}\selectfont` + "\n" + tabular + "}" // the default encoding lacks letters such as ę and þ
	}
	return []byte(comments.String() + tabular + "\n")
}

type latex struct{ bytes.Buffer }

// latexSigns are the characters that TeX reads as markup, joins into ligatures, or has only in mathematics.
var latexSigns = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'"': `\texttt{"}`, '`': `\textasciigrave{}`, '[': `{[}`, ']': `{]}`, '*': `{*}`,
	'±': `$\pm$`, '−': `$-$`, '×': `$\times$`, '≤': `$\le$`, '≥': `$\ge$`, '≈': `$\approx$`, 'μ': `$\mu$`,
	'²': `$^2$`, '³': `$^3$`, 'µ': `$\mu$`, '°': `\textdegree{}`, '–': `\textendash{}`, '…': `\dots{}`,
}

func latexText(text string) string {
	var out strings.Builder
	previous := ' '
	runes := []rune(oneLine(text))
	for i, r := range runes {
		switch {
		case latexSigns[r] != "":
			out.WriteString(latexSigns[r])
		case r == '-' && strings.ContainsRune(" ([", previous) && i+1 < len(runes) && '0' <= runes[i+1] && runes[i+1] <= '9':
			out.WriteString("$-$")
		case r == previous && strings.ContainsRune("-',", r):
			out.WriteString("{}" + string(r))
		case r < 0x7f || 'À' <= r && r <= 'ÿ':
			out.WriteRune(r)
		default: // pdflatex stops at a character that its fonts lack, so such a one is shown by its number
			fmt.Fprintf(&out, `\ifcsname u8:\detokenize{%c}\endcsname %[1]c\else(%[1]U)\fi{}`, r)
		}
		previous = r
	}
	return out.String()
}

func (l *latex) section(_ int, title string) { fmt.Fprintf(l, "\\section{%s}\n\n", latexText(title)) }
func (l *latex) paragraph(text Paragraph)    { fmt.Fprintf(l, "%s\n\n", latexText(string(text))) }
func (l *latex) formula(f Formula)           { fmt.Fprintf(l, "\\[ %s \\]\n\n", f) }

func (l *latex) list(items List) {
	l.WriteString("\\begin{itemize}\\setlength{\\itemsep}{0pt}\n")
	for _, item := range items {
		fmt.Fprintf(l, "\\item %s\n", latexText(item))
	}
	l.WriteString("\\end{itemize}\n\n")
}

// code escapes each line, since text could end a verbatim environment.
func (l *latex) code(text Code) {
	l.WriteString("{\\footnotesize\\ttfamily\\raggedright\\medskip\\setlength{\\parskip}{0pt}\n")
	for _, line := range text.lines() {
		fmt.Fprintf(l, "\\mbox{}%s\\par\n", strings.ReplaceAll(latexText(line), "$-$", "-"))
	}
	l.WriteString("}\n\n")
}

// table cuts a long table into pieces that fit a page.
func (l *latex) table(number int, t Table) {
	perPage := 45
	for column := range t.Header {
		if t.prose(column) {
			perPage = min(perPage, max(4, 1200/t.width(column)))
		}
	}
	caption := latexText(t.Caption)
	for rows := range slices.Chunk(t.Rows, perPage) {
		fmt.Fprintf(l, "\\begin{exhibit}\n\\textbf{Table %d.} %s\\par\\medskip\n\\shrink{%s}\n\\end{exhibit}\n", number, caption, t.tabular(rows))
		caption = "Continued."
	}
	for _, note := range t.Notes {
		fmt.Fprintf(l, "{\\footnotesize %s\\par}\n", latexText(note))
	}
	l.WriteByte('\n')
}

func (l *latex) figure(number int, f Figure) {
	fmt.Fprintf(l, "\\begin{exhibit}\n\\includegraphics[width=\\linewidth]{%s}\\par\n\\textbf{Figure %d.} %s\n\\end{exhibit}\n\n",
		f.Path("pdf"), number, latexText(f.Caption))
}

func (t Table) tabular(rows [][]Cell) string {
	var out strings.Builder
	header := make([]string, len(t.Header))
	for i, name := range t.Header {
		header[i] = latexText(name)
	}
	types := t.columnTypes()
	fmt.Fprintf(&out, "\\begin{tabular}{%s}\n\\toprule\n%s \\\\\n\\midrule\n", types, strings.Join(header, " & "))
	for n, row := range rows {
		if n > 0 && strings.Contains(types, "p{") {
			out.WriteString("\\addlinespace[2pt]\n")
		}
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = latexText(cell.Text)
			if cell.bold() {
				cells[i] = `\textbf{` + cells[i] + `}`
			}
		}
		out.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	return out.String() + "\\bottomrule\n\\end{tabular}"
}

// columnTypes gives the columns of prose equal shares of the line that the others leave.
func (t Table) columnTypes() string {
	const line, least = 105.0, 24.0 // characters
	room, wrapped := line, 0.0
	for column, name := range t.Header {
		room -= 2
		if t.prose(column) {
			wrapped++
		} else {
			room -= float64(max(t.width(column), len(name)))
		}
	}
	types := "@{}"
	for column := range t.Header {
		switch {
		case t.numeric(column):
			types += "r"
		case t.prose(column):
			types += fmt.Sprintf(`>{\raggedright\arraybackslash}p{%.2f\linewidth}`, max(least, room/wrapped)/line)
		default:
			types += "l"
		}
	}
	return types + "@{}"
}

package doc

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"strings"

	"github.com/covlab/covlab/report/figure"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed sort.js
	sortScript string
	//go:embed pieces.js
	piecesScript string
)

// HTML returns the document as one page that needs no other file. svgs holds the figures in order, and narrowed
// those that figure.Figure.Narrowed changes, with nil for the others.
func (d *Document) HTML(svgs, narrowed [][]byte) []byte {
	p := &page{svgs: svgs, narrowed: narrowed}
	script := sortScript + piecesScript
	digest := sha256.Sum256([]byte(script))
	fmt.Fprintf(p, `<!DOCTYPE html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<link rel="icon" href="data:,">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<header><h1>%[2]s</h1><p>%[4]s</p></header>
<nav aria-label="Contents"><ol>
`, base64.StdEncoding.EncodeToString(digest[:]), htmlText(d.Title), pageStyle, htmlText(d.Subtitle))
	for i, s := range d.Sections {
		fmt.Fprintf(p, "<li><a href=\"#section-%d\">%s</a></li>\n", i+1, htmlText(s.Title))
	}
	p.WriteString("</ol></nav>\n<main>\n")
	d.walk(p)
	fmt.Fprintf(p, "</main>\n<script>%s</script>\n</body>\n</html>\n", script)
	return p.Bytes()
}

type page struct {
	bytes.Buffer
	svgs, narrowed [][]byte
}

// htmlText also keeps a number on one line with its interval.
func htmlText(text string) string {
	return strings.ReplaceAll(html.EscapeString(oneLine(text)), " ± ", "\u00a0±\u00a0")
}

func (p *page) section(number int, title string) {
	fmt.Fprintf(p, "<h2 id=\"section-%d\">%s</h2>\n", number, htmlText(title))
}

func (p *page) paragraph(text Paragraph) { fmt.Fprintf(p, "<p>%s</p>\n", htmlText(string(text))) }
func (p *page) formula(f Formula)        { fmt.Fprintf(p, "<p class=\"formula\">%s</p>\n", f.markup()) }

func (p *page) fold(end Block) {
	if summary, starts := end.(foldStart); starts {
		fmt.Fprintf(p, "<details><summary>%s</summary>\n", htmlText(string(summary)))
	} else {
		p.WriteString("</details>\n")
	}
}

func (p *page) list(items List) {
	p.WriteString("<ul>\n")
	for _, item := range items {
		fmt.Fprintf(p, "<li>%s</li>\n", htmlText(item))
	}
	p.WriteString("</ul>\n")
}

func (p *page) code(text Code) {
	fmt.Fprintf(p, "<pre tabindex=\"0\">%s</pre>\n", html.EscapeString(strings.Join(text.lines(), "\n")))
}

func (p *page) table(number int, t Table) {
	fmt.Fprintf(p, "<figure class=\"table\" id=\"table-%s\">\n<figcaption><b>Table %d.</b> %s</figcaption>\n", t.Name, number, htmlText(t.Caption))
	p.WriteString("<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>")
	classes := make([]string, len(t.Header))
	for i, name := range t.Header {
		if t.numeric(i) {
			classes[i] = "number"
		} else if t.prose(i) {
			classes[i] = "prose"
		}
		fmt.Fprintf(p, `<th scope="col"%s><button type="button">%s</button></th>`, class(classes[i]), htmlText(name))
	}
	p.WriteString("</tr></thead>\n<tbody>\n")
	for _, row := range t.Rows {
		p.WriteString("<tr>")
		for i, cell := range row {
			p.WriteString("<td" + class(classes[i]+" "+string(cell.Tone)))
			if cell.Numeric {
				fmt.Fprintf(p, ` data-value="%.9g"`, cell.Value)
			}
			p.WriteString(">" + htmlText(cell.Text) + "</td>")
		}
		p.WriteString("</tr>\n")
	}
	p.WriteString("</tbody>\n</table></div>\n")
	for _, note := range t.Notes {
		fmt.Fprintf(p, "<p class=\"note\">%s</p>\n", htmlText(note))
	}
	p.WriteString("</figure>\n")
}

func class(names string) string {
	names = strings.TrimSpace(names)
	if names == "" {
		return ""
	}
	return ` class="` + names + `"`
}

func (p *page) figure(number int, f Figure) {
	narrow, changed := f.Drawing.Narrowed()
	panels, legend := narrow.Pieces()
	fmt.Fprintf(p, "<figure id=\"figure-%s\">\n<img alt=\"%s\" data-panels=\"%s\" data-legend=\"%s\"", f.Name, htmlText(f.Alt), pieceList(panels), pieceList(legend))
	if changed {
		p.picture("data-narrowed", p.narrowed[number-1])
	}
	p.picture("src", p.svgs[number-1])
	p.WriteString(">\n")
	fmt.Fprintf(p, "<figcaption><b>Figure %d.</b> %s</figcaption>\n</figure>\n", number, htmlText(f.Caption))
}

func (p *page) picture(attribute string, svg []byte) {
	fmt.Fprintf(p, ` %s="data:image/svg+xml;base64,%s"`, attribute, base64.StdEncoding.EncodeToString(svg))
}

// pieceList writes pieces as pieces.js reads them.
func pieceList(pieces []figure.Piece) string {
	lists := make([]string, len(pieces))
	for i, p := range pieces {
		lists[i] = fmt.Sprintf("[%.4f,%.4f,%.4f,%.4f,%.4f]", p.Left, p.Top, p.Width, p.Height, p.Aspect)
	}
	return "[" + strings.Join(lists, ",") + "]"
}

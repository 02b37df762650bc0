// Package report turns the records of runs into one document, and writes it for
// the terminal and as Markdown, HTML and LaTeX. It trains and scores nothing.
package report

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/covlab/covlab/internal/parallel"
	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// Formats lists those that Files can write.
var Formats = []string{"md", "html", "tex"}

// Files gives write each file of the report in the formats: report.md with figures/*.svg, report.html,
// and report.tex with figures/*.pdf and tables/*.tex. Names use forward slashes. Equal results give equal bytes.
func Files(r *result.Results, formats []string, write func(name string, content []byte) error) (err error) {
	defer result.CatchShelfError(&err)
	if len(formats) == 0 {
		return nil
	}
	save := func(name string, content []byte) {
		if err == nil {
			err = write(name, content)
		}
	}
	d := newBuilder(r).document()
	figures := doc.All[doc.Figure](d)
	markdown, page, latex := slices.Contains(formats, "md"), slices.Contains(formats, "html"), slices.Contains(formats, "tex")
	var svgs, narrowed, pdfs [][]byte
	if markdown || page {
		svgs, err = draw(figures, "svg", asDeclared)
	}
	if page && err == nil {
		narrowed, err = draw(figures, "svg", figure.Figure.Narrowed)
	}
	if latex && err == nil {
		pdfs, err = draw(figures, "pdf", asDeclared)
	}
	if err != nil {
		return err
	}
	if markdown {
		for i, f := range figures {
			save(f.Path("svg"), svgs[i])
		}
		save("report.md", d.Markdown())
	}
	if page {
		save("report.html", d.HTML(svgs, narrowed))
	}
	if latex {
		for i, f := range figures {
			save(f.Path("pdf"), pdfs[i])
		}
		for _, t := range doc.All[doc.Table](d) {
			save("tables/"+t.Name+".tex", t.LaTeX())
		}
		save("report.tex", d.LaTeX())
	}
	return err
}

func asDeclared(f figure.Figure) (figure.Figure, bool) { return f, true }

// draw renders a form of each figure that has it.
func draw(figures []doc.Figure, format string, form func(figure.Figure) (figure.Figure, bool)) ([][]byte, error) {
	drawn := make([][]byte, len(figures))
	return drawn, parallel.For(context.Background(), len(figures), func() func(int) error {
		return func(i int) (err error) {
			drawing, has := form(figures[i].Drawing)
			if !has {
				return nil
			}
			if drawn[i], err = drawing.Render(format); err != nil {
				return fmt.Errorf("%s: %w", figures[i].Path(format), err)
			}
			return nil
		}
	})
}

// Terminal prints the findings, the verdicts and a summary of the models.
func Terminal(w io.Writer, r *result.Results) (err error) {
	defer result.CatchShelfError(&err)
	b := newBuilder(r)
	const rows = 16
	var blocks []doc.Block
	if b.parts != nil {
		blocks = slices.Concat(b.suiteFindings(), b.verdictSummary(false), b.suiteTables())
	} else {
		blocks = slices.Concat(b.findings(), b.verdictSummary(false), b.overview(rows), b.wholeData(rows))
	}
	return (&doc.Document{Sections: []doc.Section{{Title: b.title(), Blocks: blocks}}}).Terminal(w)
}

// Table prints rows of plain text in aligned columns under a header, which may be nil.
func Table(w io.Writer, header []string, rows [][]string) error { return doc.Grid(w, header, rows) }

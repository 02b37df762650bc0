// Package report turns the records of runs into one document, and writes it for
// the terminal and as Markdown, HTML and LaTeX. It trains and scores nothing.
package report

import (
	"io"

	"github.com/covlab/covlab/report/doc"
)

// Table prints rows of plain text in aligned columns under a header, which may be nil.
func Table(w io.Writer, header []string, rows [][]string) error { return doc.Grid(w, header, rows) }

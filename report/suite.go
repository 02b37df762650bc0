package report

import (
	"fmt"
	"slices"

	"github.com/covlab/covlab/report/doc"
)

// mostDetailed is the number of a suite's data sets that get a section of their own.
const mostDetailed = 12

// suiteFindings opens the report of a suite. What it says of scores is about one data set at a time, or about ranks.
func (b *builder) suiteFindings() []doc.Block {
	points := slices.Concat(b.verdictCounts(), b.contests(), b.rankFindings())
	var caveats []string
	where := map[string][]string{}
	for _, part := range b.parts {
		for _, caveat := range distinct(part.caveats()) {
			caveats, where[caveat] = append(caveats, caveat), append(where[caveat], part.Name)
		}
	}
	for _, caveat := range first(distinct(caveats), mostRows) {
		points = append(points, "On "+listed(where[caveat])+": "+caveat)
	}
	return append(b.prose("findings"), doc.List(distinct(points)))
}

// suiteSections has the tables that span the data sets, and then each data set's own report as one section.
func (b *builder) suiteSections() []doc.Section {
	d := new(doc.Document)
	add := sectionAdder(d)
	add("Findings", b.suiteFindings())
	add("Data sets by models", b.prose("models"), b.suiteTables(), b.rankTables(), b.prose("basins"), b.prose("drift"), b.prose("kernels"))
	add("Claims", b.claims(), b.prose("claims"))
	add("Assumptions", b.assumptions())
	add("Published and measured", b.publishedTables())
	for _, part := range first(b.parts, mostDetailed) {
		add("Data set "+part.Name, part.detail())
	}
	if n := len(b.parts); n > mostDetailed {
		add("Other data sets", []doc.Block{doc.Paragraph(fmt.Sprintf("Only the first %d of the %d data sets have a section. results.csv has every run.", mostDetailed, n))})
	}
	return d.Sections
}

// detail returns what the report on one data set says of its runs, with the data set's name in those of its files.
func (b *builder) detail() (blocks []doc.Block) {
	for _, section := range b.sections() {
		blocks = append(blocks, section.Blocks...)
	}
	for i, block := range blocks {
		switch named := block.(type) {
		case doc.Table:
			named.Name, named.Caption = fileName(named.Name, b.Name), b.Name+": "+named.Caption
			blocks[i] = named
		case doc.Figure:
			named.Name, named.Caption = fileName(named.Name, b.Name), b.Name+": "+named.Caption
			blocks[i] = named
		}
	}
	return blocks
}

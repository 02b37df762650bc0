package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/claims"
	"github.com/covlab/covlab/result/stats"
)

// builder holds what several sections read. A section that has nothing to say gives no blocks.
type builder struct {
	*result.Results
	groups     []*result.Group
	measured   map[string][]claims.Measurement
	standings  map[string][][]stats.Standing // by metric
	keyEffects []keyEffect
	styles     map[string]int // by model

	// A suite has these in place of standings and effects.
	parts []*builder // one for each data set
	grids []*grid
}

func newBuilder(r *result.Results) *builder {
	b := &builder{Results: r, groups: r.Groups(), measured: claims.Measurements(r), standings: map[string][][]stats.Standing{}}
	b.styles = map[string]int{}
	for style, groups := range byModel(b.groups) {
		b.styles[groups[0].Model] = style
	}
	for _, d := range r.Datasets {
		b.parts = append(b.parts, newBuilder(r.Only(d)))
	}
	if b.parts != nil {
		b.grids = b.makeGrids()
		return b
	}
	for _, metric := range r.Metrics {
		b.standings[metric] = stats.Standings(&r.Glossary, b.groups, metric, r.Baseline)
	}
	b.keyEffects = b.measureEffects()
	return b
}

func (b *builder) title() string { return cmp.Or(b.Study.Title, b.Name) }

// style gives a model one colour in every figure.
func (b *builder) style(model string) int { return b.styles[model] }

// byModel returns the groups of each model.
func byModel(groups []*result.Group) [][]*result.Group {
	return result.Partition(groups, func(g *result.Group) string { return g.Model })
}

// extent says in a line what was run.
func (b *builder) extent() string {
	line := count(len(b.Runs), "run") + " of " + count(len(byModel(b.groups)), "model")
	swept := b.Swept
	if b.parts != nil {
		line, swept = line+" on "+count(len(b.parts), "data set"), b.parts[0].Swept
	} else if len(b.Data) > 0 {
		line += " on " + b.Data[0].Source
	}
	if len(swept) > 0 {
		line += ", sweeping " + listed(swept)
	}
	return line + "."
}

// sectionAdder returns a function that adds a section to a document, unless it has no blocks.
func sectionAdder(d *doc.Document) func(title string, blocks ...[]doc.Block) {
	return func(title string, blocks ...[]doc.Block) {
		if all := slices.Concat(blocks...); len(all) > 0 {
			d.Sections = append(d.Sections, doc.Section{Title: title, Blocks: all})
		}
	}
}

func (b *builder) document() *doc.Document {
	d := &doc.Document{Title: b.title(), Subtitle: cmp.Or(b.Study.Source, b.extent())}
	if b.parts != nil {
		d.Sections = b.suiteSections()
	} else {
		d.Sections = b.sections()
	}
	add := sectionAdder(d)
	add("Methods", b.methods())
	add("How to repeat this", b.repeat())
	add("Time", b.times())
	nameApart(d)
	return d
}

// sections says all there is to say of the runs on one data set.
func (b *builder) sections() []doc.Section {
	d := new(doc.Document)
	add := sectionAdder(d)
	add("Findings", b.findings())
	add("Claims", b.claims(), b.prose("claims"))
	add("Assumptions", b.assumptions())
	add("Unfinished runs", b.unfinished())
	add("Which settings matter", b.effects(), b.heatMaps())
	add("Models compared", b.prose("models"), b.overview(mostRows), b.wholeData(mostRows), b.differences(), b.rankings(), b.runNotes())
	add("Published and measured", b.publishedTables())
	add("Predictions", b.references(), b.fits(), b.observedAgainstPredicted(), b.calibration(), b.byStation())
	add("Maps", b.fieldMaps())
	add("Variograms", b.variograms())
	add("Kernels", b.prose("kernels"), b.profiles(false), b.lagMaps(false))
	add("Parameters", b.trend(), b.parameters())
	add("Data", b.data())
	add("Diagnostics",
		b.prose("basins"), doc.Folded("Local minima", b.basins(), b.profiles(true), b.lagMaps(true)),
		b.prose("drift"), doc.Folded("Drift", b.drift()),
		doc.Folded("Kernels that are not covariances", b.validity(), b.shiftedLikelihoods()),
		doc.Folded("Learning curves", b.learningCurves()))
	add("Each run", b.eachRun())
	return d.Sections
}

// nameApart numbers the tables and figures whose files would otherwise have one name.
func nameApart(d *doc.Document) {
	taken := map[string]bool{}
	unique := func(kind, name string) string {
		candidate := name
		for n := 2; taken[kind+candidate]; n++ {
			candidate = name + "-" + strconv.Itoa(n)
		}
		taken[kind+candidate] = true
		return candidate
	}
	for _, s := range d.Sections {
		for i, block := range s.Blocks {
			switch named := block.(type) {
			case doc.Table:
				named.Name = unique("table", named.Name)
				s.Blocks[i] = named
			case doc.Figure:
				named.Name = unique("figure", named.Name)
				s.Blocks[i] = named
			}
		}
	}
}

// header starts a table that has a row for each group.
func (b *builder) header(columns ...string) []string {
	return slices.Concat([]string{"Model"}, b.Swept, columns)
}

func (b *builder) row(g *result.Group, cells ...doc.Cell) []doc.Cell {
	return slices.Concat(texts(g.Model), b.settingCells(g.Swept), cells)
}

func (b *builder) runRow(r *result.Run, cells ...doc.Cell) []doc.Cell {
	seed := doc.Cell{}
	if r.Seed != nil {
		seed = numeric(r.SeedText(), float64(*r.Seed))
	}
	return b.row(&result.Group{Model: r.Model, Swept: r.Swept}, append([]doc.Cell{literalCell(result.Literal(r.Split.Name)), seed}, cells...)...)
}

func (b *builder) settingCells(swept []result.Setting) []doc.Cell {
	var cells []doc.Cell
	for _, value := range b.SweptValues(swept) {
		cells = append(cells, literalCell(result.Literal(value)))
	}
	return cells
}

// runsCell says how many of a group's runs a result rests on, and counts those that diverged or failed.
func runsCell(g *result.Group, used int) doc.Cell {
	cell := whole(used)
	if used < len(g.Runs) {
		cell.Text = outOf(used, len(g.Runs)).Text
	}
	for _, status := range []result.Status{result.Diverged, result.Failed} {
		if n := g.Count(status); n > 0 {
			cell.Text += fmt.Sprintf(", %d %s", n, status)
		}
	}
	return cell
}

// axis returns a coordinate of the data, or a bare one if the data do not name it.
func axis(d result.Data, i int) result.Axis {
	if i < len(d.Axes) {
		return d.Axes[i]
	}
	return result.Axis{Name: "axis " + strconv.Itoa(i+1)}
}

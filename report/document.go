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
}

func newBuilder(r *result.Results) *builder {
	b := &builder{Results: r, groups: r.Groups(), measured: claims.Measurements(r), standings: map[string][][]stats.Standing{}}
	for _, metric := range r.Metrics {
		b.standings[metric] = stats.Standings(&r.Glossary, b.groups, metric, r.Baseline)
	}
	b.keyEffects = b.measureEffects()
	return b
}

func (b *builder) title() string { return cmp.Or(b.Study.Title, b.Name) }

// byModel returns the groups of each model.
func byModel(groups []*result.Group) [][]*result.Group {
	return result.Partition(groups, func(g *result.Group) string { return g.Model })
}

// extent says in a line what was run.
func (b *builder) extent() string {
	line := count(len(b.Runs), "run") + " of " + count(len(byModel(b.groups)), "model")
	if len(b.Data) > 0 {
		line += " on " + b.Data[0].Source
	}
	if len(b.Swept) > 0 {
		line += ", sweeping " + listed(b.Swept)
	}
	return line + "."
}

func (b *builder) document() *doc.Document {
	d := &doc.Document{Title: b.title(), Subtitle: cmp.Or(b.Study.Source, b.extent())}
	add := func(title string, blocks ...[]doc.Block) {
		if all := slices.Concat(blocks...); len(all) > 0 {
			d.Sections = append(d.Sections, doc.Section{Title: title, Blocks: all})
		}
	}
	add("Findings", b.findings())
	add("Claims", b.claims(), b.prose("claims"))
	add("Assumptions", b.assumptions())
	add("Unfinished runs", b.unfinished())
	add("Which settings matter", b.effects(), b.heatMaps())
	add("Models compared", b.prose("models"), b.overview(mostRows), b.wholeData(mostRows), b.differences(), b.rankings(), b.runNotes(), b.shiftedLikelihoods())
	add("Published and measured", b.publishedTables())
	add("Forecasts and left-out data", b.references(), b.calibration(), b.byStation())
	add("Local minima", b.prose("basins"), b.basins())
	add("Drift", b.prose("drift"), b.drift())
	add("Kernels", b.prose("kernels"), b.profiles(), b.lagMaps(), b.validity(), b.parameters())
	add("Learning curves", b.learningCurves())
	add("Data", b.data())
	add("Each run", b.eachRun())
	add("Methods", b.methods())
	add("How to repeat this", b.repeat())
	add("Time", b.times())
	nameApart(d)
	return d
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
	return b.row(&result.Group{Model: r.Model, Swept: r.Swept}, append([]doc.Cell{seed}, cells...)...)
}

func (b *builder) settingCells(swept []result.Setting) []doc.Cell {
	cells := texts(b.SweptValues(swept)...)
	for i, cell := range cells {
		cells[i].Value, cells[i].Numeric = result.Literal(cell.Text).Number()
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

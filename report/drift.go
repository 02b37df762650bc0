package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// stepName reads "day" for steps of one day, and "6 hours" for steps of six hours.
func stepName(d result.Data) string {
	step := cmp.Or(axis(d, 2).Unit, "step")
	if !strings.Contains(step, " ") {
		return strings.TrimSuffix(step, "s")
	}
	return step
}

func speedUnit(d result.Data) string {
	return strings.TrimSpace(axis(d, 0).Unit + " per " + stepName(d))
}

func (b *builder) drift() []doc.Block {
	t := doc.Table{
		Name: "drift", Caption: "Drift: where the symmetrised kernel peaks one time step later.",
		Header: b.header(b.tagHeading(), "Runs", "Peak east", "Peak north", "Borne out", "Bearing", "Speed", "Unit"),
		Notes: []string{"A run's drift is borne out when the data's own correlations lean the same way, well beyond chance; only those runs give a bearing and a speed. " +
			"The bearing is their circular mean, clockwise from north, towards which the pattern moves. The speed is their median, with its range. " +
			"A peak on the edge of the search has a direction but no speed. For a kernel that is lowest near lag zero, the trough is used."},
	}
	var leaning []*result.Run
	for _, g := range b.groups {
		for _, runs := range b.byTags(g) {
			east, north := result.SampleOf(runs, "drift_east"), result.SampleOf(runs, "drift_north")
			if len(east) == 0 || isSeries(b.DataOf(runs[0])) {
				continue
			}
			leaning = append(leaning, east.Runs()...)
			bearings, speed, unit := result.SampleOf(runs, "drift_bearing").Sorted(), valueSpread(runs, "drift_speed"), ""
			if speed.Numeric {
				unit = speedUnit(b.DataOf(runs[0]))
			}
			t.Rows = append(t.Rows, b.row(g, text(b.tagText(runs[0])), runsCell(g, len(runs)), whole(positives(east)), whole(positives(north)),
				whole(len(bearings)), bearingCell(bearings), speed, text(unit)))
		}
	}
	if leaning == nil {
		return nil
	}
	blocks := finish(t)
	if len(result.SampleOf(leaning, "drift_bearing")) == 0 {
		blocks = append([]doc.Block{doc.Paragraph("Some kernels lean one way, but the data do not bear out any drift.")}, blocks...)
	}
	return append(blocks, b.driftFigure(leaning)...)
}

func positives(s result.Sample) int {
	return len(slices.DeleteFunc(s.Sorted(), func(x float64) bool { return x <= 0 }))
}

func bearingCell(degrees []float64) doc.Cell {
	if len(degrees) == 0 {
		return doc.Cell{}
	}
	radians := make([]float64, len(degrees))
	for i, d := range degrees {
		radians[i] = d * math.Pi / 180
	}
	mean := math.Mod(math.Round(stat.CircularMean(radians, nil)*180/math.Pi)+360, 360)
	points := []string{"N", "NE", "E", "SE", "S", "SW", "W", "NW"}
	return numeric(fmt.Sprintf("%.0f° (%s)", mean, points[int(mean/45+0.5)%len(points)]), mean)
}

func (b *builder) driftFigure(runs []*result.Run) []doc.Block {
	const most = 200
	if len(runs) < 2 {
		return nil
	}
	d := b.DataOf(runs[0])
	runs = slices.DeleteFunc(runs, func(r *result.Run) bool { return axis(b.DataOf(r), 0) != axis(d, 0) })
	panel := figure.Panel{Square: true}
	extent := 0.0
	for style, alike := range first(result.Partition(runs, func(r *result.Run) string { return bracketed(r.Model, b.tagText(r)) }), mostSeries) {
		s := figure.Series{Name: bracketed(alike[0].Model, b.tagText(alike[0])), Mark: figure.Dots, Style: style}
		for _, r := range thinned(alike, most) {
			values := r.Bulk().Values
			east, north := values["drift_east"], values["drift_north"]
			s.X, s.Y, extent = append(s.X, east), append(s.Y, north), max(extent, math.Abs(east), math.Abs(north))
		}
		panel.Series = append(panel.Series, s)
	}
	panel.X = figure.Axis{Label: bracketed("east", speedUnit(d)), Rules: []float64{0}, Covers: []float64{-extent, extent}}
	panel.Y = panel.X
	panel.Y.Label = bracketed("north", speedUnit(d))
	return []doc.Block{doc.Figure{
		Name: "drift", Drawing: figure.Figure{Panels: []figure.Panel{panel}, Height: 3},
		Caption: "Where each run's kernel peaks one time step later, or has its trough if it is lowest near lag zero. With no drift a run would lie on the cross hairs. " +
			"The search ends at twice the stations' extent, so a dot that far out gives only a direction.",
		Alt: "A dot for each run's drift, east against north. The table above counts the runs on each side.",
	}}
}

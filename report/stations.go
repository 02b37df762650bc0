package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// stationScores are one model's or reference's scores, by the name of the station.
type stationScores struct {
	name string
	of   map[string]float64 // the mean over runs
}

func newStationScores(name string, sample result.Sample) stationScores {
	s, runs := stationScores{name, map[string]float64{}}, map[string]float64{}
	for _, r := range sample {
		score := r.Whole()
		for i, station := range score.Stations {
			s.of[station] += score.ByStation[i]
			runs[station]++
		}
	}
	for station, n := range runs {
		s.of[station] /= n
	}
	return s
}

// byStation maps each protocol's first metric and its bias. A small network also has a table for each metric.
func (b *builder) byStation() []doc.Block {
	const mostModels, fewestMapped, mostListed = 12, 3, 15
	var maps, tables []doc.Block
	mapped := map[string]bool{}
	for _, metric := range distinct(slices.Concat(b.rankedMetrics(), b.Metrics)) {
		all := b.leaders(metric)
		if len(all) == 0 || all[0].Sample[0].Whole().ByStation == nil {
			continue
		}
		leaders, protocol, stations := first(all, mostModels), b.Glossary.ProtocolOf(metric), all[0].Sample[0].Whole().Stations
		var columns []stationScores
		notes := []string{"Scores are means over any seeds."}
		if len(b.groups) > len(byModel(b.groups)) {
			notes = append(notes, "Each model is at its best settings.")
		}
		for _, s := range leaders {
			columns, notes = append(columns, newStationScores(apartLabel(s.Label(), s.Sample.Apart()), s.Sample)), append(notes, apartNote(s.Model, metric, s.Sample.Apart()))
		}
		for _, reference := range protocol.References {
			if sample := b.referenceSample([]*result.Group{leaders[0].Group}, metric, reference.Name); sample != nil {
				columns = append(columns, newStationScores(referenceName(reference), sample))
			}
		}
		if signed := b.isSigned(metric); len(stations) >= fewestMapped && (!mapped[protocol.Name] || signed) {
			mapped[protocol.Name] = true
			maps = append(maps, b.stationMap(metric, b.DataOf(leaders[0].Runs[0]), columns[:len(leaders)], columns[len(leaders):], notes))
		}
		if 1 < len(stations) && len(stations) <= mostListed {
			tables = append(tables, b.stationTable(metric, stations, columns, append(notes, only(len(leaders) < len(all), fmt.Sprintf("These are the best %d models.", mostModels))))...)
		}
	}
	return append(maps, tables...)
}

// isSigned reports whether a metric is best at zero, as a bias is.
func (b *builder) isSigned(metric string) bool {
	m := b.metric(metric)
	return m.Direction == result.OnTarget && m.Target == 0
}

func (b *builder) stationTable(metric string, stations []string, columns []stationScores, notes []string) []doc.Block {
	t := doc.Table{Name: fileName("stations", metric), Caption: "By station: " + explain(b.Results, metric), Header: []string{"Station"}, Notes: []string{prose(notes...)}}
	for _, c := range columns {
		t.Header = append(t.Header, c.name)
	}
	for _, station := range stations {
		row := texts(station)
		for _, c := range columns {
			var cell doc.Cell
			if mean, scored := c.of[station]; scored {
				cell = numeric(brief(mean), mean)
			}
			row = append(row, cell)
		}
		tellApart(pointers(row))
		t.Rows = append(t.Rows, row)
	}
	return finish(t)
}

// stationMap has a panel for each of the best models, and one for the last reference, which is the hardest to beat.
func (b *builder) stationMap(metric string, d result.Data, models, references []stationScores, notes []string) doc.Figure {
	const mostModels, mostLabelled, mostLarge = 3, 30, 100
	shown := first(models, mostModels)
	columns := slices.Concat(shown, references[max(0, len(references)-1):])
	var f figure.Figure
	worst := ""
	for i, c := range columns {
		dots := figure.Series{Mark: figure.Discs}
		var names []string
		for _, s := range d.Stations {
			if mean, scored := c.of[s.Name]; scored {
				dots.X, dots.Y, dots.Shades, names = append(dots.X, s.East), append(dots.Y, s.North), append(dots.Shades, mean), append(names, s.Name)
			}
		}
		if len(names) > mostLarge {
			dots.Mark = figure.Dots
		}
		series := []figure.Series{dots}
		if i == 0 && names != nil {
			k, crowded := floats.MaxIdx(losses(b.metric(metric), dots.Shades)), len(names) > mostLabelled
			worst = fmt.Sprintf("The worst station of %s is %s%s, at %s.", c.name, names[k], only(crowded, ", under the cross"), brief(dots.Shades[k]))
			if crowded { // a name would hide other stations
				series = append(series, figure.Series{Mark: figure.Cross, X: dots.X[k : k+1], Y: dots.Y[k : k+1]})
			} else {
				series[0].Labels = make([]string, len(names))
				series[0].Labels[k] = names[k]
			}
		}
		heat := figure.Heat{Label: b.metricLabel(metric), Signed: b.isSigned(metric)}
		f.Panels = append(f.Panels, figure.Panel{Title: c.name, Square: true, X: labelled(axis(d, 0)), Y: labelled(axis(d, 1)), Heat: &heat, Series: series})
	}
	best := f.Panels[0].Series[0]
	f.Height = mapHeight(extent(best.X), extent(best.Y))
	if len(best.X) > mostLarge && len(columns) <= 2 {
		f.Columns, f.Height = 1, 3.4
	}
	apart := shareShades(f.Panels)
	return doc.Figure{
		Name: fileName("stations", metric), Drawing: f, Alt: "Maps of the stations, coloured by " + metric + ". " + worst,
		Caption: prose("By station: "+explain(b.Results, metric), prose(notes...),
			only(len(shown) < len(models), fmt.Sprintf("These are the best %d models.", mostModels)),
			only(len(columns) > 1, "The panels share one colour scale."), ownScaleNote(apart), worst),
	}
}

// shareShades puts panels of shaded dots on one colour scale. Those that would flatten the first keep their own, and it returns their titles.
func shareShades(panels []figure.Panel) (apart []string) {
	const farther = 3
	size := func(p figure.Panel) float64 { return floats.Norm(p.Series[0].Shades, math.Inf(1)) }
	var shared []float64
	var sharing []*figure.Heat
	for _, p := range panels {
		if size(p) > farther*size(panels[0]) {
			apart = append(apart, p.Title)
		} else {
			shared, sharing = append(shared, p.Series[0].Shades...), append(sharing, p.Heat)
		}
	}
	for _, heat := range sharing {
		heat.Covers = shared
	}
	return apart
}

// extent is the distance between the ends of some values.
func extent(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Max(values) - slices.Min(values)
}

// losses turns scores so that larger is worse.
func losses(m result.Metric, scores []float64) []float64 {
	turned := make([]float64, len(scores))
	for i, x := range scores {
		turned[i] = -float64(m.Direction) * x
		if m.Direction == result.OnTarget {
			turned[i] = math.Abs(x - m.Target)
		}
	}
	return turned
}

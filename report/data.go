package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// data describes the first preparation of the data in full, and says how any others differ.
func (b *builder) data() []doc.Block {
	if len(b.Data) == 0 {
		return nil
	}
	d := b.Data[0]
	facts := doc.Table{Name: "data", Caption: "The data: " + sentence(d.Source), Header: []string{"Item", "As read and prepared"}, Notes: []string{only(d.Credit != "", "Source: "+sentence(d.Credit))}}
	for _, f := range d.Facts {
		facts.Rows = append(facts.Rows, texts(f.Name, f.Text))
	}
	blocks := finish(facts)
	notes := slices.Clone(d.Notes)
	others := doc.Table{Name: "data-swept", Caption: "How the other preparations of the data differ. The figures show the first.", Header: []string{"Used by", "Item", "As read and prepared"}}
	users := map[string][]string{} // of each first split
	for _, g := range b.groups {
		users[g.Runs[0].Data] = append(users[g.Runs[0].Data], cmp.Or(result.Describe(g.Shared()), g.Model))
	}
	for _, other := range b.Data[1:] {
		notes = append(notes, other.Notes...)
		for _, f := range other.Facts {
			if users[other.Digest] != nil && !slices.Contains(d.Facts, f) {
				others.Rows = append(others.Rows, texts(listed(distinct(users[other.Digest])), f.Name, f.Text))
			}
		}
	}
	if notes != nil {
		blocks = append(blocks, doc.List(remarks(notes)))
	}
	return slices.Concat(blocks, finish(others), stationFigure(d), timeFigure(d), correlationFigure(d))
}

// stationFigure maps the stations, and shows which do not fit the rest.
func stationFigure(d result.Data) []doc.Block {
	const mostNamed, mostDrawn = 25, 2000
	if len(d.Stations) < 2 {
		return nil
	}
	places := figure.Panel{Title: "Stations", Square: true, X: labelled(axis(d, 0)), Y: labelled(axis(d, 1))}
	misfits := figure.Panel{Title: "Fit to the rest", X: figure.Axis{Label: "correlation less the usual", Rules: []float64{0}}, Y: figure.Axis{Label: "rank"}}
	ordered := slices.SortedStableFunc(slices.Values(d.Stations), func(a, b result.Station) int { return cmp.Compare(a.Misfit, b.Misfit) })
	ordered = thinned(ordered, mostDrawn)
	named := len(ordered) <= mostNamed
	var outliers []string
	for style, name := range []string{"station", "does not fit the rest"} {
		at := figure.Series{Name: name, Mark: figure.Dots, Style: style}
		if style == 0 && len(ordered) > 4*mostNamed {
			at.Mark = figure.Specks
		}
		misfit := at
		for i, s := range ordered {
			if s.Outlier != (style == 1) {
				continue
			}
			at.X, at.Y, misfit.X, misfit.Y = append(at.X, s.East), append(at.Y, s.North), append(misfit.X, s.Misfit), append(misfit.Y, float64(i))
			if named || s.Outlier && len(ordered) <= 4*mostNamed {
				at.Labels = append(at.Labels, s.Name)
			}
			if s.Outlier {
				outliers = append(outliers, s.Name)
			}
		}
		if at.X != nil {
			places.Series, misfits.Series = append(places.Series, at), append(misfits.Series, misfit)
		}
	}
	if outliers == nil { // which leaves a legend nothing to tell apart
		places.Series[0].Name, misfits.Series[0].Name = "", ""
	}
	if named {
		misfits.Y.Label = ""
		for _, s := range ordered {
			misfits.Y.Names = append(misfits.Y.Names, s.Name)
		}
	}
	verdict := "No station stands out from the rest."
	if outliers != nil {
		verdict = "Standing out from the rest: " + sentence(listed(outliers))
	}
	return []doc.Block{doc.Figure{
		Name: "stations", Drawing: figure.Figure{Panels: []figure.Panel{places, misfits}, Height: 3.3},
		Caption: "The stations, and how far each one's correlations with the others are from those usual at the same distances. " + verdict,
		Alt:     fmt.Sprintf("A map of %s, beside a dot for each one's misfit. %s", count(len(d.Stations), "station"), verdict),
	}}
}

// timeAxis is for the steps of station data.
func timeAxis(d result.Data) figure.Axis {
	if d.Clock.Step == 0 { // as in results of format version 1
		return figure.Axis{Label: d.Coverage.Label}
	}
	return figure.Axis{Label: cmp.Or(only(d.Clock.Dated, "date"), "time"), Clock: new(figure.Clock(d.Clock))}
}

func timeFigure(d result.Data) []doc.Block {
	f := figure.Figure{Height: 2.1}
	var shown []string
	if slices.ContainsFunc(d.Coverage.Y, func(share float64) bool { return share < 1 }) {
		shown = append(shown, "the share of stations observed over time")
		f.Panels = append(f.Panels, figure.Panel{
			Title: "Coverage", X: timeAxis(d), Y: figure.Axis{Label: "share observed", Covers: []float64{0, 1}},
			Series: []figure.Series{{X: d.Coverage.X, Y: d.Coverage.Y}},
		})
	}
	if len(d.Season.X) > 0 {
		shown = append(shown, "the season that fits all stations pooled")
		f.Panels = append(f.Panels, figure.Panel{
			Title: "Season", X: figure.Axis{Label: d.Season.Label}, Y: figure.Axis{Label: transformedUnit(d)},
			Series: []figure.Series{
				{Name: "mean of the data", Mark: figure.Specks, Style: figure.Neutral, X: d.Seasonal.X, Y: d.Seasonal.Y},
				{Name: "fitted season", X: d.Season.X, Y: d.Season.Y},
			},
		})
	}
	if shown == nil {
		return nil
	}
	return []doc.Block{doc.Figure{Name: "coverage", Drawing: f, Caption: "The data in time: " + listed(shown) + ".", Alt: "Curves of " + listed(shown) + "."}}
}

func correlationFigure(d result.Data) []doc.Block {
	const most = 800
	if len(d.Pairs) == 0 && len(d.Autocorrelation.X) == 0 {
		return nil
	}
	series := []figure.Series{
		{Name: "same time", Mark: figure.Specks}, {Name: "one step apart", Mark: figure.Specks, Style: 2},
		{Name: "with a station that does not fit", Mark: figure.Dots, Style: 1},
	}
	for _, p := range thinned(d.Pairs, most) {
		from, to := d.Stations[p.From], d.Stations[p.To]
		s := &series[min(1, p.TimeLag)]
		if p.TimeLag == 0 && (from.Outlier || to.Outlier) {
			s = &series[2]
		}
		s.X, s.Y = append(s.X, math.Hypot(to.East-from.East, to.North-from.North)), append(s.Y, p.Correlation)
	}
	correlation := figure.Axis{Label: "correlation", Covers: []float64{0, 1}}
	panels, against := []figure.Panel{
		{
			Title: "Between stations", X: figure.Axis{Label: bracketed("distance", distanceUnit(d)), Covers: []float64{0}}, Y: correlation,
			Series: slices.DeleteFunc(series, func(s figure.Series) bool { return s.X == nil }),
		},
		{
			Title: "At one station", X: figure.Axis{Label: d.Autocorrelation.Label}, Y: correlation,
			Series: []figure.Series{{Mark: figure.LinkedDots, X: d.Autocorrelation.X, Y: d.Autocorrelation.Y}},
		},
	}, "against distance and against time lag"
	shareRange(panels)
	if len(d.Pairs) == 0 {
		panels, against = panels[1:], "against time lag"
	}
	return []doc.Block{doc.Figure{
		Name: "correlations", Drawing: figure.Figure{Height: 2.3, Panels: panels},
		Caption: "Correlations of the prepared values in the training period, " + against + ".", Alt: "Dots of correlation " + against + ".",
	}}
}

// isSeries reports whether station data have one station, so that nothing in space can be said of them.
func isSeries(d result.Data) bool { return len(d.Stations) == 1 }

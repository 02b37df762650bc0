package report

import (
	"github.com/covlab/covlab/report/figure"
	"github.com/covlab/covlab/result"
)

// Plot draws a prediction in one of [figure.Formats].
func Plot(p *result.Plot, format string) ([]byte, error) {
	if p.Band != nil {
		return bandFigure(p.Band, p.Value).Render(format)
	}
	return mapsFigure(p.Maps, p.Value).Render(format)
}

func bandFigure(b *result.Band, value string) figure.Figure {
	mean := figure.Series{Name: "mean and 95% interval of an observation", X: b.X, Y: b.Mean, Low: b.Low, High: b.High}
	if b.Low == nil {
		mean.Name = "mean"
	} else if b.Latent {
		mean.Name = "mean and 95% interval, without noise"
	}
	panel := figure.Panel{X: labelled(b.Axis), Y: figure.Axis{Label: value}, Series: []figure.Series{mean}}
	for _, sample := range b.Samples {
		panel.Series = append(panel.Series, figure.Series{Name: "samples", Mark: figure.Thread, Style: 1, X: b.X, Y: sample})
	}
	panel.Series = append(panel.Series, cloud("data", b.DataX, b.DataY))
	return figure.Figure{Panels: []figure.Panel{panel}, Height: 3.4}
}

// mapsFigure sets the mean and the sd side by side. Station data have one unit on both axes.
func mapsFigure(m *result.Maps, value string) figure.Figure {
	sites := cloud("sites of the data", m.SiteX, m.SiteY)
	sites.Style = 1
	if sites.Mark == figure.Dots { // vermilion shows on every shade
		sites.Mark = figure.Cross
	}
	panel := func(title string, values []float64) figure.Panel {
		if m.Time != "" {
			title += ", " + m.Time
		}
		return figure.Panel{
			Title: title, X: labelled(m.Axes[0]), Y: labelled(m.Axes[1]), Square: m.Time != "",
			Heat: &figure.Heat{Label: value, X: m.X, Y: m.Y, Values: values}, Series: []figure.Series{sites},
		}
	}
	f := figure.Figure{Panels: []figure.Panel{panel("Mean", m.Mean)}}
	if m.SD != nil {
		f.Panels = append(f.Panels, panel("Standard deviation", m.SD))
	}
	return f
}

func labelled(a result.Axis) figure.Axis { return figure.Axis{Label: bracketed(a.Name, a.Unit)} }

// cloud shows data as dots, and many as an even selection of specks.
func cloud(name string, x, y []float64) figure.Series {
	const few, most = 60, 5000
	s := figure.Series{Name: name, Mark: figure.Dots, Style: figure.Neutral}
	if len(x) > few {
		s.Mark = figure.Specks
	}
	if len(x) > most {
		s.Name += " (a selection)"
	}
	for i := 0; i < len(x); i += (len(x) + most - 1) / most {
		s.X, s.Y = append(s.X, x[i]), append(s.Y, y[i])
	}
	return s
}

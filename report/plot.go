package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

// mapsFigure sets the mean and the sd side by side: as cells where the points lie on a grid, and otherwise as dots.
// Of the data's sites it shows those among the points.
func mapsFigure(m *result.Maps, value string) figure.Figure {
	var siteX, siteY []float64
	left, right, bottom, top := slices.Min(m.X), slices.Max(m.X), slices.Min(m.Y), slices.Max(m.Y)
	for i, x := range m.SiteX {
		if y := m.SiteY[i]; left <= x && x <= right && bottom <= y && y <= top {
			siteX, siteY = append(siteX, x), append(siteY, y)
		}
	}
	sites := cloud("sites of the data", siteX, siteY)
	sites.Style = 1
	if sites.Mark == figure.Dots { // vermilion shows on every shade
		sites.Mark = figure.Cross
	}
	aspect := (right - left) / (top - bottom)
	toScale := 1/mostAspect <= aspect && aspect <= mostAspect
	panel := func(title string, values []float64) figure.Panel {
		if m.Time != "" {
			title += ", " + m.Time
		}
		p := figure.Panel{Title: title, X: labelled(m.Axes[0]), Y: labelled(m.Axes[1]), Square: toScale, Heat: gridded(m.X, m.Y, values)}
		if p.Heat == nil {
			p.Heat, p.Series = new(figure.Heat), []figure.Series{{Mark: figure.Dots, X: m.X, Y: m.Y, Shades: values}}
		}
		p.Heat.Label = value
		if siteX != nil {
			p.Series = append(p.Series, sites)
		}
		return p
	}
	f := figure.Figure{Panels: []figure.Panel{panel("Mean", m.Mean)}}
	if m.SD != nil {
		f.Panels = append(f.Panels, panel("Standard deviation", m.SD))
	}
	return f
}

// gridded returns the values as cells, with NaN where there is no point, or nil unless the points fill a tenth of an even grid.
func gridded(x, y, values []float64) *figure.Heat {
	heat := &figure.Heat{X: lattice(x), Y: lattice(y)}
	cells := len(heat.X) * len(heat.Y)
	if cells == 0 || cells > 10*len(values) {
		return nil
	}
	heat.Values = slices.Repeat([]float64{math.NaN()}, cells)
	place := func(x float64, lines []float64) int { return int(math.Round((x - lines[0]) / (lines[1] - lines[0]))) }
	for i, value := range values {
		heat.Values[place(y[i], heat.Y)*len(heat.X)+place(x[i], heat.X)] = value
	}
	return heat
}

// lattice returns the evenly spaced lines on which three or more coordinates lie, or nil.
func lattice(x []float64) []float64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(x)))
	if len(distinct) < 3 {
		return nil
	}
	first, last, step := distinct[0], distinct[len(distinct)-1], math.Inf(1)
	for i, next := range distinct[1:] {
		step = min(step, next-distinct[i])
	}
	steps := math.Round((last - first) / step)
	step = (last - first) / steps
	offGrid := func(x float64) bool { return math.Abs(math.Remainder(x-first, step)) > 0.05*step }
	if steps > 2*float64(len(distinct)) || slices.ContainsFunc(distinct, offGrid) {
		return nil
	}
	return floats.Span(make([]float64, int(steps)+1), first, last)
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

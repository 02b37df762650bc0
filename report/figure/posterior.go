package figure

// Band is a prediction along one input: its mean, its interval, and the data.
type Band struct {
	XLabel, YLabel string
	X, Mean        []float64   // X ascends
	Low, High      []float64   // nil when the model gives no spread
	Interval       string      // what Low and High are, such as "95% interval"
	Samples        [][]float64 // curves over X
	DataX, DataY   []float64
}

// Figure lays the prediction out.
func (b Band) Figure() Figure {
	mean := Series{Name: "mean", X: b.X, Y: b.Mean, Low: b.Low, High: b.High}
	if b.Low != nil {
		mean.Name = "mean and " + b.Interval
	}
	panel := Panel{X: Axis{Label: b.XLabel}, Y: Axis{Label: b.YLabel}, Series: []Series{mean}}
	for _, sample := range b.Samples {
		panel.Series = append(panel.Series, Series{Name: "samples", Mark: Thread, Style: 1, X: b.X, Y: sample})
	}
	panel.Series = append(panel.Series, cloud("data", b.DataX, b.DataY))
	return Figure{Panels: []Panel{panel}, Height: 3.4}
}

// Maps is a prediction over a grid of two inputs, with the sites of the data.
type Maps struct {
	XLabel, YLabel, ValueLabel string
	X, Y                       []float64 // evenly spaced and ascending
	Mean, SD                   []float64 // [row*len(X)+column]; SD is nil when the model gives none
	SiteX, SiteY               []float64
	Square                     bool // both inputs have one unit
}

// Figure lays the maps out side by side.
func (m Maps) Figure() Figure {
	sites := cloud("sites of the data", m.SiteX, m.SiteY)
	if sites.Style = 1; sites.Mark == Dots { // vermilion shows on every shade
		sites.Mark = Cross
	}
	panel := func(title string, values []float64) Panel {
		return Panel{
			Title: title, X: Axis{Label: m.XLabel}, Y: Axis{Label: m.YLabel}, Square: m.Square,
			Heat: &Heat{Label: m.ValueLabel, X: m.X, Y: m.Y, Values: values}, Series: []Series{sites},
		}
	}
	f := Figure{Panels: []Panel{panel("Mean", m.Mean)}}
	if m.SD != nil {
		f.Panels = append(f.Panels, panel("Standard deviation", m.SD))
	}
	return f
}

// cloud shows data as dots, and many as an even selection of specks.
func cloud(name string, x, y []float64) Series {
	const few, most = 60, 5000
	s := Series{Name: name, Mark: Dots, Style: Neutral}
	if len(x) > few {
		s.Mark = Specks
	}
	if len(x) > most {
		s.Name += " (a selection)"
	}
	for i := 0; i < len(x); i += (len(x) + most - 1) / most {
		s.X, s.Y = append(s.X, x[i]), append(s.Y, y[i])
	}
	return s
}

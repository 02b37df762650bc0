// Package figure draws declared figures with gonum/plot, as SVG, PDF or PNG.
// Any numbers are safe to give it: those that cannot be drawn are left out.
package figure

import (
	"bytes"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Figure is a grid of panels above one legend.
type Figure struct {
	Panels  []Panel
	Columns int     // by default up to 2
	Height  float64 // of a panel, in inches; by default 2.6
}

// Panel is one pair of axes.
type Panel struct {
	Title  string
	X, Y   Axis
	Square bool // one unit is as long on both axes
	Heat   *Heat
	Series []Series
}

// Axis describes one side of a panel.
type Axis struct {
	Label  string
	Log    bool      // unless a value is not positive
	Clock  *Clock    // if the values stand for times
	Names  []string  // of the categories at 0, 1, 2, ...
	Rules  []float64 // where to draw a line across the panel
	Covers []float64 // values to keep in view, beside the data
	Limits []float64 // if set, the exact ends; the data must lie between them
}

// Mark says how a series is drawn.
type Mark int

// A Line's interval is a band, and that of Dots or LinkedDots is a bar.
const (
	Line Mark = iota
	Dots
	LinkedDots
	Specks // small dots, for clouds of data
	Thread // a thin, faint line
	Discs  // large dots, whose shades can be read
	Cross  // stands out on a heat map
)

// Neutral is the Style of data and references, which are drawn in grey, and Black that of data that must stand out from them.
const (
	Neutral = -1
	Black   = -2
)

// Series is a set of points, with an optional interval about each.
type Series struct {
	Name      string // in the legend; empty for none
	Mark      Mark
	Style     int  // picks a colour, with a dash and a shape to match
	Solid     bool // its line has no dashes, whatever the Style
	X, Y      []float64
	Low, High []float64
	Sideways  bool      // the intervals are about X
	Shades    []float64 // colour each dot on the scale of the panel's Heat
	Labels    []string  // written beside each dot
}

// Heat is a grid of values and its colour bar. With no Values it is only a scale for Series.Shades.
type Heat struct {
	Label  string
	X, Y   []float64 // evenly spaced and ascending
	Values []float64 // Values[row*len(X)+column], rows along Y
	Texts  []string  // if set, cells are drawn apart, each with its text
	Covers []float64 // values to keep on the scale, beside its own
	Blocks bool      // X and Y are the edges of cells, and so one longer, and each cell has one colour
	Signed bool      // the scale is symmetric about zero, from blue to red
}

// width is that of every figure: the text of an A4 page.
const width = 6.3 * vg.Inch

// Render draws the figure in one of Formats. Equal figures give equal bytes.
func (f Figure) Render(format string) ([]byte, error) {
	l := f.layout()
	canvas, err := newCanvas(format, l.height)
	if err != nil {
		return nil, err
	}
	page := draw.NewCanvas(canvas, width, l.height)
	fillRectangle(page, white, page.Rectangle)
	for i, panel := range f.Panels {
		panel.draw(draw.Canvas{Canvas: canvas, Rectangle: l.panels[i]})
	}
	l.legend.draw(page)
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// drawable reports whether x is a number small enough for ranges and their margins to stay finite.
func drawable(x float64) bool { return math.Abs(x) < 1e300 }

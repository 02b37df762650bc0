package figure

import (
	"cmp"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// gap is the margin round each panel.
const gap vg.Length = 4

// layout says where the parts of a figure go.
type layout struct {
	height vg.Length
	panels []vg.Rectangle
	legend legend
}

func (f Figure) columns() int { return cmp.Or(f.Columns, max(1, min(2, len(f.Panels)))) }

// Narrowed returns a figure of one column with its panels half as wide, as a phone needs them. Any other is narrow already.
func (f Figure) Narrowed() (narrow Figure, changed bool) {
	if changed = f.columns() == 1; changed {
		f.Columns = 2
	}
	return f, changed
}

func (f Figure) layout() layout {
	columns, panelHeight := f.columns(), 2.6*vg.Inch
	if f.Height > 0 {
		panelHeight = vg.Length(f.Height) * vg.Inch
	}
	rows := max(1, (len(f.Panels)+columns-1)/columns)
	l := layout{legend: newLegend(f.Panels)}
	l.height = vg.Length(rows)*panelHeight + l.legend.height()
	grid := draw.Canvas{Min: vg.Point{Y: l.legend.height()}, Max: vg.Point{X: width, Y: l.height}}
	tiles := draw.Tiles{Cols: columns, Rows: rows, PadX: 3 * gap, PadY: 2 * gap, PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: 2 * gap}
	for i := range f.Panels {
		l.panels = append(l.panels, tiles.At(grid, i%columns, i/columns).Rectangle)
	}
	return l
}

// Piece is a rectangle of a drawn figure, as shares of the figure's width and height from its top left corner.
type Piece struct {
	Left, Top, Width, Height float64
	Aspect                   float64 // its own width over its height
}

// Pieces returns where each panel and each entry of the legend is drawn, so that a narrow screen can show them one by one.
func (f Figure) Pieces() (panels, legend []Piece) {
	l := f.layout()
	piece := func(r vg.Rectangle) Piece {
		size := r.Size()
		return Piece{float64(r.Min.X / width), float64(1 - r.Max.Y/l.height), float64(size.X / width), float64(size.Y / l.height), float64(size.X / size.Y)}
	}
	margin := vg.Point{X: gap, Y: gap}
	for _, r := range l.panels {
		panels = append(panels, piece(vg.Rectangle{Min: r.Min.Sub(margin), Max: r.Max.Add(margin)}))
	}
	for _, r := range l.legend.entries() {
		legend = append(legend, piece(r))
	}
	return panels, legend
}

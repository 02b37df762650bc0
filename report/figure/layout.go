package figure

import (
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

func (f Figure) layout() layout {
	columns, panelHeight := f.Columns, 2.6*vg.Inch
	if columns == 0 {
		columns = max(1, min(2, len(f.Panels)))
	}
	if f.Height > 0 {
		panelHeight = vg.Length(f.Height) * vg.Inch
	}
	rows := max(1, (len(f.Panels)+columns-1)/columns)
	l := layout{legend: newLegend(f.Panels)}
	l.height = vg.Length(rows)*panelHeight + l.legend.height()
	grid := draw.Canvas{Min: vg.Point{Y: l.legend.height()}, Max: vg.Point{X: width, Y: l.height}}
	tiles := draw.Tiles{Cols: columns, Rows: rows, PadX: 3 * gap, PadY: 2 * gap, PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: 2 * gap}
	for i, panel := range f.Panels {
		tile := tiles.At(grid, i%columns, i/columns)
		if panel.Square && columns == 1 { // it keeps the room that it uses, and at least half
			unused := min(panel.arrange(tile).canvas.Min.X-tile.Min.X, tile.Size().X/4)
			tile = draw.Crop(tile, unused, -unused, 0, 0)
		}
		l.panels = append(l.panels, tile.Rectangle)
	}
	return l
}

// Piece is a rectangle of a drawn figure, as shares of the figure's width and height from its top left corner.
type Piece struct{ Left, Top, Width, Height float64 }

// Pieces returns where each panel and each entry of the legend is drawn, so that a narrow screen can show them one by one.
func (f Figure) Pieces() (panels, legend []Piece) {
	l := f.layout()
	piece := func(r vg.Rectangle) Piece {
		return Piece{float64(r.Min.X / width), float64(1 - r.Max.Y/l.height), float64(r.Size().X / width), float64(r.Size().Y / l.height)}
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

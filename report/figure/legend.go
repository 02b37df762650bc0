package figure

import (
	"iter"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legend lists the named series in rows under the panels, where it can hide no data.
type legend [][]Series

const (
	legendRow    vg.Length = 14
	legendSample vg.Length = 22
	legendRoom             = width - 20
)

func newLegend(panels []Panel) legend {
	var rows legend
	var seen []string
	for _, p := range panels {
		for _, s := range p.Series {
			if s.Name == "" || slices.Contains(seen, s.Name) {
				continue
			}
			seen = append(seen, s.Name)
			s.Name = fit(s.Name, smallType, legendRoom-2*legendSample)
			if last := len(rows) - 1; last >= 0 && legendWidth(rows[last]...)+legendWidth(s) <= legendRoom {
				rows[last] = append(rows[last], s)
			} else {
				rows = append(rows, []Series{s})
			}
		}
	}
	return rows
}

func legendWidth(entries ...Series) (total vg.Length) {
	for _, s := range entries {
		total += legendSample + lettering(smallType, text.XLeft, text.YCenter).Width(s.Name) + 12
	}
	return total
}

func (l legend) height() vg.Length { return vg.Length(len(l)) * legendRow }

// entries yields each series with its place, which starts with its sample.
func (l legend) entries() iter.Seq2[Series, vg.Rectangle] {
	return func(yield func(Series, vg.Rectangle) bool) {
		for i, row := range l {
			corner := vg.Point{X: (width - legendWidth(row...)) / 2, Y: l.height() - vg.Length(i+1)*legendRow}
			for _, s := range row {
				if !yield(s, vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: legendWidth(s), Y: legendRow})}) {
					return
				}
				corner.X += legendWidth(s)
			}
		}
	}
}

func (l legend) draw(page draw.Canvas) {
	for s, place := range l.entries() {
		x, end, y := place.Min.X, place.Min.X+legendSample-4, place.Min.Y+0.6*legendRow
		if s.Mark == Line && s.Low != nil {
			fillRectangle(page, s.colour(bandOpacity), vg.Rectangle{Min: vg.Point{X: x, Y: y - 4}, Max: vg.Point{X: end, Y: y + 4}})
		}
		if s.linked() {
			page.StrokeLine2(s.stroke(), x, y, end, y)
		}
		if s.dotted() {
			s.dot(page, vg.Point{X: (x + end) / 2, Y: y}, s.colour(1))
		}
		page.FillText(lettering(smallType, text.XLeft, text.YCenter), vg.Point{X: x + legendSample, Y: y}, s.Name)
	}
}

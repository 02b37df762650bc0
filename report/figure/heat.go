package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// barRoom is the width of a colour bar with its labels.
const barRoom vg.Length = 54

// shade returns the index in the palette of a value.
func (f frame) shade(x float64) int {
	if !drawable(x) {
		return 0
	}
	return max(0, min(len(f.palette)-1, int(f.scale.share(x)*float64(len(f.palette)))))
}

func (h *Heat) draw(f frame) {
	switch {
	case h.Texts != nil:
		h.drawCells(f)
	case len(h.Values) > 0:
		xs, ys := spanOf(h.X), spanOf(h.Y)
		raster := h.raster
		if h.Blocks {
			raster = h.blocks
		}
		f.DrawImage(vg.Rectangle{Min: f.at(xs.low, ys.low), Max: f.at(xs.high, ys.high)}, raster(f))
	}
	h.drawBar(f)
}

func (h *Heat) drawCells(f frame) {
	for i, value := range h.Values {
		x, y := h.X[i%len(h.X)], h.Y[i/len(h.X)]
		cell := vg.Rectangle{Min: f.at(x-0.49, y-0.49), Max: f.at(x+0.49, y+0.49)}
		style := lettering(smallType-1, text.XCenter, text.YCenter)
		if drawable(value) {
			fillRectangle(f.Canvas, f.palette[f.shade(value)], cell)
			if f.scale.share(value) < 0.55 {
				style.Color = white
			}
		} else {
			fillRectangle(f.Canvas, faint, cell)
		}
		if style.Width(h.Texts[i]) < cell.Size().X && style.Font.Size < cell.Size().Y {
			f.FillText(style, f.at(x, y), h.Texts[i])
		}
	}
}

// raster interpolates the grid bilinearly. A picture is a hundredth of the size of a rectangle for each cell.
func (h *Heat) raster(f frame) image.Image {
	const side = 360
	palette := append(slices.Clone(f.palette), faint)
	picture := image.NewPaletted(image.Rect(0, 0, side, side), palette)
	locate := func(pixel, cells int) (before, after int, share float64) {
		position := (float64(pixel) + 0.5) / side * float64(cells-1)
		return int(position), min(int(position)+1, cells-1), position - math.Floor(position)
	}
	line := make([]float64, len(h.X))
	for row := range side {
		below, above, up := locate(side-1-row, len(h.Y))
		for i := range line {
			line[i] = (1-up)*h.Values[below*len(h.X)+i] + up*h.Values[above*len(h.X)+i]
		}
		for column := range side {
			left, right, across := locate(column, len(h.X))
			index := len(palette) - 1
			if value := (1-across)*line[left] + across*line[right]; drawable(value) {
				index = f.shade(value)
			}
			picture.Pix[row*side+column] = uint8(index)
		}
	}
	return picture
}

// empty is the colour of a cell with no value. The middle of the signed scale is too pale to show against a light grey.
func (h *Heat) empty() color.Color {
	if h.Signed {
		return silver
	}
	return faint
}

// blocks gives each cell several pixels, since viewers blur a picture that they enlarge.
func (h *Heat) blocks(f frame) image.Image {
	const leastSide = 360
	columns, rows := len(h.X)-1, len(h.Y)-1
	wide, tall := (leastSide+columns-1)/columns, (leastSide+rows-1)/rows
	picture := image.NewPaletted(image.Rect(0, 0, columns*wide, rows*tall), append(slices.Clone(f.palette), h.empty()))
	for pixel := range picture.Pix {
		index := len(f.palette)
		if value := h.Values[(rows-1-pixel/picture.Stride/tall)*columns+pixel%picture.Stride/wide]; drawable(value) {
			index = f.shade(value)
		}
		picture.Pix[pixel] = uint8(index)
	}
	return picture
}

func (h *Heat) drawBar(f frame) {
	const gap, width = 6, 7
	left, height := f.Max.X+gap, f.Size().Y
	step := height / vg.Length(len(f.palette))
	for i, shade := range f.palette {
		bottom := f.Min.Y + vg.Length(i)*step // steps overlap, so that no seams show
		fillRectangle(f.Canvas, shade, vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + width, Y: min(f.Max.Y, bottom+2*step)}})
	}
	style, widest := lettering(smallType-1, text.XLeft, text.YCenter), vg.Length(0)
	for _, tick := range evenTicks(f.scale.low, f.scale.high, height) {
		f.FillText(style, vg.Point{X: left + width + 2, Y: f.Min.Y + height*vg.Length(f.scale.share(tick.Value))}, tick.Label)
		widest = max(widest, style.Width(tick.Label))
	}
	style = lettering(smallType, text.XCenter, text.YTop)
	style.Rotation = math.Pi / 2
	label := fit(h.Label, smallType, f.whole.Size().Y)
	f.FillText(style, vg.Point{X: left + width + widest + 5, Y: within(f.Center().Y, style.Width(label), f.whole.Min.Y, f.whole.Max.Y)}, label)
}

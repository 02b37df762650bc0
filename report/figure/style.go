package figure

import (
	"image/color"
	"math"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	white  = rgb(0xffffff)
	ink    = rgb(0x222222)
	grey   = rgb(0x6e6e6e)
	silver = rgb(0xb4b4b4)
	faint  = rgb(0xe8e8e8)

	// colours are Okabe and Ito's, which stay apart under colour blindness. Their yellow is too pale for a line.
	colours = []color.NRGBA{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000)}
	dashes  = [][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {6, 2, 1.5, 2}}
	corners = []int{12, 4, 3} // of a dot: round, diamond, triangle
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// shades is viridis in steps, whose edges serve as contours.
var shades = sync.OnceValue(func() color.Palette {
	return stepsOf(20, rgb(0x440154), rgb(0x3b528b), rgb(0x21918c), rgb(0x5ec962), rgb(0xfde725))
})

// signedShades run from blue through a pale yellow, which stands out from the grey of a cell with no value, to red.
var signedShades = sync.OnceValue(func() color.Palette {
	const steps = 10 // on each side of the middle
	palette := make(color.Palette, 2*steps+1)
	for side, ramp := range map[int][]color.Color{-1: {rgb(0x253494), rgb(0x4f9bcb), rgb(0xffffcc)}, 1: {rgb(0x800026), rgb(0xf0602f), rgb(0xffffcc)}} {
		for i, shade := range stepsOf(steps+1, ramp...) {
			palette[steps+side*(steps-i)] = shade
		}
	}
	palette[steps] = rgb(0xffffcc)
	return palette
})

// stepsOf divides a ramp of colours that grow lighter.
func stepsOf(steps int, colours ...color.Color) (palette color.Palette) {
	ramp, err := moreland.NewLuminance(colours)
	if err != nil {
		panic(err)
	}
	ramp.SetMax(1)
	for i := range steps {
		shade, _ := ramp.At((float64(i) + 0.5) / float64(steps))
		palette = append(palette, color.NRGBAModel.Convert(shade))
	}
	return palette
}

func (s Series) colour(opacity float64) color.NRGBA {
	c := grey
	if s.Style == Black {
		c = rgb(0)
	} else if s.Style != Neutral {
		c = colours[s.Style%len(colours)]
	}
	c.A = uint8(255 * opacity)
	return c
}

func (s Series) stroke() draw.LineStyle {
	if s.Mark == Thread {
		return draw.LineStyle{Color: s.colour(0.55), Width: 0.6}
	}
	if s.Solid {
		return draw.LineStyle{Color: s.colour(1), Width: 1.1}
	}
	return draw.LineStyle{Color: s.colour(1), Width: 1.3, Dashes: dashes[max(0, s.Style)%len(dashes)]}
}

// dot draws the series' mark at a point. Polygons come out alike in every format, which arcs do not.
func (s Series) dot(c draw.Canvas, at vg.Point, fill color.Color) {
	if s.Mark == Cross {
		for _, pen := range []draw.LineStyle{{Color: white, Width: 2.6}, {Color: ink, Width: 1.1}} {
			c.StrokeLine2(pen, at.X-3, at.Y-3, at.X+3, at.Y+3)
			c.StrokeLine2(pen, at.X-3, at.Y+3, at.X+3, at.Y-3)
		}
		return
	}
	n := corners[max(0, s.Style)%len(corners)]
	radius := 2.2 + 4/vg.Length(n)
	if s.Mark == Specks {
		n, radius = 6, 1.6
	}
	if s.Mark == Discs {
		n, radius = 12, 3.8
	}
	points := make([]vg.Point, n)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		points[i] = vg.Point{X: at.X + radius*vg.Length(sin), Y: at.Y + radius*vg.Length(cos)}
	}
	c.FillPolygon(fill, points)
	if s.Mark == Discs { // pale shades need an edge
		c.StrokeLines(draw.LineStyle{Color: grey, Width: 0.3}, append(points, points[0]))
	}
}

func fillRectangle(c draw.Canvas, fill color.Color, r vg.Rectangle) {
	c.SetColor(fill)
	c.Fill(r.Path())
}

const (
	smallType = 8.5
	largeType = 9.5
)

func lettering(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
	}
}

// fit makes a label one line of characters that XML allows, and cuts its middle out until it is no wider than room.
func fit(label string, size, room vg.Length) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, label))
	style := lettering(size, text.XLeft, text.YBottom)
	label = string(runes)
	for keep := min(len(runes)/2, 60); keep > 0 && style.Width(label) > room; keep-- {
		label = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return label
}

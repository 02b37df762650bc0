package figure

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const bandOpacity = 0.18

// belowAxis is the height of the ticks and the label under a panel.
const belowAxis vg.Length = 26

// frame places data on the canvas inside a panel's axes.
type frame struct {
	draw.Canvas
	x, y    func(float64) vg.Length
	scale   span // of the colour bar
	palette color.Palette
	whole   vg.Rectangle // the panel, with its lettering
}

func (f frame) at(x, y float64) vg.Point { return vg.Point{X: f.x(x), Y: f.y(y)} }

func (p Panel) draw(c draw.Canvas) {
	whole := c
	if p.Heat != nil {
		c = draw.Crop(c, 0, -barRoom, 0, 0)
	}
	if p.Title != "" {
		c = draw.Crop(c, 0, 0, 0, -1.6*largeType)
	}
	axes := p.axes(c.Size())
	xLabel, yLabel := takeLabel(&axes.X), takeLabel(&axes.Y)
	if p.Square {
		c = square(axes, c)
	}
	inner := axes.DataCanvas(c).Size()
	thinTicks(&axes.X, inner.X, axes.X.Tick.Label.Rotation == 0)
	thinTicks(&axes.Y, inner.Y, false)
	axes.Draw(c)
	f := frame{Canvas: axes.DataCanvas(c), scale: p.colourScale(), palette: shades(), whole: whole.Rectangle}
	if p.Heat != nil && p.Heat.Signed {
		f.palette = signedShades()
	}
	f.x, f.y = axes.Transforms(&f.Canvas)
	style := lettering(largeType, text.XCenter, text.YBottom)
	c.FillText(style, vg.Point{X: within(f.Center().X, style.Width(xLabel), whole.Min.X, whole.Max.X), Y: c.Min.Y}, xLabel)
	upright := lettering(largeType, text.XCenter, text.YTop)
	upright.Rotation = math.Pi / 2
	c.FillText(upright, vg.Point{X: c.Min.X, Y: within(f.Center().Y, style.Width(yLabel), whole.Min.Y, whole.Max.Y)}, yLabel)
	if title := fit(p.Title, largeType, whole.Size().X); title != "" {
		c.FillText(style, vg.Point{X: within(f.Center().X, style.Width(title), whole.Min.X, whole.Max.X), Y: c.Max.Y + 4}, title)
	}
	if p.Heat == nil || p.Heat.Values == nil {
		for _, tick := range axes.Y.Tick.Marker.Ticks(axes.Y.Min, axes.Y.Max) {
			f.StrokeLine2(draw.LineStyle{Color: faint, Width: 0.5}, f.Min.X, f.y(tick.Value), f.Max.X, f.y(tick.Value))
		}
	}
	if p.Heat != nil {
		p.Heat.draw(f)
	}
	rule := draw.LineStyle{Color: ink, Width: 0.5, Dashes: []vg.Length{2, 2}}
	for _, x := range p.X.Rules {
		f.StrokeLine2(rule, f.x(x), f.Min.Y, f.x(x), f.Max.Y)
	}
	for _, y := range p.Y.Rules {
		f.StrokeLine2(rule, f.Min.X, f.y(y), f.Max.X, f.y(y))
	}
	for _, s := range p.Series {
		s.drawIntervals(f)
	}
	for _, s := range p.Series {
		s.draw(f)
	}
	f.writeLabels(p.Series)
}

// takeLabel returns an axis's label, and leaves blank lines in its place. gonum/plot would shrink the data's area about a long one.
func takeLabel(axis *plot.Axis) (label string) {
	if label = axis.Label.Text; label != "" {
		axis.Label.Text = " " + strings.Repeat("\n ", strings.Count(label, "\n"))
		axis.Label.Padding += 3 * vg.Length(strings.Count(label, "\n"))
	}
	return label
}

// within moves the centre of something so wide as little as it must to lie between two ends.
func within(centre, width, low, high vg.Length) vg.Length {
	return max(low+width/2, min(centre, high-width/2))
}

func (p Panel) axes(size vg.Point) *plot.Plot {
	var xs, ys [][]float64
	for _, s := range p.Series {
		xs, ys = append(xs, s.X), append(ys, s.Y)
		if s.Sideways {
			xs = append(xs, s.Low, s.High)
		} else {
			ys = append(ys, s.Low, s.High)
		}
	}
	margin := 0.04
	if p.Heat != nil && p.Heat.X != nil {
		xs, ys, margin = append(xs, p.Heat.X), append(ys, p.Heat.Y), 0
	}
	if p.Square {
		size.X, size.Y = min(size.X, size.Y), min(size.X, size.Y)
	}
	axes := plot.New()
	axes.BackgroundColor = nil
	p.X.set(&axes.X, xs, margin, size.X, 0.3*size.X)
	p.Y.set(&axes.Y, ys, margin, size.Y-belowAxis, 0.45*size.X)
	if n := len(p.X.Names); n > 0 {
		room := (size.X - 45) / vg.Length(n)
		if slices.ContainsFunc(axes.X.Tick.Marker.Ticks(0, 0), func(t plot.Tick) bool { return axes.X.Tick.Label.Width(t.Label) > room-3 }) {
			axes.X.Tick.Label.Rotation, axes.X.Tick.Label.XAlign, axes.X.Tick.Label.YAlign = math.Pi/4, text.XRight, text.YCenter
		}
	}
	return axes
}

// square crops the canvas about its centre until both axes have the same scale, keeping a thin extent readable.
func square(axes *plot.Plot, c draw.Canvas) draw.Canvas {
	wide, tall := axes.X.Max-axes.X.Min, axes.Y.Max-axes.Y.Min
	inner := axes.DataCanvas(c).Size()
	ratio := vg.Length(max(0.4, min(2.5, wide/tall)))
	spareX, spareY := max(0, inner.X-inner.Y*ratio)/2, max(0, inner.Y-inner.X/ratio)/2
	return draw.Crop(c, spareX, -spareX, spareY, -spareY)
}

func (p Panel) colourScale() span {
	if p.Heat == nil {
		return span{}
	}
	lists := [][]float64{p.Heat.Values, p.Heat.Covers}
	for _, s := range p.Series {
		lists = append(lists, s.Shades)
	}
	scale := spanOf(lists...)
	if p.Heat.Signed {
		scale.high = max(-scale.low, scale.high)
		scale.low = -scale.high
	}
	return scale
}

func (s Series) linked() bool { return s.Mark == Line || s.Mark == LinkedDots || s.Mark == Thread }
func (s Series) dotted() bool { return s.Mark != Line && s.Mark != Thread }

// stretches returns the runs of indices at which all the lists can be drawn.
func stretches(lists ...[]float64) [][]int {
	runs := [][]int{nil}
	for i := range lists[0] {
		if slices.ContainsFunc(lists, func(list []float64) bool { return i >= len(list) || !drawable(list[i]) }) {
			runs = append(runs, nil)
		} else {
			runs[len(runs)-1] = append(runs[len(runs)-1], i)
		}
	}
	return slices.DeleteFunc(runs, func(run []int) bool { return run == nil })
}

func (s Series) drawIntervals(f frame) {
	pen := draw.LineStyle{Color: s.colour(1), Width: 1}
	for _, run := range stretches(s.Low, s.High, s.X, s.Y) {
		outline := make([]vg.Point, 2*len(run))
		for k, i := range run {
			var low, high vg.Point
			if s.Sideways {
				low, high = f.at(s.Low[i], s.Y[i]), f.at(s.High[i], s.Y[i])
			} else {
				low, high = f.at(s.X[i], s.Low[i]), f.at(s.X[i], s.High[i])
			}
			outline[k], outline[len(outline)-1-k] = low, high
			if s.dotted() {
				f.StrokeLine2(pen, low.X, low.Y, high.X, high.Y)
			}
		}
		if !s.dotted() {
			f.FillPolygon(s.colour(bandOpacity), outline)
		}
	}
}

func (s Series) draw(f frame) {
	for _, run := range stretches(s.X, s.Y) {
		points := make([]vg.Point, len(run))
		for k, i := range run {
			points[k] = f.at(s.X[i], s.Y[i])
		}
		if s.linked() {
			f.StrokeLines(s.stroke(), points)
		}
		if !s.dotted() && len(run) > 1 {
			continue
		}
		for k, i := range run {
			s.dot(f.Canvas, points[k], s.fill(f, i))
		}
	}
}

func (s Series) fill(f frame, i int) color.Color {
	switch {
	case s.Shades != nil:
		return f.palette[f.shade(s.Shades[i])]
	case s.Mark == Specks:
		return s.colour(0.6)
	}
	return s.colour(1)
}

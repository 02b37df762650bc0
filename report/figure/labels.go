package figure

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// writeLabels writes each label beside its dot, clear of other labels, where it hides the fewest dots. It leaves out one that has no such place.
func (f frame) writeLabels(all []Series) {
	const dotRadius = 3
	if !slices.ContainsFunc(all, func(s Series) bool { return s.Labels != nil }) {
		return
	}
	var dots, written []vg.Rectangle
	var labels []string
	for _, s := range all {
		for _, i := range slices.Concat(stretches(s.X, s.Y)...) {
			at, corner, label := f.at(s.X[i], s.Y[i]), vg.Point{X: dotRadius, Y: dotRadius}, ""
			if s.Labels != nil {
				label = s.Labels[i]
			}
			dots, labels = append(dots, vg.Rectangle{Min: at.Sub(corner), Max: at.Add(corner)}), append(labels, label)
		}
	}
	style := lettering(smallType-1, text.XLeft, text.YCenter)
	for i, label := range labels {
		if label == "" {
			continue
		}
		label = fit(label, style.Font.Size, f.Size().X/2)
		places := f.placesBeside(dots[i].Min.Add(dots[i].Max).Scale(0.5), vg.Point{X: style.Width(label), Y: style.Font.Size})
		places = slices.DeleteFunc(places, func(box vg.Rectangle) bool { return overlaps(box, written) > 0 })
		if len(places) == 0 {
			continue
		}
		box := slices.MinFunc(places, func(a, b vg.Rectangle) int { return overlaps(a, dots) - overlaps(b, dots) })
		written = append(written, box)
		fillRectangle(f.Canvas, color.NRGBA{R: 255, G: 255, B: 255, A: 190}, box)
		f.FillText(style, vg.Point{X: box.Min.X, Y: (box.Min.Y + box.Max.Y) / 2}, label)
	}
}

// placesBeside lists where a label of some size can stand beside a point, the best first: level with it, on the side that has more room.
func (f frame) placesBeside(at, size vg.Point) (places []vg.Rectangle) {
	const gap = 5
	sides := []vg.Length{gap, -gap - size.X}
	if at.X > f.Center().X {
		slices.Reverse(sides)
	}
	for _, rise := range []vg.Length{0, size.Y, -size.Y} {
		for _, side := range sides {
			corner := at.Add(vg.Point{X: side, Y: rise - size.Y/2})
			box := vg.Rectangle{Min: corner, Max: corner.Add(size)}
			if (side == sides[0] || f.ContainsX(box.Min.X) && f.ContainsX(box.Max.X)) && (rise == 0 || f.ContainsY(box.Min.Y) && f.ContainsY(box.Max.Y)) {
				places = append(places, box)
			}
		}
	}
	return places
}

// overlaps counts the rectangles that a box meets.
func overlaps(box vg.Rectangle, others []vg.Rectangle) (n int) {
	for _, r := range others {
		if r.Min.X < box.Max.X && box.Min.X < r.Max.X && r.Min.Y < box.Max.Y && box.Min.Y < r.Max.Y {
			n++
		}
	}
	return n
}

package figure

import (
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// outline returns the shapes of a text's letters, with its baseline starting at a point. A letter that the font lacks is a box.
func outline(face font.Face, at vg.Point, text string) (path vg.Path) {
	var buffer sfnt.Buffer
	em := fixed.I(int(face.Face.UnitsPerEm()))
	for _, letter := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, letter) // 0, the box, on any failure
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		place := func(p fixed.Point26_6) vg.Point {
			return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / vg.Length(em)))
		}
		var pen vg.Point
		for _, s := range segments { // TrueType has only lines and quadratic curves
			to := place(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpQuadTo: // PDF has only cubic ones
				control := to.Scale(2.0 / 3)
				to = place(s.Args[1])
				path.CubeTo(pen.Scale(1.0/3).Add(control), to.Scale(1.0/3).Add(control), to)
			default:
				path.Line(to)
			}
			pen = to
		}
		at.X += face.Width(string(letter))
	}
	return path
}

package figure

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"slices"
	"testing"
)

func TestThePiecesHoldAllThatIsDrawn(t *testing.T) {
	line := Panel{Title: "a long title of a narrow panel", X: Axis{Label: "east (km)"}, Y: Axis{Label: "north (km)"}, Series: []Series{
		{Name: "first", X: []float64{0, 1e4}, Y: []float64{0, 1e4}}, {Name: "a second series", Mark: Dots, X: []float64{0}, Y: []float64{1e4}},
	}}
	heat := line
	heat.Square, heat.Heat = true, &Heat{Label: "rain (mm)", X: []float64{0, 1e4}, Y: []float64{0, 1e4}, Values: []float64{0, 0, 0, 1}}
	for _, f := range []Figure{{Panels: []Panel{heat}}, {Panels: []Panel{heat, line, line}}, {Panels: []Panel{line, line, line}, Columns: 3}} {
		f, _ = f.Narrowed()
		drawn, err := f.Render("png")
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(drawn))
		if err != nil {
			t.Fatal(err)
		}
		panels, legend := f.Pieces()
		if len(panels) != len(f.Panels) || len(legend) != 2 || !(panels[0].Width < 0.6) {
			t.Errorf("the pieces are %v and %v", panels, legend)
		}
		size, margin := picture.Bounds().Size(), 2 // pixels, for the edge of a legend's line
		var frames []image.Rectangle
		for _, p := range slices.Concat(panels, legend) {
			at := func(share float64, side int) int { return int(math.Round(share * float64(side))) }
			frames = append(frames, image.Rect(at(p.Left, size.X), at(p.Top, size.Y), at(p.Left+p.Width, size.X), at(p.Top+p.Height, size.Y)).Inset(-margin))
		}
		for i := range size.X * size.Y {
			pixel := image.Pt(i%size.X, i/size.X)
			if _, _, blue, _ := picture.At(pixel.X, pixel.Y).RGBA(); blue < 0xf000 && !slices.ContainsFunc(frames, pixel.In) {
				t.Fatalf("with %d panels, the ink at %v is in none of %v", len(panels), pixel, frames)
			}
		}
	}
}

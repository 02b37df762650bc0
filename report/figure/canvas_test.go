package figure

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"testing"
)

func TestPDFsOfSeveralMapsAreTheSameBytes(t *testing.T) {
	f := Figure{Panels: []Panel{square2(1, 2, 3, 4), square2(4, 3, 2, 1), square2(1, 4, 2, 3), square2(1, 2, 3, 4)}}
	var first []byte
	for range 8 {
		pdf, err := f.Render("pdf")
		if err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = pdf
		}
		if !bytes.Equal(pdf, first) {
			t.Fatal("two drawings differ")
		}
	}
}

func TestPicturesFillTheirAxesInSVG(t *testing.T) {
	svg, err := Figure{Panels: []Panel{square2(1, 2, 3, 4)}}.Render("svg")
	if err != nil || !bytes.Contains(svg, []byte(`<image preserveAspectRatio="none" `)) {
		t.Errorf("the picture keeps its own shape; error %v", err)
	}
}

func TestBlocksKeepTheirPlacesAndColours(t *testing.T) {
	h := Heat{X: []float64{0, 1, 2}, Y: []float64{0, 1, 2}, Values: []float64{-1, 0, 4, math.NaN()}, Blocks: true, Signed: true}
	palette := signedShades()
	picture := h.blocks(frame{scale: Panel{Heat: &h}.colourScale(), palette: palette})
	last := picture.Bounds().Max.Sub(image.Pt(1, 1))
	for at, want := range map[image.Point]color.Color{{0, last.Y}: palette[7], last: palette[10], {0, 0}: palette[20], {last.X, 0}: faint} {
		if got := picture.At(at.X, at.Y); got != want {
			t.Errorf("pixel %v is %v, want %v", at, got, want)
		}
	}
}

package figure

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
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
	for at, want := range map[image.Point]color.Color{{0, last.Y}: palette[7], last: palette[10], {0, 0}: palette[20], {last.X, 0}: silver} {
		if got := picture.At(at.X, at.Y); got != want {
			t.Errorf("pixel %v is %v, want %v", at, got, want)
		}
	}
}

func TestPDFsDrawLettersOutsideWesternEurope(t *testing.T) {
	draw := func(title string) string {
		pdf, err := Figure{Panels: []Panel{{Title: title}}}.Render("pdf")
		if err != nil {
			t.Fatal(err)
		}
		return string(pdf)
	}
	if draw("Győr") == draw("Gyŏr") {
		t.Error("two letters of one width are drawn alike")
	}
	face := plot.DefaultTextHandler.Cache().Lookup(lettering(10, 0, 0).Font, 10)
	lowest := func(letter string) (y vg.Length) {
		for _, piece := range outline(face, vg.Point{}, letter) {
			y = min(y, piece.Pos.Y)
		}
		return y
	}
	if plain, hooked := lowest("e"), lowest("ę"); !(plain > -0.5 && -3 < hooked && hooked < -1) {
		t.Errorf("e reaches down to %v, and ę to %v", plain, hooked)
	}
}

func TestWideTickLabelsAreThinned(t *testing.T) {
	axes := plot.New()
	Axis{}.set(&axes.X, [][]float64{{5300000, 5305000}}, 0, 100, 0)
	thinTicks(&axes.X, 100, true)
	if ticks := axes.X.Tick.Marker.Ticks(0, 0); len(ticks) != 3 || ticks[1].Label != "5302000" {
		t.Errorf("100 points have room for three such labels, but the ticks are %v", ticks)
	}
}

func TestEveryAxisHasThreeTicksOrMore(t *testing.T) {
	for low := 0.0; low < 1; low += 0.07 {
		for width := 1.0; width < 10; width *= 1.05 {
			if ticks := evenTicks(low, low+width, 100); len(ticks) < 3 {
				t.Fatalf("from %v to %v the ticks are %v", low, low+width, ticks)
			}
		}
	}
}

func TestLongLabelsWrap(t *testing.T) {
	for label, want := range map[string]string{
		"Daily mean PM2.5 concentration": "Daily mean PM2.5\nconcentration", "east (km)": "east (km)",
		"semivariance, sqrt(knots) per day": "semivariance,\nsqrt(knots) per day", "observed (units of the data)": "observed\n(units of the data)",
	} {
		if got := wrapped(label, 100); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALabelAvoidsOtherDots(t *testing.T) {
	var drawn recorder.Canvas
	place := func(x float64) vg.Length { return vg.Length(x) }
	f := frame{Canvas: draw.NewCanvas(&drawn, 200, 200), x: place, y: place}
	f.writeLabels([]Series{{X: []float64{60}, Y: []float64{100}, Labels: []string{"VAL"}}, {X: []float64{70}, Y: []float64{100}}})
	if label := drawn.Actions[len(drawn.Actions)-1].(*recorder.FillString); !(label.Point.X < 60) {
		t.Errorf("the label starts at %v, over the dot at 70", label.Point.X)
	}
}

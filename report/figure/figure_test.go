package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type fataler interface{ Fatalf(string, ...any) }

// labels draws panels as SVG, requires well-formed XML with finite coordinates, and returns the texts.
func labels(t fataler, panels ...Panel) []string {
	svg, err := Figure{Panels: panels}.Render("svg")
	if err != nil {
		t.Fatalf("%v", err)
	}
	var texts []string
	for in, element := xml.NewDecoder(bytes.NewReader(svg)), ""; ; {
		token, err := in.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatalf("%v", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			for _, a := range token.Attr {
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Fatalf("%s has %s=%q", element, a.Name.Local, a.Value)
				}
			}
		case xml.CharData:
			if element == "text" {
				texts, element = append(texts, string(token)), ""
			}
		}
	}
}

func curve(log bool, ys ...float64) Panel {
	return Panel{X: Axis{Names: []string{"x"}}, Y: Axis{Log: log}, Series: []Series{{X: make([]float64, len(ys)), Y: ys, Low: ys, High: ys}}}
}

func square2(values ...float64) Panel {
	names := Axis{Names: []string{"a", "b"}}
	return Panel{X: names, Y: names, Heat: &Heat{X: []float64{0, 1}, Y: []float64{0, 1}, Values: values}}
}

// Each of these hangs gonum/plot, makes it panic, or leaves an axis with no numbers.
func TestTrapsStillGetAScale(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, p := range map[string]Panel{
		"a NaN limit":                curve(false, nan, 1, 2),
		"only NaN":                   curve(false, nan),
		"no points":                  curve(false),
		"a log axis with zero":       curve(true, 0, 1, 100),
		"a log axis with one value":  curve(true, 3),
		"a log axis within a decade": curve(true, 0.55, 0.70),
		"a heat map of NaN":          square2(nan, nan, nan, nan),
		"a heat map with Inf":        square2(1, inf, 2, -inf),
		"a constant colour bar":      square2(7, 7, 7, 7),
	} {
		numbers := slices.DeleteFunc(labels(t, p), func(text string) bool { return !strings.ContainsAny(text, "0123456789") })
		if len(slices.Compact(numbers)) < 2 {
			t.Errorf("%s: the scale reads %q", name, numbers)
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, 1 + 1e-11, 1e-310, -1e299, math.NaN(), math.Inf(-1)}))
	rapid.Check(t, func(t *rapid.T) {
		four := func() []float64 { return rapid.SliceOfN(number, 4, 4).Draw(t, "numbers") }
		p := Panel{Y: Axis{Log: rapid.Bool().Draw(t, "log")}, Square: rapid.Bool().Draw(t, "square"), Heat: new(Heat)}
		p.Series = []Series{{Mark: Mark(rapid.IntRange(0, int(Cross)).Draw(t, "mark")), X: four(), Y: four(), Low: four(), High: four(), Shades: four()}}
		if len(labels(t, p)) < 6 {
			t.Fatalf("an axis has no scale")
		}
	})
}

func hill() Figure {
	const n = 200
	m := &Heat{Label: "µg/m³"}
	for i := range n {
		m.X, m.Y = append(m.X, float64(i)), append(m.Y, float64(i))
		for j := range n {
			m.Values = append(m.Values, -math.Hypot(float64(j-n), float64(i-n)))
		}
	}
	site := Series{Name: "site", Mark: Cross, X: []float64{3}, Y: []float64{4}}
	return Figure{Panels: []Panel{{Title: "Mean", X: Axis{Label: "east (km)"}, Y: Axis{Label: "north (km)"}, Heat: m, Series: []Series{site}}}}
}

func TestHeatMapsAreSmallAndRepeatable(t *testing.T) {
	for _, format := range []string{"svg", "pdf"} {
		once, err := hill().Render(format)
		if again, _ := hill().Render(format); err != nil || !bytes.Equal(once, again) {
			t.Errorf("%s differs between runs, or failed: %v", format, err)
		}
		if format == "svg" && len(once) > 30_000 {
			t.Errorf("a 200 x 200 heat map takes %d bytes", len(once))
		}
		if format == "pdf" && !bytes.Contains(once, []byte("/CreationDate (D:1970")) {
			t.Error("the PDF holds the time at which it was drawn")
		}
	}
}

func TestHeatMapsAreTheRightWayUp(t *testing.T) {
	file, err := hill().Render("png")
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	green := func(tenthsAcross, tenthsDown int) uint32 {
		_, g, _, _ := picture.At(picture.Bounds().Dx()*tenthsAcross/10, picture.Bounds().Dy()*tenthsDown/10).RGBA()
		return g
	}
	if green(7, 2) <= green(3, 2) || green(7, 2) <= green(7, 6) {
		t.Error("the peak in the north-east is not the brightest corner")
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "=<script>a|b_%</script>"
	band := Series{Name: "mean and <text & more", X: []float64{0, 1}, Y: []float64{0, 1}, Low: []float64{0, 0}, High: []float64{1, 1}}
	if texts := labels(t, Panel{X: Axis{Label: name + "\x00"}, Series: []Series{band}}); !slices.Contains(texts, name+" ") || !slices.Contains(texts, "mean and <text & more") {
		t.Errorf("the texts are %q", texts)
	}
}

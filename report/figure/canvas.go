package figure

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Formats lists what Render can write.
var Formats = []string{"svg", "pdf", "png"}

func newCanvas(format string, height vg.Length) (vg.CanvasWriterTo, error) {
	switch format {
	case "svg":
		return &measuredSVG{Canvas: vgsvg.New(width, height)}, nil
	case "pdf":
		fixPDFMetadata()
		return &mendedPDF{Canvas: vgpdf.New(width, height)}, nil
	case "png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(200))}, nil
	}
	return nil, fmt.Errorf("a figure can be svg, pdf or png, not %q", format)
}

// measuredSVG states the length of each text, so that the layout holds in whatever font the viewer has.
type measuredSVG struct {
	*vgsvg.Canvas
	lengths []vg.Length
}

func (c *measuredSVG) FillString(face font.Face, at vg.Point, text string) {
	c.lengths = append(c.lengths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

func (c *measuredSVG) WriteTo(w io.Writer) (int64, error) {
	var plain, measured bytes.Buffer
	if _, err := c.Canvas.WriteTo(&plain); err != nil {
		return 0, err
	}
	// A picture must fill its rectangle, or it would not line up with the axes.
	stretched := bytes.ReplaceAll(plain.Bytes(), []byte("<image "), []byte(`<image preserveAspectRatio="none" `))
	pieces := bytes.Split(stretched, []byte("<text "))
	measured.Write(pieces[0])
	for i, piece := range pieces[1:] {
		fmt.Fprintf(&measured, `<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, c.lengths[i])
		measured.Write(bytes.Replace(piece, []byte(";font-variant:normal;font-weight:normal;font-style:normal"), []byte(",Arial,sans-serif"), 1))
	}
	return measured.WriteTo(w)
}

// fixPDFMetadata keeps the clock and the order of maps out of PDF files.
var fixPDFMetadata = sync.OnceFunc(func() {
	fpdf.SetDefaultCreationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultModificationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultCatalogSort(true)
})

// mendedPDF gives text to the PDF canvas in Windows-1252, which is how its fonts are encoded, and draws any other text
// as outlines. It also gives it colours that are not multiplied by their opacity, which the canvas would show as grey.
type mendedPDF struct {
	*vgpdf.Canvas
	widest int // of the images so far, in pixels
}

// DrawImage mirrors an image about its middle, since the PDF canvas draws it upside down. It also makes each image wider in
// pixels than the one before: the PDF library writes images in order of width, and those of equal width in a random order.
func (c *mendedPDF) DrawImage(area vg.Rectangle, picture image.Image) {
	c.widest = max(c.widest+1, picture.Bounds().Dx())
	if paletted, ok := picture.(*image.Paletted); ok {
		picture = widened(paletted, c.widest)
	}
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: area.Min.Y + area.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(area, picture)
}

// widened resamples a picture to more columns, by repeating some.
func widened(picture *image.Paletted, columns int) *image.Paletted {
	from := picture.Bounds()
	wide := image.NewPaletted(image.Rect(0, 0, columns, from.Dy()), picture.Palette)
	for y := range from.Dy() {
		for x := range columns {
			wide.SetColorIndex(x, y, picture.ColorIndexAt(from.Min.X+(2*x+1)*from.Dx()/(2*columns), from.Min.Y+y))
		}
	}
	return wide
}

func (c *mendedPDF) FillString(face font.Face, at vg.Point, text string) {
	western, err := charmap.Windows1252.NewEncoder().String(text)
	if err != nil {
		c.Fill(outline(face, at, text))
		return
	}
	c.Canvas.FillString(face, at, western)
}

func (c *mendedPDF) SetColor(shade color.Color) {
	if plain, ok := shade.(color.NRGBA); ok {
		shade = color.RGBA(plain)
	}
	c.Canvas.SetColor(shade)
}

package figure

import (
	"bytes"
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

package result

import (
	"math"
	"slices"
)

// Layer holds values for a figure in a byte each, which is finer than a colour scale shows, or in two, which is finer than an axis shows.
type Layer struct {
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Fine   bool    `json:"fine,omitempty"` // a level has two bytes, the low one first
	Levels []byte  `json:"levels"`         // 0 for no value, and from 1 at Low to the largest level at High
}

// NewLayer packs values in a byte each. Those that are not finite, or too large to draw, stand for none.
func NewLayer(values []float64) Layer { return Layer{}.pack(values) }

// NewFineLayer is NewLayer, with two bytes.
func NewFineLayer(values []float64) Layer { return Layer{Fine: true}.pack(values) }

// size returns the bytes of a level, and the steps from Low to High.
func (l Layer) size() (bytes int, steps float64) {
	if l.Fine {
		return 2, math.MaxUint16 - 1
	}
	return 1, math.MaxUint8 - 1
}

func (l Layer) pack(values []float64) Layer {
	absent := func(x float64) bool { return !(math.Abs(x) < 1e300) }
	if present := slices.DeleteFunc(slices.Clone(values), absent); len(present) > 0 {
		l.Low, l.High = slices.Min(present), slices.Max(present)
	}
	bytes, steps := l.size()
	l.Levels = make([]byte, bytes*len(values))
	for i, x := range values {
		if absent(x) {
			continue
		}
		level := 1 + int(math.Round(steps*(x-l.Low)/max(l.High-l.Low, math.SmallestNonzeroFloat64)))
		for b := range bytes {
			l.Levels[bytes*i+b] = byte(level >> (8 * b))
		}
	}
	return l
}

// Values unpacks the layer, with NaN where it has none.
func (l Layer) Values() []float64 {
	bytes, steps := l.size()
	values := slices.Repeat([]float64{math.NaN()}, len(l.Levels)/bytes)
	for i := range values {
		level := 0
		for b := range bytes {
			level |= int(l.Levels[bytes*i+b]) << (8 * b)
		}
		if level > 0 {
			values[i] = l.Low + (l.High-l.Low)*float64(level-1)/steps
		}
	}
	return values
}

package result

import (
	"math"
	"slices"
)

// FieldMaps shows a protocol's predictions of a plain regression on two inputs, in the data's own units.
// Each layer holds the means of the points in the cells of one grid.
type FieldMaps struct {
	Protocol string `json:"protocol"`
	X        Bins   `json:"x"`
	Y        Bins   `json:"y"`

	Data  Layer `json:"data"` // the training values and the targets' own
	Mean  Layer `json:"mean"`
	SD    Layer `json:"sd,omitzero"`
	Error Layer `json:"error"` // prediction less truth
}

// Bins are equal cells along an axis, with the centres of the first and the last.
type Bins struct {
	First float64 `json:"first"`
	Last  float64 `json:"last"`
	Count int     `json:"count"`
}

// Of returns the cell whose centre is nearest to x.
func (b Bins) Of(x float64) int {
	if b.Last == b.First {
		return 0
	}
	return int(math.Round((x - b.First) / (b.Last - b.First) * float64(b.Count-1)))
}

// Edges lists the ends of the cells, which are one more than they.
func (b Bins) Edges() []float64 {
	edges, width := make([]float64, b.Count+1), (b.Last-b.First)/float64(max(b.Count-1, 1))
	if width == 0 {
		width = max(math.Abs(b.First), 1) / float64(b.Count)
	}
	for i := range edges {
		edges[i] = b.First + (float64(i)-0.5)*width
	}
	return edges
}

// Layer holds a grid of values in a byte each, which is finer than a colour scale shows.
type Layer struct {
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Levels []byte  `json:"levels"` // [row*X.Count+column]: 0 for no value, and from 1 at Low to 255 at High
}

const layerSteps = 254

// NewLayer packs values. Those that are not finite, or too large to draw, stand for none.
func NewLayer(values []float64) Layer {
	absent := func(x float64) bool { return !(math.Abs(x) < 1e300) }
	l, present := Layer{Levels: make([]byte, len(values))}, slices.DeleteFunc(slices.Clone(values), absent)
	if len(present) > 0 {
		l.Low, l.High = slices.Min(present), slices.Max(present)
	}
	for i, x := range values {
		if !absent(x) {
			l.Levels[i] = 1 + byte(math.Round(layerSteps*(x-l.Low)/max(l.High-l.Low, math.SmallestNonzeroFloat64)))
		}
	}
	return l
}

// Values unpacks the layer, with NaN where it has none.
func (l Layer) Values() []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(l.Levels))
	for i, level := range l.Levels {
		if level > 0 {
			values[i] = l.Low + (l.High-l.Low)*float64(level-1)/layerSteps
		}
	}
	return values
}

package result

import "math"

// FieldMaps shows a protocol's predictions of a plain regression on two inputs, in the data's own units.
// Each layer holds the means of the points in the cells of one grid, at [row*X.Count+column].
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

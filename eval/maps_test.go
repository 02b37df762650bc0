package eval

import (
	"math"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
)

func TestMapsHoldEachPointInItsOwnCell(t *testing.T) {
	var x [][]float64
	var y []float64
	for i := range 12 * 7 {
		east, north := float64(i%12), float64(i/12)
		x, y = append(x, []float64{100 + east, north / 2}), append(y, east+20*north)
	}
	set := halved(t, fixture.Must(data.FromRows(x, y)))
	predicted := data.Normals{Mean: set.Originals(set.Test), SD: make([]float64, set.Test.Len())}
	for i, truth := range predicted.Mean {
		predicted.Mean[i], predicted.SD[i] = 1.1*truth, 1+truth/100
	}
	m := fieldMaps("forecast", set, set.Test, predicted)[0]
	if m.X.Count != 12 || m.Y.Count != 7 || !approx.Slices(m.X.Edges()[:2], []float64{99.5, 100.5}, 1e-12) {
		t.Fatalf("the grid is %+v by %+v", m.X, m.Y)
	}
	values, means, sds, errs, targets := m.Data.Values(), m.Mean.Values(), m.SD.Values(), m.Error.Values(), 0
	for i, truth := range y {
		if !approx.Abs(values[i], truth, 0.3) {
			t.Errorf("cell %d holds %v, want %v", i, values[i], truth)
		}
		if math.IsNaN(means[i]) {
			continue
		}
		if targets++; !approx.Abs(means[i], 1.1*truth, 0.3) || !approx.Abs(sds[i], 1+truth/100, 0.003) || !approx.Abs(errs[i], truth/10, 0.03) {
			t.Errorf("cell %d, of %v, has the mean %v, the sd %v and the error %v", i, truth, means[i], sds[i], errs[i])
		}
	}
	if targets != set.Test.Len() {
		t.Errorf("%d cells have predictions, want %d", targets, set.Test.Len())
	}
}

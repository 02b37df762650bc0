package eval

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
)

func TestInverseDistanceEqualsItsDefinition(t *testing.T) {
	for metric, obs := range map[string]*data.Observations{"cv_rmse": fixture.WithGaps(fixture.WhiteNoise(3, 2, 20, 12), 0.3), "rmse": fixture.WhiteNoise(4, 2, 60, 0)} {
		set := halved(t, obs)
		design, predictions := predicted(t.Context(), metric, held(set, unitExponential), DefaultSettings())
		given := set.Train
		if obs.Timed {
			given = set.Test
		}
		values, sites := set.Originals(given), set.All.Sites
		var want []float64
		for i, site := range design.Targets.Site {
			var near [][2]float64 // distance and value
			for j, other := range given.Site {
				if other != site && given.Step[j] == design.Targets.Step[i] {
					near = append(near, [2]float64{math.Hypot(sites[0][other]-sites[0][site], sites[1][other]-sites[1][site]), values[j]})
				}
			}
			slices.SortFunc(near, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
			sum, weights := 0.0, 0.0
			for _, n := range near[:min(12, len(near))] {
				sum, weights = sum+n[1]/n[0]/n[0], weights+1/n[0]/n[0]
			}
			want = append(want, sum/weights)
		}
		if got := predictions[2]; design.References[0].Name != "climatology" || !approx.Slices(got.Mean, want, 1e-10) || got.SD != nil {
			t.Errorf("%s: got %v, want %v", metric, got, want)
		}
	}
}

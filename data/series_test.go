package data

import (
	"math"
	"testing"

	"github.com/covlab/covlab/internal/rng"
)

func TestMomentsAreSumsOverSharedSteps(t *testing.T) {
	for _, steps := range []int{1, 7, 40, 95} {
		// Station 2 has gaps.
		o, random := &Observations{Sites: [][]float64{{0, 1, 2}, {0, 0, 0}}, Timed: true, To: steps}, rng.New(1, rng.Samples, steps)
		values := map[[2]int]float64{}
		for cell := range 3 * steps {
			if site, step := cell%3, cell/3; site < 2 || random.IntN(4) > 0 {
				values[[2]int{site, step}] = random.Normal()
				o.Site, o.Step, o.Value = append(o.Site, int32(site)), append(o.Step, int32(step)), append(o.Value, values[[2]int{site, step}]+5)
			}
		}
		series := o.Series([]int32{0, 1, 2}, func(float64) float64 { return 5 })
		for pair := range 9 {
			for _, lag := range []int{0, 1, 6, 7, 40, 41} {
				var want Moments
				for step := range steps {
					x, hasX := values[[2]int{pair / 3, step}]
					if y, hasY := values[[2]int{pair % 3, step + lag}]; hasX && hasY {
						want = Moments{want.Pairs + 1, want.XX + x*x, want.XY + x*y, want.YY + y*y}
					}
				}
				got := series[pair/3].Against(series[pair%3], lag)
				if miss := math.Abs(got.XX-want.XX) + math.Abs(got.XY-want.XY) + math.Abs(got.YY-want.YY); got.Pairs != want.Pairs || !(miss < 1e-12) {
					t.Errorf("%d steps, pair %d, lag %d: got %+v, want %+v", steps, pair, lag, got, want)
				}
			}
		}
	}
}

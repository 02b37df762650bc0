package likelihood

import (
	"testing"

	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/work"
)

func TestLongLoopsCountTheirProgress(t *testing.T) {
	obs := fixture.WhiteNoise(1, 2, 300, 0)
	m, at := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = 0.3`, 0.1, 0), obs.Points().Slice(0, 20)
	for name, solver := range map[string]Solver{
		"dense": NewDense(m, obs.Points(), 0), "neighbours": newNeighbours(m, obs, DefaultPolicy(), ""), "automatic": approximateOnly(m, obs),
	} {
		ctx, predicting := work.Begin(t.Context(), 1)
		fixture.Must(solver.Predict(ctx, at, [][]float64{obs.Value}))
		ctx, scoring := work.Begin(t.Context(), 1)
		fixture.Must(solver.LogDensity(ctx, obs.Value))
		// A dense density is a single factorisation.
		if !(predicting.Share() > 0) || name != "dense" && !(scoring.Share() > 0) {
			t.Errorf("%s counted %v for predictions and %v for the density", name, predicting.Share(), scoring.Share())
		}
	}
}

func TestSolvingLargeDataNeedsNoLargeMatrix(t *testing.T) {
	for rows, large := range map[int]bool{maxConditioned: true, maxLastResort + 1: false} {
		obs := fixture.WhiteNoise(1, 2, rows, 0)
		m := fixture.Model(obs, `kernel = "exponential", variance = 1, length_scale = 0.3`, 0.1, 0)
		if bytes := DefaultPolicy().SolvingCost(m, obs).Bytes; large && !(bytes > 500e6) || !large && !(bytes < 20e6) {
			t.Errorf("%d rows are estimated at %g bytes", rows, bytes)
		}
	}
}

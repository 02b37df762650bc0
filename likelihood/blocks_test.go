package likelihood

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
)

func TestBlocksAreWantedWhereNeighboursMissMuch(t *testing.T) {
	const smooth = `kernel = "squared-exponential", variance = 1, length_scale = 0.6`
	for _, c := range []struct {
		axes         int
		keys, solver string
		want         bool
	}{
		{6, smooth, Auto, true},
		{6, smooth, Neighbours, false},
		{6, smooth, Dense, false},
		{2, smooth, Auto, false},
		{2, `kernel = "exponential"`, Auto, false},
	} {
		obs, policy := fixture.WhiteNoise(1, c.axes, MaxDense+1, 0), DefaultPolicy()
		policy.Choice.Solver = c.solver
		if got := policy.WantsBlocks(t.Context(), fixture.Model(obs, c.keys, 0.001, 0), obs); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestTheGradientOfBlocksMatchesFiniteDifferences(t *testing.T) {
	obs := fixture.WhiteNoise(1, 2, 120, 0)
	m := fixture.Model(obs, `kernel = "rational-quadratic"`, 0.3, 0)
	ofSize := func(size int) Solver { return &composite{automatic: newAutomatic(m, obs, DefaultPolicy()), size: size} }
	got, basis := make([]float64, len(m.Values)), [][]float64{slices.Repeat([]float64{1}, obs.Len())}

	// Blocks that hold everything give the exact density.
	whole := fixture.Must(ofSize(obs.Len()).Gradient(t.Context(), slices.Clone(got), obs.Value, nil))
	wantDensity(t, NewDense(m, obs.Points(), 0), obs.Value, whole.LogDensity(), 1e-12)

	s := ofSize(40)
	fixture.Must(s.Gradient(t.Context(), got, obs.Value, basis))
	want := fd.Gradient(nil, func(x []float64) float64 {
		copy(m.Values, x)
		return fixture.Must(s.Gradient(t.Context(), make([]float64, len(x)), obs.Value, basis)).LogDensity()
	}, slices.Clone(m.Values), &fd.Settings{Formula: fd.Central, Step: 1e-6})
	if !approx.Slices(got, want, 1e-6) {
		t.Errorf("the gradient is %v, want %v", got, want)
	}
}

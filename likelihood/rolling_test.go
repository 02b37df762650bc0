package likelihood

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/models"
)

const driftingKernel = `kernel = "exponential", variance = 1.3, length_scale = [1, 2, 3], velocity = [0.4, -0.2]`

// plainKriging predicts each target i from the observations j that sees accepts, by gonum's solver.
func plainKriging(m *models.Model, given, targets *data.Observations, sees func(i, j int) bool) Kriged {
	kriged := newKriged(m, targets.Len(), 1)
	for i := range targets.Len() {
		at, seen := targets.Points().Slice(i, i+1), given.Filter(func(j int) bool { return sees(i, j) })
		variance := m.Matrix(at, at).At(0, 0)
		if seen.Len() > 0 {
			a, cross := m.Matrix(seen.Points(), seen.Points()), m.Matrix(at, seen.Points()).RowView(0)
			for j := range seen.Len() {
				a.Set(j, j, a.At(j, j)+m.Scale*m.Nugget())
			}
			var weights mat.VecDense
			fixture.Must(0, weights.SolveVec(a.T(), cross))
			kriged.Means[0][i] = floats.Dot(weights.RawVector().Data, seen.Value)
			variance -= mat.Dot(&weights, cross)
		}
		if kriged.Variance != nil {
			kriged.Variance[i] = variance
		}
	}
	return kriged
}

func sameKriging(got, want Kriged) bool {
	return approx.Slices(got.Means[0], want.Means[0], 1e-7) && approx.Slices(got.Variance, want.Variance, 1e-7)
}

func TestEveryRollingMethodEqualsPlainKriging(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := fixture.WithGaps(fixture.WhiteNoise(rapid.Int64().Draw(t, "seed"), 2, rapid.IntRange(2, 7).Draw(t, "sites"), 14), rapid.SampledFrom([]float64{0, 0.1, 0.8}).Draw(t, "missing"))
		m := fixture.Model(all, rapid.SampledFrom([]string{driftingKernel, `kernel = "neural"`}).Draw(t, "kernel"), 0.1, 1)
		m.Scale, m.Traits.Stationary = 1.5, rapid.Bool().Draw(t, "stationary")
		window := data.Window{First: rapid.IntRange(-4, -1).Draw(t, "first"), Last: -1}
		given, targets := all, all.Period(2, all.To)
		if rapid.Bool().Draw(t, "left out") {
			window.Last = 1
			given, targets = all.Filter(func(i int) bool { return all.Site[i] > 0 }), all.Filter(func(i int) bool { return all.Site[i] == 0 })
		}
		want := plainKriging(m, given, targets, func(i, j int) bool {
			lag := int(given.Step[j] - targets.Step[i])
			return window.First <= lag && lag <= window.Last
		})
		for _, method := range []rollingMethod{byFactorising, byDowndating, byNeighbours} {
			if method == byDowndating && !m.Traits.Definite {
				continue
			}
			pass := (&rolling{m, given, window, Policy{Neighbours: 100}}).newPass(targets.Points())
			if got := fixture.Must(pass.predict(t.Context(), method, [][]float64{given.Value})); !sameKriging(got, want) {
				t.Fatalf("method %d gives %v, want %v", method, got, want)
			}
		}
	})
}

func TestRollingIsExactWhereAffordable(t *testing.T) {
	for _, c := range []struct {
		sites      int
		missing    float64
		stationary bool
		want       rollingMethod
	}{
		{10, 0.5, false, byFactorising},
		{1000, 0.05, true, byDowndating},
		{1000, 0.05, false, byNeighbours},
		{1000, 0.5, true, byNeighbours},
		{1500, 0, true, byNeighbours},
	} {
		obs := fixture.WithGaps(fixture.WhiteNoise(1, 2, c.sites, 50), c.missing)
		m := fixture.Model(obs, driftingKernel, 0.1, 1)
		m.Traits.Stationary = c.stationary
		if got := (&rolling{m, obs, data.Window{First: -3, Last: -1}, DefaultPolicy()}).newPass(obs.Points()).method(); got != c.want {
			t.Errorf("%+v: chose method %d", c, got)
		}
	}
}

func TestAStencilWithGapsEqualsFreshKriging(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Int64().Draw(t, "seed")
		inputs, targets := fixture.WhiteNoise(seed, 2, rapid.IntRange(1, 40).Draw(t, "inputs"), 0), fixture.WhiteNoise(seed+1, 2, 5, 0)
		m := fixture.Model(inputs, `kernel = "exponential", variance = 3, length_scale = 0.3`, 0.05, 0)
		kept := inputs.Filter(func(int) bool { return rapid.IntRange(0, 3).Draw(t, "gap") < 3 })
		k := fixture.Must(fixture.Must(newStencil(t.Context(), m, inputs.Points(), targets.Points())).given(kept.Site, new(Scratch)))
		got := newKriged(m, 5, 1)
		fixture.Must(0, got.fill(0, 5, k, [][]float64{k.weigh(slices.Clone(kept.Value))}))
		if want := plainKriging(m, kept, targets, func(_, _ int) bool { return true }); !sameKriging(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

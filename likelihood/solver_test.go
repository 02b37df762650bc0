package likelihood

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"pgregory.net/rapid"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
)

// referenceKernels are those of testdata/likelihood.json, in its order.
var referenceKernels = []string{
	`kernel = "exponential", variance = 1, length_scale = [10.5, 6.5, 1.4]`,
	`kernel = "exponential", variance = 1, length_scale = [8, 5, 1.4], velocity = [2, 0.7]`,
	`kernel = "rational-quadratic", variance = 1, length_scale = [1.5, 1, 0.5], alpha = 0.5`,
}

type referenceTotals struct {
	Start float64 `json:"first_80_days"`
	All   float64 `json:"all_6574_days"`
}

func readReferenceTotals(t *testing.T) []referenceTotals {
	var reference struct {
		Wind struct{ Exact []referenceTotals }
	}
	text, err := os.ReadFile("../testdata/likelihood.json")
	if err := errors.Join(err, json.Unmarshal(text, &reference)); err != nil {
		t.Fatal(err)
	}
	return reference.Wind.Exact
}

func wholeMatrix(m *models.Model, obs *data.Observations) *mat.SymDense {
	k := mat.NewDense(obs.Len(), obs.Len(), nil)
	m.Covariance(k, obs.Points())
	return mat.NewSymDense(obs.Len(), k.RawMatrix().Data)
}

func gonumDensity(m *models.Model, obs *data.Observations) float64 {
	normal, _ := distmv.NewNormal(make([]float64, obs.Len()), wholeMatrix(m, obs), nil)
	return normal.LogProb(obs.Value)
}

func exactSolver(m *models.Model, obs *data.Observations) Solver {
	return fixture.Must(DefaultPolicy().Exact(m, obs))
}

func wantDensity(t interface{ Fatalf(string, ...any) }, s Solver, y []float64, want, tolerance float64) {
	if got, err := s.LogDensity(context.Background(), y); err != nil || !approx.Rel(got.LogDensity(), want, tolerance) {
		t.Fatalf("%T gives the log density %v, want %v (error %v)", s, got.LogDensity(), want, err)
	}
}

func TestExactMatchesSciPy(t *testing.T) {
	want, wind := readReferenceTotals(t), fixture.Wind().All
	for i, kernel := range referenceKernels {
		m, start := fixture.Model(wind, kernel, 1e-4, 0), wind.Period(0, 80)
		wantDensity(t, exactSolver(m, start), start.Value, want[i].Start, 1e-11)
		wantDensity(t, exactSolver(m, wind), wind.Value, want[i].All, 1e-11)
	}
}

// solversOf returns every solver that is exact on the observations. The neighbour solver is, given all of them as neighbours.
func solversOf(m *models.Model, obs *data.Observations) []Solver {
	solvers := []Solver{NewDense(m, obs.Points(), 0), exactSolver(m, obs)}
	if obs.Len() <= 60 {
		solvers = append(solvers, Policy{Neighbours: 60}.Approximate(m, obs))
	}
	if sites, steps, err := panelShape(m, obs); err == nil {
		solvers = append(solvers, newToeplitzSolver(m, obs, sites, steps, 0))
	}
	return solvers
}

// drawProblem returns a panel, perhaps with a station or a value missing, or a plain regression.
func drawProblem(t *rapid.T) (*models.Model, *data.Observations) {
	seed, sites := rapid.Int64().Draw(t, "seed"), rapid.IntRange(1, 9).Draw(t, "sites")
	obs := fixture.WhiteNoise(seed, 2, sites, 3+rng.New(seed, rng.Split, 0).IntN(rapid.SampledFrom([]int{30, 250}).Draw(t, "size")/sites))
	kernel := rapid.SampledFrom([]string{
		`kernel = "exponential", length_scale = [1, 2, 0.7], velocity = [0.6, -0.3]`,
		`kernel = "squared-exponential", length_scale = [0.5, 0.5, 9], velocity = [0.05, 0.02]`,
		`kernel = "rational-quadratic", alpha = 0.2, velocity = [-0.2, 0.4]`,
		`kernel = "exponential", length_scale = [1, 1, 0.001]`,
	}).Draw(t, "kernel")
	switch gap := rapid.IntRange(-3, 3).Draw(t, "gap"); {
	case gap == 1 && sites > 1:
		obs = obs.Filter(func(i int) bool { return obs.Site[i] != 0 })
	case gap == 2:
		obs = obs.Filter(func(i int) bool { return i != 3 })
	case gap == 3:
		obs, kernel = fixture.WhiteNoise(seed, 3, 5*sites, 0), `kernel = "matern"`
	}
	m := fixture.Model(obs, kernel, rapid.Float64Range(1e-3, 1).Draw(t, "nugget"), 0)
	m.Scale = rapid.Float64Range(0.5, 3).Draw(t, "scale")
	return m, obs
}

func TestEverySolverGivesGonumsDensity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, obs := drawProblem(t)
		for _, s := range solversOf(m, obs) {
			wantDensity(t, s, obs.Value, gonumDensity(m, obs), 1e-10)
		}
	})
}

// everything returns all that a solver can say of the values and a trend in the last axis, as one list.
func everything(s Solver, m *models.Model, obs *data.Observations, at data.Points) []float64 {
	ctx, grad := context.Background(), make([]float64, len(m.Values))
	basis := [][]float64{slices.Repeat([]float64{1}, obs.Len()), obs.Points().Axes[2]}
	terms, columns := fixture.Must(s.Gradient(ctx, grad, obs.Value, basis)), [][]float64{basis[0], basis[1], obs.Value}
	kriged := fixture.Must(s.Predict(ctx, at, columns))
	joint, covariance, err := s.Joint(ctx, at, columns)
	fixture.Must(0, err)
	return slices.Concat(grad, []float64{terms.LogDensity(), covariance.At(0, 0), covariance.At(0, 1)}, fixture.Must(s.Solve(ctx, columns)).RawMatrix().Data,
		slices.Concat(kriged.Means...), kriged.Variance, slices.Concat(joint.Means...))
}

func TestEverySolverAgreesWithTheDenseOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, obs := drawProblem(t)
		at := data.Points{Axes: [][]float64{{0.2, 0.7}, {0.5, 0.4}, {1, 2.5}}, Timed: obs.Timed}
		want := everything(NewDense(m, obs.Points(), 0), m, obs, at)
		for _, s := range solversOf(m, obs)[1:] {
			if got := everything(s, m, obs, at); !approx.Slices(got, want, 1e-6) {
				t.Fatalf("%T gives %v, want %v", s, got, want)
			}
		}
	})
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	obs := fixture.WhiteNoise(1, 2, 120, 0)
	m := fixture.Model(obs, `kernel = "rational-quadratic"`, 0.3, 0)
	m.Scale = 1.5
	for _, s := range []Solver{NewDense(m, obs.Points(), 0), Policy{Neighbours: 9}.Approximate(m, obs)} {
		got, basis := make([]float64, len(m.Values)), [][]float64{slices.Repeat([]float64{1}, obs.Len()), obs.Sites[0]}
		wantDensity(t, s, obs.Value, fixture.Must(s.Gradient(t.Context(), slices.Clone(got), obs.Value, nil)).LogDensity(), 1e-12)
		fixture.Must(s.Gradient(t.Context(), got, obs.Value, basis))
		start := slices.Clone(m.Values)
		want := fd.Gradient(nil, func(x []float64) float64 {
			copy(m.Values, x)
			return fixture.Must(s.Gradient(t.Context(), make([]float64, len(x)), obs.Value, basis)).LogDensity()
		}, start, &fd.Settings{Formula: fd.Central, Step: 1e-6})
		copy(m.Values, start)
		if !approx.Slices(got, want, 1e-6) {
			t.Errorf("%T gives the gradient %v, want %v", s, got, want)
		}
	}
}

// echo is a moving average with one far term, so that every early partial correlation is zero.
type echo struct{ models.Kernel }

func (echo) Eval(dst *mat.Dense, _ []float64, rows, cols data.Points, _ *models.Scratch) models.Pullback {
	dst.Apply(func(i, j int, _ float64) float64 {
		return map[float64]float64{0: 1, 150: 0.4}[math.Abs(cols.Axes[2][j]-rows.Axes[2][i])]
	}, dst)
	return nil
}

func TestExactDoesNotStopBeforeALateCorrelation(t *testing.T) {
	obs := fixture.WhiteNoise(1, 2, 1, 200)
	m := fixture.Model(obs, `kernel = "exponential"`, 0.1, 0)
	m.Kernel = echo{}
	wantDensity(t, exactSolver(m, obs), obs.Value, gonumDensity(m, obs), 1e-12)
}

func TestShiftsMatchTheEigendecomposition(t *testing.T) {
	for seed := range int64(12) {
		obs := fixture.WhiteNoise(seed, 2, 3, []int{10, 70, 45}[seed%3])
		m := fixture.Model(obs, `kernel = "neural"`, 1e-4, seed)
		if seed >= 9 { // a covariance that makes no promise: the last is best left as it is
			m = fixture.Model(obs, referenceKernels[1], 0.5*float64(seed-9)*float64(seed-9)+0.01, 0)
			m.Traits.Definite = false
		}
		var eigen mat.EigenSym
		var vectors mat.Dense
		var z mat.VecDense
		eigen.Factorize(wholeMatrix(m, obs), true)
		eigen.VectorsTo(&vectors)
		z.MulVec(vectors.T(), mat.NewVecDense(obs.Len(), obs.Value))
		values := eigen.Values(nil)
		density := func(shift float64) (sum float64) {
			for i, value := range values {
				sum -= (math.Log(2*math.Pi*(value+shift)) + z.AtVec(i)*z.AtVec(i)/(value+shift)) / 2
			}
			return sum
		}
		got := fixture.Must(exactSolver(m, obs).LogDensity(t.Context(), obs.Value))
		if want := max(0, 1e-4-slices.Min(values)); !approx.Abs(got.Least, want, 1e-8) || got.Shift < got.Least {
			t.Errorf("seed %d: shifts %v and %v, want the least to be %v", seed, got.Least, got.Shift, want)
		}
		if !approx.Rel(got.LogDensity(), density(got.Shift), 1e-9) || (got.Shift == 0) != (seed == 11) {
			t.Errorf("seed %d: %+v, want %v", seed, got, density(got.Shift))
		}
		for more := 1e-7; more < 100; more *= 1.02 {
			if !(density(got.Least+more) <= got.LogDensity()+1e-7) {
				t.Fatalf("seed %d: shift %v beats %v", seed, got.Least+more, got.Shift)
			}
		}
	}
}

func TestExactIsRefusedWhereNoMethodFits(t *testing.T) {
	wind := fixture.Wind().All.Period(0, 500)
	for reason, obs := range map[string]*data.Observations{
		"gaps (1 of":     wind.Filter(func(i int) bool { return i != 99 }),
		"scattered":      fixture.WhiteNoise(1, 2, MaxDense+1, 0),
		"past the limit": fixture.WhiteNoise(1, 2, 3000, 2),
		"not stationary": wind,
	} {
		m := fixture.Model(obs, `kernel = "exponential"`, 0.1, 0)
		m.Traits.Stationary = obs != wind
		if _, err := DefaultPolicy().Exact(m, obs); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", reason, err)
		}
	}
}

func BenchmarkExact(b *testing.B) {
	wind := fixture.Wind().All
	for _, c := range [][2]string{{"short", referenceKernels[0]}, {"long", referenceKernels[2]}, {"shifted", `kernel = "neural"`}} {
		b.Run(c[0], func(b *testing.B) {
			solver := exactSolver(fixture.Model(wind, c[1], 1e-4, 1), wind)
			for b.Loop() {
				fixture.Must(solver.LogDensity(b.Context(), wind.Value))
			}
		})
	}
}

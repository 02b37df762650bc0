package eval

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/BurntSushi/toml"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"pgregory.net/rapid"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models"
)

// wholeWind is the wind data as the reference likelihoods have them.
var wholeWind = sync.OnceValue(func() *data.Observations {
	p := data.DefaultPreparation().Unsplit()
	p.Exclude, p.Transform, p.Season, p.Coordinates = data.Words{"ROS"}, "sqrt", "polynomial", "degrees"
	table, err := data.Read(data.Source{Builtin: "irish-wind"}, "")
	if err != nil {
		panic(err)
	}
	set, err := data.Prepare(table, p)
	if err != nil {
		panic(err)
	}
	return set.All
})

// referenceKernels are those of testdata/likelihood.json, in its order.
var referenceKernels = []string{
	`kernel = "exponential", variance = 1, length_scale = [10.5, 6.5, 1.4]`,
	`kernel = "exponential", variance = 1, length_scale = [8, 5, 1.4], velocity = [2, 0.7]`,
	`kernel = "rational-quadratic", variance = 1, length_scale = [1.5, 1, 0.5], alpha = 0.5`,
}

// wholeTask scores a kernel, given as the keys of an inline table, on all the observations.
func wholeTask(obs *data.Observations, keys string, nugget float64, seed int64) Task {
	set := &data.Set{All: obs, Train: obs, Test: obs, Axes: make([]data.Axis, obs.Dims()), Degrees: true}
	var file struct{ Model models.Spec }
	if _, err := toml.Decode("model = {"+keys+"}", &file); err != nil {
		panic(err)
	}
	m, err := models.New(file.Model.Builder, models.Fixed(nugget), models.NewContext(set, obs, rng.New(seed, rng.Weights, 0)))
	if err != nil {
		panic(err)
	}
	return Task{Data: set, Settings: DefaultSettings(), Model: m}
}

// whiteNoise has independent values at sites in the unit cube. With no steps it is a plain regression.
func whiteNoise(seed int64, axes, sites, steps int) *data.Observations {
	random := rng.New(seed, rng.Diagnostics, 0)
	obs := &data.Observations{Sites: make([][]float64, axes), Timed: steps > 0, To: max(steps, 1)}
	for i := range axes * sites {
		obs.Sites[i%axes] = append(obs.Sites[i%axes], random.Float64())
	}
	for i := range obs.To * sites {
		obs.Site, obs.Step, obs.Value = append(obs.Site, int32(i%sites)), append(obs.Step, int32(i/sites)), append(obs.Value, random.Normal())
	}
	return obs
}

func wholeMatrix(task Task) *mat.SymDense {
	n := task.Data.Test.Len()
	k := mat.NewDense(n, n, nil)
	task.Model.Covariance(k, task.Data.Test.Points())
	return mat.NewSymDense(n, k.RawMatrix().Data)
}

func gonumDensity(task Task) float64 {
	y := task.Data.Test.Value
	normal, _ := distmv.NewNormal(make([]float64, len(y)), wholeMatrix(task), nil)
	return normal.LogProb(y)
}

type fataler interface{ Fatalf(string, ...any) }

// wantTotal scores a task and compares the total with a value.
func wantTotal(t fataler, metric string, task Task, want, tolerance float64) {
	protocol, _ := ProtocolOf(metric)
	findings, err := protocol.Score(context.Background(), task)
	if got := findings.Scores[metric].Value; err != nil || !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Fatalf("%s = %v, want %v (blank %v, error %v)", metric, got, want, findings.Blank, err)
	}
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

func TestExactMatchesSciPy(t *testing.T) {
	want := readReferenceTotals(t)
	for i, kernel := range referenceKernels {
		wantTotal(t, exactMetric, wholeTask(wholeWind().Period(0, 80), kernel, 1e-4, 0), want[i].Start, 1e-11)
		wantTotal(t, exactMetric, wholeTask(wholeWind(), kernel, 1e-4, 0), want[i].All, 1e-11)
	}
}

func TestExactEqualsDense(t *testing.T) {
	kernels := rapid.SampledFrom([]string{
		`kernel = "exponential", length_scale = [1, 2, 0.7], velocity = [0.6, -0.3]`,
		`kernel = "squared-exponential", length_scale = [0.5, 0.5, 9], velocity = [0.05, 0.02]`,
		`kernel = "rational-quadratic", alpha = 0.2, velocity = [-0.2, 0.4]`,
		`kernel = "exponential", length_scale = [1, 1, 0.001]`,
	})
	rapid.Check(t, func(t *rapid.T) {
		seed, sites := rapid.Int64().Draw(t, "seed"), rapid.IntRange(1, 9).Draw(t, "sites")
		obs := whiteNoise(seed, 2, sites, 1+rng.New(seed, rng.Split, 0).IntN(250/sites))
		if gap := rapid.IntRange(-3, 2).Draw(t, "gap"); gap == 1 && sites > 1 {
			obs = obs.Filter(func(i int) bool { return obs.Site[i] != 0 })
		} else if gap == 2 {
			obs = obs.Filter(func(i int) bool { return i != 3 })
		}
		task := wholeTask(obs, kernels.Draw(t, "kernel"), rapid.Float64Range(1e-3, 1).Draw(t, "nugget"), 0)
		task.Model.Scale = rapid.Float64Range(0.5, 3).Draw(t, "scale")
		want := gonumDensity(task)
		wantTotal(t, exactMetric, task, want, 1e-10)
		// The score may have come from the dense matrix.
		if p, err := panelOf(task.Model, obs); err == nil {
			if got, err := p.density(context.Background(), task.Model, 0); err != nil || math.Abs(got.LogDensity()/want-1) > 1e-10 {
				t.Fatalf("block Toeplitz: %v, want %v (error %v)", got.LogDensity(), want, err)
			}
		}
	})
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
	task := wholeTask(whiteNoise(1, 2, 1, 200), `kernel = "exponential"`, 0.1, 0)
	task.Model.Kernel = echo{}
	wantTotal(t, exactMetric, task, gonumDensity(task), 1e-12)
}

func TestShiftsMatchTheEigendecomposition(t *testing.T) {
	for seed := range int64(12) {
		task := wholeTask(whiteNoise(seed, 2, 3, []int{10, 70, 45}[seed%3]), `kernel = "neural"`, 1e-4, seed)
		if seed >= 9 { // a covariance that makes no promise: the last is best left as it is
			task = wholeTask(task.Data.Test, referenceKernels[1], 0.5*float64(seed-9)*float64(seed-9)+0.01, 0)
			task.Model.Traits.Definite = false
		}
		var eigen mat.EigenSym
		var vectors mat.Dense
		var z mat.VecDense
		eigen.Factorize(wholeMatrix(task), true)
		eigen.VectorsTo(&vectors)
		z.MulVec(vectors.T(), mat.NewVecDense(task.Data.Test.Len(), task.Data.Test.Value))
		values := eigen.Values(nil)
		density := func(shift float64) (sum float64) {
			for i, value := range values {
				sum -= (math.Log(2*math.Pi*(value+shift)) + z.AtVec(i)*z.AtVec(i)/(value+shift)) / 2
			}
			return sum
		}
		findings, err := scoreExact(t.Context(), task)
		if err != nil {
			t.Fatal(err)
		}
		score, least, best := findings.Scores[exactMetric], findings.Values["least_shift"], findings.Values["best_shift"]
		if want := max(0, 1e-4-slices.Min(values)); math.Abs(least-want) > 1e-8 || best < least {
			t.Errorf("seed %d: shifts %v and %v, want the least to be %v", seed, least, best, want)
		}
		if math.Abs(score.Value/density(best)-1) > 1e-9 || (score.Floor > 0) != (best > 0) || (best == 0) != (seed == 11) {
			t.Errorf("seed %d: %+v at shift %v, want %v", seed, score, best, density(best))
		}
		for more := 1e-7; more < 100; more *= 1.02 {
			if density(least+more) > score.Value+1e-7 {
				t.Fatalf("seed %d: shift %v beats %v", seed, least+more, best)
			}
		}
	}
}

func TestExactIsRefusedWhereNoMethodFits(t *testing.T) {
	wind := wholeWind().Period(0, 500)
	changing := wholeTask(wind, referenceKernels[0], 0.1, 0)
	changing.Model.Traits.Stationary = false
	for reason, task := range map[string]Task{
		"gaps (1 of":     wholeTask(wind.Filter(func(i int) bool { return i != 99 }), referenceKernels[0], 0.1, 0),
		"scattered":      wholeTask(whiteNoise(1, 2, MaxDense+1, 0), `kernel = "exponential"`, 0.1, 0),
		"past the limit": wholeTask(whiteNoise(1, 2, 3000, 2), `kernel = "exponential"`, 0.1, 0),
		"not stationary": changing,
	} {
		if err := checkExact(task); err == nil || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), vecchiaMetric) {
			t.Errorf("%s: got %v", reason, err)
		}
	}
}

func TestSingularMatricesLeaveTotalsBlank(t *testing.T) {
	task := wholeTask(wholeWind().Period(0, 100), `kernel = "squared-exponential", length_scale = 50`, 0, 0)
	for _, metric := range []string{exactMetric, vecchiaMetric} {
		protocol, _ := ProtocolOf(metric)
		if findings, err := protocol.Score(t.Context(), task); err != nil || len(findings.Scores) > 0 || !strings.Contains(findings.Blank[metric], "nugget") {
			t.Errorf("%s: %+v, error %v", metric, findings, err)
		}
	}
}

func BenchmarkExact(b *testing.B) {
	for _, c := range [][2]string{{"short", referenceKernels[0]}, {"long", referenceKernels[2]}, {"shifted", `kernel = "neural"`}} {
		b.Run(c[0], func(b *testing.B) {
			task := wholeTask(wholeWind(), c[1], 1e-4, 1)
			for b.Loop() {
				if findings, err := scoreExact(b.Context(), task); err != nil || findings.Blank != nil {
					b.Fatal(findings.Blank, err)
				}
			}
		})
	}
}

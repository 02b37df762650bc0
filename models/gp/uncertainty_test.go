package gp_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/fixture"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/gp"
)

func uncertaintyOf(t *testing.T, x [][]float64, y []float64, keys string) (map[string]float64, gp.Uncertainty) {
	t.Helper()
	fitted := fitRows(t, x, y, fixture.Keys(keys))
	return fitted.Model.Named(), fixture.Must(fitted.Uncertainty(t.Context()))
}

// For independent values, the standard errors are variance sqrt(2/n) and sqrt(variance/n).
func TestStandardErrorsOfIndependentValues(t *testing.T) {
	const rows = 50
	x, y := curve(1, rows, 1, func(float64) float64 { return 0 })
	named, u := uncertaintyOf(t, x, y, `kernel = "white", nugget = 0`)
	got := []float64{u.StandardErrors["variance"], u.StandardErrors["mean_constant"]}
	if want := []float64{named["variance"] * math.Sqrt(2.0/rows), math.Sqrt(named["variance"] / rows)}; !approx.Slices(got, want, 1e-3) || len(u.StandardErrors) != 2 {
		t.Errorf("got %v, want %v", u, want)
	}
}

func TestStandardErrorsMatchTheSpreadOfEstimates(t *testing.T) {
	const length = 4
	var scores []float64
	for seed := range int64(60) {
		x, _ := curve(seed, 120, 0, math.Sin)
		y := maternDraw(1.5, length)(x, rng.New(seed, rng.Samples, 1))
		named, u := uncertaintyOf(t, x, y, `kernel = "matern", smoothness = 1.5, nugget = 0`)
		estimate := named["length_scale_x1"]
		scores = append(scores, math.Log(estimate/length)*estimate/u.StandardErrors["length_scale_x1"])
	}
	if mean, sd := stat.MeanStdDev(scores, nil); !approx.Abs(mean, 0, 0.5) || !approx.Abs(sd, 1, 0.3) {
		t.Errorf("errors over their standard errors have mean %v and sd %v", mean, sd)
	}
}

func TestParametersThatTheDataDoNotDetermineAreMarked(t *testing.T) {
	x, y := curve(1, 100, 0.1, func(x float64) float64 { return math.Sin(x / 4) })
	_, u := uncertaintyOf(t, x, y, `kernel = "product", parts = [{kernel = "constant"}, {kernel = "squared-exponential"}]`)
	if !slices.Equal(u.Undetermined, []string{"part1_variance", "part2_variance"}) || !(u.StandardErrors["nugget"] > 0) {
		t.Errorf("a product of variances: %+v", u)
	}
	for i := range x {
		x[i] = append(x[i], float64(i*37%100))
	}
	_, u = uncertaintyOf(t, x, y, `kernel = "squared-exponential"`)
	if !slices.Equal(u.Undetermined, []string{"length_scale_x2"}) || !(u.StandardErrors["length_scale_x1"] > 0) {
		t.Errorf("an irrelevant input: %+v", u)
	}
}

func TestAHeldCovarianceGivesItsMeanAStandardError(t *testing.T) {
	const rows = 50
	x, y := curve(1, rows, 0.1, math.Sin)
	for _, solver := range []string{"dense", "neighbours"} {
		_, u := uncertaintyOf(t, x, y, `kernel = "white", fit = "none", variance = 3, nugget = 1, mean = "constant", solver = "`+solver+`"`)
		if !approx.Rel(u.StandardErrors["mean_constant"], math.Sqrt(4.0/rows), 1e-9) || len(u.StandardErrors) != 1 {
			t.Errorf("%s: %+v", solver, u)
		}
	}
}

func TestOnlyAMaximumOfATrueLikelihoodHasStandardErrors(t *testing.T) {
	x, y := curve(1, 60, 0.1, func(x float64) float64 { return math.Sin(x / 4) })
	for _, keys := range []string{`steps = 1`, `fit = "adam", steps = 5`, `objective = "mse", batches = 5`, `fit = "none"`} {
		if _, u := uncertaintyOf(t, x, y, `kernel = "matern", mean = "zero", `+keys); u.StandardErrors != nil || u.Undetermined != nil {
			t.Errorf("%s: %+v", keys, u)
		}
	}
}

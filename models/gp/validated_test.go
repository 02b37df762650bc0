package gp_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/gp"
)

// deepAgainstMatern returns the mean ratio of their RMSEs over some seeds, and each one's mean coverage.
func deepAgainstMatern(t testing.TB, p madeUp, seeds, testRows int) (ratio, deepCoverage, maternCoverage float64) {
	n := float64(seeds)
	for seed := range int64(seeds) {
		deep := p.score(t, gp.Keys{"kernel": "deep"}, firstFreshSeed+seed, testRows)
		matern := p.score(t, gp.Keys{"kernel": "matern"}, firstFreshSeed+seed, testRows)
		ratio, deepCoverage, maternCoverage = ratio+deep.rmse/matern.rmse/n, deepCoverage+deep.coverage/n, maternCoverage+matern.coverage/n
	}
	return ratio, deepCoverage, maternCoverage
}

func TestDeepGainsOnlyWhereThereIsSomethingToLearn(t *testing.T) {
	limits := map[string]float64{"front-2d": 0.85, "chirp-2d": 0.85, "matern-1d": 1.03, "matern-2d": 1.03}
	for _, p := range madeUpProblems {
		limit, quick := limits[p.name]
		if !quick {
			continue
		}
		p.rows = min(p.rows, 150)
		if ratio, coverage, _ := deepAgainstMatern(t, p, 2, 300); !(ratio <= limit) || !approx.Abs(coverage, 0.95, 0.05) {
			t.Errorf("%s: deep has %.2f of matern's RMSE, and covers %.3f", p.name, ratio, coverage)
		}
	}
}

func BenchmarkDeepAgainstMatern(b *testing.B) {
	for _, p := range madeUpProblems {
		b.Run(p.name, func(b *testing.B) {
			for b.Loop() {
				ratio, deep, matern := deepAgainstMatern(b, p, 20, 500)
				b.ReportMetric(ratio, "rmse-ratio")
				b.ReportMetric(deep, "deep-coverage")
				b.ReportMetric(matern, "matern-coverage")
			}
		})
	}
}

func hasNote(f *gp.Fitted, text string) bool {
	return slices.ContainsFunc(f.Notes, func(note string) bool { return strings.Contains(note, text) })
}

func TestDeepWithoutItsNetworkIsAMatern(t *testing.T) {
	x, y := [][]float64{{0}, {1}, {2}, {4}, {5}, {7}, {8}}, []float64{0, 1, 1.5, 1, 0, -1, -0.5}
	deep, matern := fitRows(t, x, y, gp.Keys{"kernel": "deep"}), fitRows(t, x, y, gp.Keys{"kernel": "matern"})
	for name, want := range matern.Model.Named() {
		if got := deep.Model.Named()[name]; !approx.Within(got, want, 1e-9, 1e-6) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if !hasNote(deep, "fewer than 8 rows") {
		t.Errorf("the notes are %q", deep.Notes)
	}
}

// Stations on the two sides of a border have independent series.
func TestDeepFindsABorderBetweenStations(t *testing.T) {
	const stations, steps = 40, 30
	random := rng.New(1, rng.Samples, 0)
	var series [2][steps]float64
	for i := range 2 * steps {
		series[i%2][i/2] = random.Normal()
	}
	var x [][]float64
	var y []float64
	for range stations {
		east, north := random.Float64(), random.Float64()
		for step := range steps {
			x, y = append(x, []float64{east, north, float64(step)}), append(y, series[int(math.Round((east+north)/2))][step]+0.1*random.Normal())
		}
	}
	train, err := data.FromStations(x, y)
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := gp.Fit(t.Context(), train, gp.Settings{Model: gp.Keys{"kernel": "deep", "batches": 16, "batch_window": 1, "batch_points": 40, "network_steps": 30}})
	if err != nil || !hasNote(fitted, "The network was kept") {
		t.Errorf("got %+v, %v", fitted, err)
	}
}

func TestAnyDeepPartIsValidatedByDefault(t *testing.T) {
	inner := gp.Keys{"kernel": "product", "parts": []any{gp.Keys{"kernel": "deep"}, gp.Keys{"kernel": "periodic"}}}
	spec, err := gp.NewSpec(gp.Keys{"kernel": "sum", "parts": []any{gp.Keys{"kernel": "linear"}, inner}})
	if err != nil || spec.Fit != "validated" {
		t.Errorf("the fit is %q, with error %v", spec.Fit, err)
	}
}

func TestValidatedRefusesAKernelWithoutDensities(t *testing.T) {
	train, err := data.FromRows([][]float64{{0}, {1}}, []float64{0, 1})
	if err == nil {
		_, err = gp.Fit(t.Context(), train, gp.Settings{Model: gp.Keys{"kernel": "neural", "fit": "validated"}})
	}
	if err == nil || !strings.Contains(err.Error(), "definite kernel") {
		t.Errorf("got %v", err)
	}
}

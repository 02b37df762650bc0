package models_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/kerneltest"
)

// atLag returns a kernel's value at a lag in two plain inputs.
func atLag(c *kerneltest.Case, east, north float64) float64 {
	return c.Matrix(data.Points{Axes: [][]float64{{0}, {0}}}, data.Points{Axes: [][]float64{{east}, {north}}}).At(0, 0)
}

func twoInputs() *data.Observations {
	return kerneltest.Rows([][]float64{{0, 1, 3}, {2, 5, 4}}, func(i int) float64 { return float64(i) })
}

// The scripts beside the files made them.
func TestKernelsMatchOtherLibraries(t *testing.T) {
	for _, name := range []string{"testdata/gstat.csv", "testdata/sklearn.csv"} {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil || len(rows) < 2 {
			t.Fatalf("%s has no cases: %v", name, err)
		}
		for _, row := range rows[1:] {
			var x [3]float64
			for i := range x {
				if x[i], err = strconv.ParseFloat(row[1+i], 64); err != nil {
					t.Fatal(err)
				}
			}
			if got := atLag(mustBuild(t, row[0]+", variance = 2", twoInputs()), x[0], x[1]); !approx.Rel(got, x[2], 1e-11) {
				t.Errorf("%s: %v, but covlab has %v", name, row, got)
			}
		}
	}
}

// A fitted smoothness always takes the table, which must agree with the closed forms and with the smooth limit.
func TestTabulatedMaternMatchesTheClosedForms(t *testing.T) {
	for nu, closed := range map[float64]string{
		0.5: `"matern", smoothness = 0.5, length_scale = 1`, 1.5: `"matern", length_scale = 1`, 2.5: `"matern", smoothness = 2.5, length_scale = 1`,
		1e300: fmt.Sprint(`"squared-exponential", length_scale = `, math.Sqrt2),
	} {
		want := mustBuild(t, "variance = 1, kernel = "+closed, twoInputs())
		got := mustBuild(t, fmt.Sprintf(`variance = 1, kernel = "matern", length_scale = 1, smoothness = { start = %v }`, nu), twoInputs())
		absolute, relative := 1e-290, 1e-11
		if nu > 3 {
			absolute = 1e-11
		}
		for r := 1e-13; r < 1e4; r *= 1.03 {
			if !approx.Within(atLag(got, r, 0), atLag(want, r, 0), absolute, relative) {
				t.Fatalf("smoothness %v at r = %v: %v, want %v", nu, r, atLag(got, r, 0), atLag(want, r, 0))
			}
		}
	}
}

// Lengths of 1e11 put every lag below the table, where a rough kernel is still far from 1.
func TestRoughMaternConformsAtTinyLags(t *testing.T) {
	if err := kerneltest.Check(specOf(t, `kernel = "matern", smoothness = { start = 0.05 }, length_scale = { start = 1e11 }`)); err != nil {
		t.Error(err)
	}
}

func TestMaternSurvivesAnySmoothness(t *testing.T) {
	c := mustBuild(t, `kernel = "matern", variance = 1, length_scale = 1, smoothness = "fit"`, twoInputs())
	for _, nu := range []float64{1e-30, 1e-6, 1e6, math.Inf(1), math.NaN()} {
		c.Theta[3] = nu
		if got := atLag(c, 1, 0); math.IsNaN(nu) != math.IsNaN(got) || got <= 0 || got > math.Exp(-0.5)+1e-10 {
			t.Errorf("smoothness %v gives %v at r = 1", nu, got)
		}
	}
}

// The five models of Gräler, Pebesma and Heuvelink (2016), less their nuggets.
func TestGralersModelsCanBeWritten(t *testing.T) {
	const space, time = `axes = ["east", "north"]`, `axes = ["time"]`
	const s = `{ kernel = "sum", ` + space + `, parts = [{ kernel = "exponential", variance = 6.8, length_scale = 542 }, { kernel = "white", variance = 1.2 }] }`
	const u = `{ kernel = "spherical", ` + time + `, variance = 8.7, length_scale = 5.5 }`
	h := func(d pair) float64 { return math.Hypot(d.east, d.north) }
	sph := func(r float64) float64 { r = min(math.Abs(r), 1); return 1 - 1.5*r + 0.5*r*r*r }
	at0 := func(x float64) float64 { return 1 - math.Ceil(min(math.Abs(x), 1)) }
	metric := mustBuild(t, fmt.Sprint(`kernel = "matern", smoothness = 0.6, variance = 123.4, length_scale = `, 453*math.Sqrt(1.2)), twoInputs())
	for keys, formula := range map[string]func(pair) float64{
		`kernel = "product", parts = [{ kernel = "exponential", ` + space + `, variance = 66.5, length_scale = 224 }, { kernel = "white", ` + time + `, variance = 1 }]`: func(d pair) float64 {
			return 66.5 * math.Exp(-h(d)/224) * at0(d.u)
		},
		`kernel = "product", parts = [` + s + `, ` + u + `]`: func(d pair) float64 {
			return (6.8*math.Exp(-h(d)/542) + 1.2*at0(h(d))) * 8.7 * sph(d.u/5.5)
		},
		`kernel = "sum", parts = [{ kernel = "product", parts = [{ kernel = "constant", variance = 1.61 }, ` + s + `, ` + u + `] }, ` + s + `, ` + u + `]`: func(d pair) float64 {
			s, u := 6.8*math.Exp(-h(d)/542)+1.2*at0(h(d)), 8.7*sph(d.u/5.5)
			return 1.61*s*u + s + u
		},
		fmt.Sprintf(`kernel = "matern", smoothness = 0.6, variance = 123.4, isotropic = true, length_scale = [%v, %v]`, 453*math.Sqrt(1.2), 453*math.Sqrt(1.2)/189): func(d pair) float64 {
			return atLag(metric, h(d), 189*d.u)
		},
		`kernel = "sum", parts = [{ kernel = "spherical", ` + space + `, variance = 16.4, length_scale = 67 }, { kernel = "exponential", ` + time + `, variance = 9.3, length_scale = 0.9 },
			{ kernel = "spherical", variance = 91.5, isotropic = true, length_scale = [999, 5.4] }]`: func(d pair) float64 {
			return 16.4*sph(h(d)/67) + 9.3*math.Exp(-math.Abs(d.u)/0.9) + 91.5*sph(math.Hypot(h(d), 185*d.u)/999)
		},
	} {
		wantFormula(t, keys, kerneltest.Stations(7, 40), formula)
	}
}

func TestOtherLibrariesNamesGetAHint(t *testing.T) {
	for name, want := range map[string]string{
		"rbf": `"squared-exponential", where length_scale is sqrt(2) times`, "RBFKernel": `"squared-exponential"`, "gaussian": "gstat's range",
		"Sph": `"spherical"`, "Mat": "sqrt(2 kappa)", "Rational_Quadratic": "sqrt(2 alpha)", "materm": `did you mean "matern"`,
	} {
		if _, err := models.Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

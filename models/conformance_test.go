package models_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/kerneltest"
)

// variants are checked as well as every registered kernel's defaults.
var variants = []string{
	`kernel = "exponential", velocity = "fit"`,
	`kernel = "squared-exponential", velocity = "fit"`,
	`kernel = "matern", smoothness = 0.5`,
	`kernel = "matern", smoothness = 2.5, velocity = { start = [30, -10] }`,
	`kernel = "rational-quadratic", velocity = "fit"`,
	`kernel = "matern", smoothness = 0.6, isotropic = true, velocity = "fit"`,
	`kernel = "matern", smoothness = "fit", angle = { start = 30 }`,
	`kernel = "matern", smoothness = { start = 12 }, isotropic = true`,
	`kernel = "spherical", axes = ["north", "east"], angle = 20`,
	`kernel = "exponential", axes = ["north", "time"], velocity = "fit"`,
	`kernel = "periodic", angle = "fit"`,
	`kernel = "gneiting", angle = { start = 60 }`,
	`kernel = "neural-mixture", hidden = 2, angle = 60`,
	`kernel = "linear", axes = ["east"]`,
	`kernel = "sum", angle = "fit", parts = [{ kernel = "matern", axes = ["along"] }, { kernel = "constant" }, { kernel = "linear" }]`,
	`kernel = "additive", order = 1`,
	`kernel = "spectral-mixture", components = 1, frequency = { start = 0.02 }`,
	`kernel = "deep", hidden = 3, smoothness = "fit", isotropic = true, angle = 10`,
	`kernel = "deep", hidden = 2, velocity = "fit"`,
	`kernel = "gneiting", v = { start = -70 }`,
	`kernel = "neural", hidden = 3, input_scale = "fit"`,
	`kernel = "neural-mixture", hidden = 0, components = 1`,
	`kernel = "sum", parts = [{ kernel = "gneiting" }, { kernel = "neural-mixture", hidden = 2 }, { kernel = "empirical" }]`,
	`kernel = "product", parts = [{ kernel = "neural", hidden = 2 }, { kernel = "sum", parts = [{ kernel = "matern" }, { kernel = "matern" }] }]`,
}

func specOf(t testing.TB, keys string) models.Spec {
	t.Helper()
	var file struct{ Model models.Spec }
	if _, err := toml.Decode("Model = {"+keys+"}", &file); err != nil {
		t.Fatal(err)
	}
	return file.Model
}

func everyKernel() []string {
	all := slices.Clone(variants)
	for _, d := range models.Definitions() {
		keys := `kernel = "` + d.Name + `"`
		if reflect.ValueOf(d.New()).Elem().FieldByName("Parts").IsValid() {
			keys += `, parts = [{ kernel = "exponential" }, { kernel = "periodic" }]`
		}
		all = append(all, keys)
	}
	return all
}

func build(t testing.TB, keys string, train *data.Observations) (*kerneltest.Case, error) {
	return kerneltest.NewCase(specOf(t, keys), train)
}

func mustBuild(t testing.TB, keys string, train *data.Observations) *kerneltest.Case {
	t.Helper()
	c, err := build(t, keys, train)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// grid returns every site at each of the steps [from, to).
func grid(o *data.Observations, from, to int32) data.Points {
	full := &data.Observations{Sites: o.Sites, Timed: true}
	for step := from; step < to; step++ {
		for site := range int32(o.SiteCount()) {
			full.Site, full.Step, full.Value = append(full.Site, site), append(full.Step, step), append(full.Value, 0)
		}
	}
	return full.Points()
}

func wantEqual(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if err := kerneltest.Equal(got, want, tolerance); err != nil {
		t.Errorf("%s: %v", what, err)
	}
}

func TestConformance(t *testing.T) {
	for _, keys := range everyKernel() {
		t.Run(keys, func(t *testing.T) {
			if err := kerneltest.Check(specOf(t, keys)); err != nil {
				t.Error(err)
			}
			mustBuild(t, keys, kerneltest.Stations(7, 40))
			if _, err := build(t, keys, twoInputs()); err != nil && !strings.Contains(err.Error(), "needs station data") && !strings.Contains(keys, `"time"`) {
				t.Errorf("plain regression: %v", err)
			}
		})
	}
}

func BenchmarkKernels(b *testing.B) {
	stations := kerneltest.Stations(12, 400)
	for _, keys := range append(everyKernel()[len(variants):], `kernel = "matern", smoothness = 0.6`) {
		c := mustBuild(b, keys, stations)
		points, grad := grid(stations, 0, 8), make([]float64, len(c.Theta))
		b.Run(specOf(b, keys).Definition.Name, func(b *testing.B) {
			var s models.Scratch
			for b.Loop() {
				s.Reset()
				k, weights := s.Matrix(points.Len(), points.Len()), s.Matrix(points.Len(), points.Len())
				pullback := c.Kernel.Eval(k, c.Theta, points, points, &s)
				weights.Copy(k)
				pullback(grad, weights)
			}
		})
	}
}

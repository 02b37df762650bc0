package models_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/kerneltest"
)

func TestParametersAreNamedForTheirAxes(t *testing.T) {
	for keys, want := range map[string]string{
		`kernel = "matern", smoothness = 2.5, velocity = "fit"`:   "variance length_scale_east length_scale_north length_scale_time velocity_east velocity_north",
		`kernel = "matern", smoothness = "fit", isotropic = true`: "variance length_scale length_scale_time smoothness",
		`kernel = "spherical", axes = ["north", "east"]`:          "variance length_scale_north length_scale_east",
		`kernel = "exponential", angle = "fit"`:                   "variance length_scale_along length_scale_across length_scale_time angle",
		`kernel = "periodic", axes = ["time"]`:                    "variance length_scale_time period_time",
	} {
		var names []string
		for _, p := range mustBuild(t, keys, kerneltest.Stations(7, 40)).Kernel.Parameters() {
			names = append(names, p.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s has %s, want %s", keys, got, want)
		}
	}
}

func TestVelocityFollowsTheRotatedAxes(t *testing.T) {
	wantFormula(t, `kernel = "exponential", variance = 1, angle = 0, length_scale = [200, 90, 3], velocity = [40, 10]`, kerneltest.Stations(7, 40), func(d pair) float64 {
		return math.Exp(-math.Hypot(math.Hypot((d.north-40*d.u)/200, (-d.east-10*d.u)/90), d.u/3))
	})
}

func TestLengthsOfAProductOfSpaceAndTime(t *testing.T) {
	c := mustBuild(t, `kernel = "product", parts = [{ kernel = "exponential", axes = ["east", "north"], angle = 0, length_scale = [80, 20] },
		{ kernel = "spherical", axes = ["time"], length_scale = 5 }, { kernel = "constant" }]`, kerneltest.Stations(7, 40))
	if got, want := c.Kernel.(models.Metric).Lengths(c.Theta), []float64{20, 80, 5}; !approx.Slices(got, want, 1e-9) {
		t.Errorf("the lengths are %v, want %v", got, want)
	}
}

func TestLinearStandardisesItsInputs(t *testing.T) {
	x := []float64{1, 2, 4, 9}
	c := mustBuild(t, `kernel = "linear", variance = 3`, kerneltest.Rows([][]float64{x, slices.Repeat([]float64{0.1}, 4)}, func(int) float64 { return 1 }))
	mean, variance := stat.PopMeanVariance(x, nil)
	points := c.Train.Points()
	if got, want := c.Matrix(points, points).At(0, 3), 3*(1-mean)*(9-mean)/variance; !approx.Rel(got, want, 1e-14) {
		t.Errorf("k = %v, want %v", got, want)
	}
	if c.Traits.Stationary || !specOf(t, `kernel = "linear", axes = ["east"]`).Traits().Stationary {
		t.Error("linear is stationary in time exactly when it does not see the time")
	}
}

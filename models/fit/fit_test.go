package fit

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/covlab/covlab/internal/approx"
)

// slope is the plane with a constant gradient.
func slope(gradient ...float64) Objective {
	return func(grad, x []float64, _ int) (float64, error) {
		copy(grad, gradient)
		return floats.Dot(gradient, x), nil
	}
}

func rosenbrock(grad, x []float64, _ int) (float64, error) {
	functions.ExtendedRosenbrock{}.Grad(grad, x)
	return functions.ExtendedRosenbrock{}.Func(x), nil
}

func TestSteps(t *testing.T) {
	for name, c := range map[string]struct {
		descend  func(context.Context, []float64, Objective, Schedule) (Trace, error)
		schedule Schedule
		want     []float64
	}{
		"no limit":          {SGD, Schedule{Steps: 1, Rate: 0.1}, []float64{-0.3, 0.4}},
		"by element":        {SGD, Schedule{Steps: 1, Rate: 0.1, Limit: 0.35}, []float64{-0.3, 0.35}},
		"by norm":           {SGD, Schedule{Steps: 1, Rate: 0.1, Limit: 0.05, LimitByNorm: true}, []float64{-0.03, 0.04}},
		"within the norm":   {SGD, Schedule{Steps: 1, Rate: 0.1, Limit: 5, LimitByNorm: true}, []float64{-0.3, 0.4}},
		"decay":             {SGD, Schedule{Steps: 2, Rate: 0.1, Decay: 1}, []float64{-0.45, 0.6}},
		"Adam ignores size": {Adam, Schedule{Steps: 3, Rate: 0.1}, []float64{-0.3, 0.3}},
	} {
		x := []float64{0, 0}
		if _, err := c.descend(t.Context(), x, slope(3, -4), c.schedule); err != nil || !approx.Slices(x, c.want, 1e-8) {
			t.Errorf("%s: got %v, %v; want %v", name, x, err, c.want)
		}
	}
}

func TestCurveAveragesStretches(t *testing.T) {
	counting := func(grad, _ []float64, batch int) (float64, error) {
		if grad[0] = 1e-3; batch == 4 {
			return 0, errors.New("singular")
		}
		return float64(batch), nil
	}
	trace, err := SGD(t.Context(), []float64{0}, counting, Schedule{Steps: 300, Rate: 1})
	if err != nil || len(trace.Curve) != 100 || trace.Skipped != 1 || !slices.Equal(trace.Curve[:3], []float64{1, 4, 7}) || trace.Curve[99] != 298 {
		t.Errorf("got %+v, %v", trace, err)
	}
}

func TestDivergence(t *testing.T) {
	after := func(loss, gradient float64, err error) Objective {
		return func(grad, _ []float64, batch int) (float64, error) {
			if grad[0] = 1; batch < 3 {
				return 1, nil
			}
			grad[0] = gradient
			return loss, err
		}
	}
	for want, f := range map[string]Objective{
		"not finite": after(math.NaN(), 1, nil),
		"run away":   after(1, math.NaN(), nil),
		"vanished":   after(1, 0, nil),
		"singular":   after(1, 1, errors.New("singular")),
	} {
		if _, err := SGD(t.Context(), []float64{0}, f, Schedule{Steps: 100, Rate: 0.1}); !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
	never := func([]float64, []float64, int) (float64, error) { return 0, errors.New("singular") }
	if _, err := SGD(t.Context(), []float64{0}, never, Schedule{Steps: 100, Rate: 0.1}); err == nil || errors.Is(err, ErrDiverged) {
		t.Errorf("a descent that never starts has failed, not diverged: got %v", err)
	}
}

func TestLBFGS(t *testing.T) {
	x := []float64{-1.2, 1}
	if m, err := LBFGS(t.Context(), x, rosenbrock, 200, 1e-14); err != nil || !m.Converged || !approx.Slices(x, []float64{1, 1}, 1e-5) {
		t.Errorf("got %v, %+v, %v", x, m, err)
	}
	if m, err := LBFGS(t.Context(), []float64{-1.2, 1}, rosenbrock, 2, 1e-14); err != nil || m.Converged {
		t.Errorf("two iterations passed for convergence: %+v, %v", m, err)
	}
}

func TestLBFGSStepsBackFromNaN(t *testing.T) {
	x := []float64{0.9}
	barrier := func(grad, x []float64, _ int) (float64, error) { // least at 0.1, NaN below 0
		grad[0] = 10 - 1/x[0]
		return 10*x[0] - math.Log(x[0]), nil
	}
	if _, err := LBFGS(t.Context(), x, barrier, 100, 1e-14); err != nil || !approx.Abs(x[0], 0.1, 1e-6) {
		t.Errorf("got %v, %v", x, err)
	}
	if _, err := LBFGS(t.Context(), []float64{-1}, barrier, 100, 1e-14); err == nil {
		t.Error("a NaN at the start passed")
	}
}

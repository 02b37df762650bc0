package kerneltest_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/kerneltest"
)

// flawed is an exponential kernel with one chosen fault.
type flawed struct {
	models.Exponential
	Fault string `toml:"fault"`
}

func (f *flawed) Build(c models.Context) (models.Kernel, error) {
	if f.Fault == "refuses" {
		return nil, errors.New("no data will do")
	}
	k, err := f.Exponential.Build(c)
	return flawedKernel{k, f.Fault}, err
}

type flawedKernel struct {
	models.Kernel
	fault string
}

func (k flawedKernel) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *models.Scratch) models.Pullback {
	pullback := k.EvalPoints(dst, theta, rows, cols, s)
	return func(grad []float64, weights *mat.Dense) { pullback(grad, nil, weights) }
}

func (k flawedKernel) EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *models.Scratch) models.PointPullback {
	pullback := k.Kernel.(models.Differentiable).EvalPoints(dst, theta, rows, cols, s)
	last := len(rows.Axes) - 1
	dst.Apply(func(i, j int, value float64) float64 {
		switch k.fault {
		case "NaN value":
			return math.NaN()
		case "negative":
			return value - theta[0]/2
		case "trend":
			return value + rows.Axes[last][i]*cols.Axes[last][j]
		case "size":
			return value + float64(rows.Len())
		}
		return value
	}, dst)
	return func(grad []float64, byPoints [][]float64, weights *mat.Dense) {
		if k.fault == "overwrites" {
			clear(grad)
		}
		pullback(grad, byPoints, weights)
		switch {
		case k.fault == "NaN gradient":
			grad[1] = math.NaN()
		case k.fault == "point" && len(byPoints) == 2:
			byPoints[1][3] += 1e-4
		}
	}
}

func TestCheckFindsEachFault(t *testing.T) {
	if err := kerneltest.Check(new(flawed)); err != nil {
		t.Errorf("a sound kernel: %v", err)
	}
	for fault, want := range map[string]string{
		"refuses":      "no data will do",
		"NaN value":    "single entries: off by NaN",
		"NaN gradient": "has the derivative NaN",
		"overwrites":   "gradient: parameter 0",
		"point":        "axis 1 of point 3",
		"negative":     "definite: the eigenvalues",
		"trend":        "stationary",
		"size":         "single entries",
	} {
		if err := kerneltest.Check(&flawed{Fault: fault}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fault, err, want)
		}
	}
}

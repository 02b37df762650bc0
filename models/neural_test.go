package models_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// buildNetwork returns a network on scattered sites that span extent, and its starting values.
func buildNetwork(t testing.TB, settings *models.Neural, dims int, extent float64, degrees bool) (models.Kernel, []float64) {
	t.Helper()
	const sites = 100
	random := rng.New(1, rng.Weights, 0)
	train := &data.Observations{Sites: scatter(random, sites, dims, extent).Axes, To: 1}
	for i := range int32(sites) {
		train.Site, train.Step, train.Value = append(train.Site, i), append(train.Step, 0), append(train.Value, 1)
	}
	k, err := settings.Build(models.Context{Train: train, Axes: make([]data.Axis, dims), Degrees: degrees, Scales: models.ScalesOf(train), Random: random})
	if err != nil {
		t.Fatal(err)
	}
	var theta []float64
	for _, p := range k.Parameters() {
		theta = append(theta, p.Start)
	}
	return k, theta
}

func scatter(random *rng.Stream, n, dims int, extent float64) data.Points {
	p := data.Points{Axes: make([][]float64, dims)}
	for a := range p.Axes {
		for range n {
			p.Axes[a] = append(p.Axes[a], 50+float64(extent*random.Float64()))
		}
	}
	return p
}

// networkStep returns the matrix, without its nugget, the squared error and its gradient for predicting the later values from the first n.
func networkStep(t testing.TB, k models.Kernel, theta, grad []float64, points data.Points, y []float64, n int, s *models.Scratch) (*mat.Dense, float64) {
	all := s.Matrix(len(y), n)
	pullback := k.Eval(all, theta, points, points.Slice(0, n), s)
	square, cross := s.Matrix(n, n), s.Rows(all, n, len(y))
	square.Copy(all)
	linalg.AddDiagonal(square, 1e-4)
	lu, err := linalg.NewLU(square, s)
	if err != nil {
		t.Fatal(err)
	}
	alpha, left := s.Floats(n), s.Floats(len(y))
	copy(alpha, y)
	lu.Solve(alpha)
	errs := left[n:]
	linalg.MulVec(errs, cross, linalg.Plain, alpha)
	vec.SubTo(errs, errs, y[n:])
	loss := vec.Dot(errs, errs) / float64(len(errs))
	vec.ScaleTo(errs, 2/float64(len(errs)), errs)
	linalg.MulVec(left[:n], cross, linalg.Transposed, errs)
	lu.SolveTransposed(left[:n])
	vec.ScaleTo(left[:n], -1, left[:n])
	weights := s.Matrix(len(y), n)
	linalg.Outer(weights, left, alpha)
	clear(grad)
	pullback(grad, weights)
	return all, loss
}

type referenceLayers struct {
	HiddenWeights [][]float64 `json:"hidden_weights"`
	HiddenBias    []float64   `json:"hidden_bias"`
	OutputWeights []float64   `json:"output_weights"`
	OutputBias    float64     `json:"output_bias"`
}

func (l referenceLayers) flat() []float64 {
	return slices.Concat(slices.Concat(l.HiddenWeights...), l.HiddenBias, l.OutputWeights, []float64{l.OutputBias})
}

func TestNeuralMatchesThePostsGraph(t *testing.T) {
	var reference struct {
		Weights referenceLayers
		Cases   []struct {
			InputPoints  [][]float64 `json:"input_points"`
			OutputPoints [][]float64 `json:"output_points"`
			InputValues  []float64   `json:"input_values"`
			OutputValues []float64   `json:"output_values"`
			Square       [][]float64 `json:"input_matrix_with_nugget"`
			Cross        [][]float64 `json:"cross_matrix"`
			Loss         float64
			Gradient     referenceLayers
		}
	}
	text, err := os.ReadFile("../testdata/neural.json")
	if err == nil {
		err = json.Unmarshal(text, &reference)
	}
	if err != nil || len(reference.Cases) == 0 {
		t.Fatal("no cases:", err)
	}
	k, theta := buildNetwork(t, &models.Neural{Hidden: 20}, 3, 5, true)
	copy(theta, reference.Weights.flat())
	for _, c := range reference.Cases {
		points := data.Points{Axes: make([][]float64, 3)}
		for _, point := range slices.Concat(c.InputPoints, c.OutputPoints) {
			for a, x := range point {
				points.Axes[a] = append(points.Axes[a], x)
			}
		}
		grad, n := make([]float64, len(theta)), len(c.InputValues)
		all, loss := networkStep(t, k, theta, grad, points, slices.Concat(c.InputValues, c.OutputValues), n, new(models.Scratch))
		linalg.AddDiagonal(all, 1e-4)
		got := slices.Concat(mat.DenseCopyOf(all).RawMatrix().Data, []float64{loss}, grad)
		want := slices.Concat(slices.Concat(c.Square...), slices.Concat(c.Cross...), []float64{c.Loss}, c.Gradient.flat())
		// A saturated unit has a gradient near 1e-9 in which 1 - tanh^2 leaves a rounding error, in the reference too.
		for i := range want {
			if !approx.Within(got[i], want[i], 1e-16, 1e-8) {
				t.Errorf("%d inputs: number %d of %d is %v, want %v", n, i, len(want), got[i], want[i])
			}
		}
	}
}

func plainNetwork(theta []float64, hidden int, rows, cols data.Points, i, j int) float64 {
	dims := len(rows.Axes)
	rest := theta[hidden*dims:]
	sum := rest[2*hidden]
	for h := range hidden {
		z := rest[h]
		for a := range dims {
			z += theta[h*dims+a] * (cols.Axes[a][j] - rows.Axes[a][i]) / rest[2*hidden+1+a]
		}
		sum += rest[hidden+h] * math.Tanh(z) / float64(hidden)
	}
	return math.Exp(-sum)
}

// The larger extents are far past those at which exp(2 w.x) overflows. Rows repeat as columns, for the zero lag.
func TestNeuralAgainstItsFormula(t *testing.T) {
	for _, c := range []struct {
		hidden, dims, rows, cols int
		extent                   float64
	}{{1, 1, 1, 1, 1}, {3, 2, 9, 17, 5}, {2, 1, 140, 270, 30}, {6, 3, 20, 20, 900}, {5, 1, 40, 40, 5000}, {4, 70, 3, 2, 1}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			scale := models.Fixed(0.7)
			k, theta := buildNetwork(t, &models.Neural{Hidden: c.hidden, InputScale: &scale}, c.dims, c.extent, false)
			random := rng.New(2, rng.Samples, 0)
			points := scatter(random, max(c.rows, c.cols), c.dims, c.extent)
			rows, cols := points.Slice(0, c.rows), points.Slice(0, c.cols)
			got, weights := mat.NewDense(c.rows, c.cols, nil), mat.NewDense(c.rows, c.cols, nil)
			pullback := k.Eval(got, theta, rows, cols, new(models.Scratch))
			for i := range c.rows {
				for j := range c.cols {
					weights.Set(i, j, random.Normal())
					if want := plainNetwork(theta, c.hidden, rows, cols, i, j); !approx.Abs(got.At(i, j), want, 1e-12) {
						t.Fatalf("entry (%d, %d) is %v, want %v", i, j, got.At(i, j), want)
					}
				}
			}
			want := fd.Gradient(nil, func(theta []float64) float64 {
				values := mat.NewDense(c.rows, c.cols, nil)
				k.Eval(values, theta, rows, cols, new(models.Scratch))
				return floats.Dot(values.RawMatrix().Data, weights.RawMatrix().Data)
			}, theta, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			grad := make([]float64, len(theta))
			pullback(grad, weights)
			if !approx.Slices(grad, want, 1e-5) {
				t.Errorf("gradient\n%v, want\n%v", grad, want)
			}
		})
	}
}

func TestNeuralInputScaleFollowsTheUnits(t *testing.T) {
	for _, extent := range []float64{1e-3, 1e6} {
		_, theta := buildNetwork(t, &models.Neural{Hidden: 2}, 1, extent, false)
		if across := extent / theta[len(theta)-1]; !approx.Abs(across, 4, 1) {
			t.Errorf("an extent of %v is %v input scales", extent, across)
		}
	}
}

func TestNeuralKeepsNaN(t *testing.T) {
	k, start := buildNetwork(t, &models.Neural{Hidden: 2}, 1, 1, true)
	points, got := scatter(rng.New(1, rng.Samples, 0), 2, 1, 1), mat.NewDense(2, 2, nil)
	for i := range start {
		theta := slices.Clone(start)
		theta[i] = math.NaN()
		k.Eval(got, theta, points, points, new(models.Scratch))
		if !math.IsNaN(got.At(0, 1)) {
			t.Errorf("NaN in parameter %d gives %v", i, got.At(0, 1))
		}
	}
}

// networkTrainer returns theta, and a function that takes one clipped SGD step on synthetic batches of up to most points a side.
func networkTrainer(t testing.TB, hidden, most int) (theta []float64, step func()) {
	k, theta := buildNetwork(t, &models.Neural{Hidden: hidden}, 3, 10, true)
	random := rng.New(3, rng.Training, 0)
	points, y := scatter(random, 4*most, 3, 10), make([]float64, 4*most)
	for i := range y {
		y[i] = vec.Sin(points.Axes[0][i]) + random.Normal()
	}
	grad, s := make([]float64, len(theta)), new(models.Scratch)
	return theta, func() {
		s.Reset()
		n, m, from := 2+random.IntN(most-1), 2+random.IntN(most-1), random.IntN(2*most)
		networkStep(t, k, theta, grad, points.Slice(from, from+n+m), y[from:from+n+m], n, s)
		for i, g := range grad[:len(grad)-3] {
			theta[i] -= max(-0.01, min(0.01, float64(0.1*g)))
		}
	}
}

func BenchmarkNeuralStep(b *testing.B) {
	for _, c := range [][2]int{{20, 51}, {3, 51}, {256, 51}, {20, 10}, {20, 1000}} {
		b.Run(fmt.Sprintf("hidden=%d/points=%d", c[0], c[1]), func(b *testing.B) {
			_, step := networkTrainer(b, c[0], c[1])
			for b.Loop() {
				step()
			}
		})
	}
}

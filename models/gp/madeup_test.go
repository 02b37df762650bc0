package gp_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/models/gp"
)

// madeUp is a kind of regression problem, on inputs that are uniform from 0 to 1.
type madeUp struct {
	name         string
	inputs, rows int
	noise        float64 // its sd
	truth        func(x [][]float64, random *rng.Stream) []float64
}

// pointwise makes a truth from a function of one point and of a number from 0 to 1 that varies by seed.
func pointwise(f func(x []float64, u float64) float64) func([][]float64, *rng.Stream) []float64 {
	return func(x [][]float64, random *rng.Stream) (y []float64) {
		u := random.Float64()
		for _, point := range x {
			y = append(y, f(point, u))
		}
		return y
	}
}

// maternDraw makes a truth that is a draw from a Matérn kernel of smoothness 0.5, 1.5 or 2.5.
func maternDraw(nu, length float64) func([][]float64, *rng.Stream) []float64 {
	return func(x [][]float64, random *rng.Stream) []float64 {
		n := len(x)
		k, normals := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
		for i := range n {
			normals.SetVec(i, random.Normal())
			for j := i; j < n; j++ {
				r2 := 0.0
				for a := range x[i] {
					r2 += (x[i][a] - x[j][a]) * (x[i][a] - x[j][a])
				}
				z := math.Sqrt(2*nu*r2) / length
				k.SetSym(i, j, []float64{1, 1 + z, 1 + z + z*z/3}[int(nu)]*math.Exp(-z))
			}
			k.SetSym(i, i, 1+1e-9)
		}
		var factor mat.Cholesky
		var y mat.VecDense
		factor.Factorize(k)
		y.MulVec(factor.RawU().T(), normals)
		return y.RawVector().Data
	}
}

var madeUpProblems = []madeUp{
	{"front-1d", 1, 100, 0.05, pointwise(func(x []float64, u float64) float64 { return math.Tanh(40*(x[0]-0.3-0.4*u)) + 0.3*math.Sin(4*x[0]) })},
	{"front-2d", 2, 250, 0.05, pointwise(func(x []float64, u float64) float64 {
		return math.Tanh(25*((x[0]-0.5)*math.Cos(3*u)+(x[1]-0.5)*math.Sin(3*u))) + 0.3*math.Sin(3*x[0]+2*x[1])
	})},
	{"curved-front-2d", 2, 250, 0.05, pointwise(func(x []float64, u float64) float64 { return math.Tanh(20 * (math.Hypot(x[0]-0.3*u, x[1]) - 0.7)) })},
	{"front-5d", 5, 300, 0.05, pointwise(func(x []float64, u float64) float64 { return math.Tanh(10*(x[0]+x[1]-x[2]-0.3-0.4*u)) + x[3]*x[4] })},
	{"noisy-front-8d", 8, 450, 0.25, pointwise(func(x []float64, u float64) float64 {
		return math.Tanh(5*(x[0]-x[1]+x[2]-x[3]+0.4*u)) + math.Sin(3*x[4])*x[5] + x[6]/2
	})},
	{"chirp-1d", 1, 150, 0.05, pointwise(func(x []float64, u float64) float64 { return math.Sin(50*math.Pow(x[0], 4) + 6*u) })},
	{"chirp-2d", 2, 250, 0.05, pointwise(func(x []float64, u float64) float64 {
		t := (x[0] + x[1]) / 2
		return math.Sin(30*t*t*t + 6*u)
	})},
	// A wave that dies into a line, and a bump on a plain. No default was chosen with these two.
	{"fading-wave-1d", 1, 60, 0.02, pointwise(func(x []float64, _ float64) float64 {
		return math.Sin(30*math.Pow(x[0]-0.9, 4))*math.Cos(2*(x[0]-0.9)) + (x[0]-0.9)/2
	})},
	{"bump-2d", 2, 250, 0.02, pointwise(func(x []float64, u float64) float64 {
		return math.Exp(-math.Pow(math.Hypot(x[0]-0.3-0.4*u, x[1]-0.4)/0.1, 2)) + math.Sin(2*x[0]+x[1])/2
	})},
	{"matern-1d", 1, 100, 0.1, maternDraw(1.5, 0.1)},
	{"matern-2d", 2, 250, 0.1, maternDraw(1.5, 0.25)},
	{"rough-matern-2d", 2, 250, 0.1, maternDraw(0.5, 0.3)},
	{"smooth-matern-2d", 2, 250, 0.05, maternDraw(2.5, 0.3)},
	{"matern-8d", 8, 300, 0.1, maternDraw(1.5, 1.5)},
}

// accuracy is the error against the noise-free truth, and how often 95% intervals cover new observations.
type accuracy struct{ rmse, coverage float64 }

// score fits a model to one seed's problem, and predicts fresh rows.
func (p madeUp) score(t testing.TB, keys gp.Keys, seed int64, testRows int) accuracy {
	t.Helper()
	random, x := rng.New(seed, rng.Samples, 0), make([][]float64, p.rows+testRows)
	for i := range x {
		for range p.inputs {
			x[i] = append(x[i], random.Float64())
		}
	}
	truth := p.truth(x, random)
	y := slices.Clone(truth)
	for i := range y {
		y[i] += p.noise * random.Normal()
	}
	estimates, err := fitRows(t, x[:p.rows], y[:p.rows], keys).Predict(t.Context(), x[p.rows:])
	if err != nil {
		t.Fatal(err)
	}
	var a accuracy
	for i, e := range estimates {
		miss := truth[p.rows+i] - e.Mean
		a.rmse += miss * miss / float64(testRows)
		if e.Low <= y[p.rows+i] && y[p.rows+i] <= e.High {
			a.coverage += 1 / float64(testRows)
		}
	}
	a.rmse = math.Sqrt(a.rmse)
	return a
}

func fitRows(t testing.TB, x [][]float64, y []float64, keys gp.Keys) *gp.Fitted {
	t.Helper()
	train, err := data.FromRows(x, y)
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := gp.Fit(t.Context(), train, gp.Settings{Model: keys})
	if err != nil {
		t.Fatal(err)
	}
	return fitted
}

// firstFreshSeed starts the seeds of the benchmarks. No default was chosen with them.
const firstFreshSeed = 1000

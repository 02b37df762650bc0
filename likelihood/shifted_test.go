package likelihood

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
)

func TestShiftedMatchesSciPy(t *testing.T) {
	var reference struct {
		Shifted []struct {
			Matrix                              [][]float64
			Y                                   []float64
			Nugget, Shift, LogDet, Quad, Loglik float64
			Floor                               float64 `json:"eigen_floor"`
			Concentrated                        float64 `json:"loglik_concentrated"`
		}
	}
	text, err := os.ReadFile("../testdata/likelihood.json")
	if err == nil {
		err = json.Unmarshal(text, &reference)
	}
	if err != nil || len(reference.Shifted) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range reference.Shifted {
		for _, density := range []func(*mat.Dense, []float64, float64, *Scratch) (Terms, error){Shifted, ShiftedGradient} {
			k := mat.NewDense(len(c.Y), len(c.Y), slices.Concat(c.Matrix...))
			linalg.Symmetrise(k)
			linalg.AddDiagonal(k, c.Nugget)
			terms, err := density(k, c.Y, c.Floor, new(Scratch))
			got := []float64{terms.Shift, terms.LogDet, terms.Quad, terms.LogDensity(), terms.Concentrated()}
			if want := []float64{c.Shift, c.LogDet, c.Quad, c.Loglik, c.Concentrated}; err != nil || !floats.EqualApprox(got, want, 1e-10) {
				t.Errorf("%d points: got %v (%v), want %v", len(c.Y), got, err, want)
			}
		}
	}
}

// randomProblem returns a symmetric matrix, which is positive definite if lift is 1, and some values.
func randomProblem(n int, lift float64) (*mat.Dense, []float64) {
	random, k, y := rng.New(1, rng.Samples, n), mat.NewDense(n, n, nil), make([]float64, n)
	k.Apply(func(int, int, float64) float64 { return random.Normal() }, k)
	linalg.Symmetrise(k)
	linalg.AddDiagonal(k, lift*(3+2*math.Sqrt(float64(n))))
	for i := range y {
		y[i] = random.Normal()
	}
	return k, y
}

// skewed returns the symmetric part of a smooth kernel that is not a covariance, as a network's is.
func skewed(n int) (*mat.Dense, []float64) {
	k, y := randomProblem(n, 0)
	k.Apply(func(i, j int, _ float64) float64 { return math.Exp(-math.Tanh(y[i] - y[j] + 0.3)) }, k)
	linalg.Symmetrise(k)
	return k, y
}

func TestLargeShiftedMatricesMatchTheirEigenvectors(t *testing.T) {
	const n, floor = 120, 1e-4
	apart, y := skewed(n)
	crowded, _ := randomProblem(n, 0)
	for name, k := range map[string]*mat.Dense{"apart": apart, "crowded": crowded} {
		var eigen mat.EigenSym
		var vectors mat.Dense
		eigen.Factorize(mat.NewSymDense(n, k.RawMatrix().Data), true)
		eigen.VectorsTo(&vectors)
		want := Terms{N: n, Shift: floor - eigen.Values(nil)[0]}
		for i, value := range eigen.Values(nil) {
			want.LogDet += math.Log(value + want.Shift)
			want.Quad += math.Pow(mat.Dot(vectors.ColView(i), mat.NewVecDense(n, y)), 2) / (value + want.Shift)
		}
		got, err := Shifted(k, y, floor, new(Scratch))
		if err != nil || !floats.EqualApprox([]float64{got.Shift, got.LogDet, got.Quad}, []float64{want.Shift, want.LogDet, want.Quad}, 1e-9) {
			t.Errorf("%s: got %+v (%v), want %+v", name, got, err, want)
		}
	}
}

func TestACovarianceIsNotShifted(t *testing.T) {
	k, y := randomProblem(30, 1)
	normal, _ := distmv.NewNormal(make([]float64, len(y)), mat.NewSymDense(len(y), k.RawMatrix().Data), nil)
	terms, err := Shifted(k, y, 1e-4, new(Scratch))
	if want := normal.LogProb(y); err != nil || terms.Shift != 0 || !(math.Abs(terms.LogDensity()-want) < 1e-11) {
		t.Errorf("got %+v (%v), want a log density of %v", terms, err, want)
	}
}

func TestADefiniteMatrixBelowTheFloorIsShifted(t *testing.T) {
	terms, err := Shifted(mat.NewDense(2, 2, []float64{1, 0.75, 0.75, 1}), []float64{1, 2}, 0.5, new(Scratch))
	if err != nil || !(math.Abs(terms.Shift-0.25) < 1e-14) {
		t.Errorf("got %+v (%v), want a shift of 0.25", terms, err)
	}
}

func TestAFloorLostInRoundingIsAnError(t *testing.T) {
	for _, n := range []int{20, 100} {
		k, y := skewed(n)
		k.Scale(1e30, k)
		if terms, err := Shifted(k, y, 1e-4, new(Scratch)); !errors.Is(err, errFloorLost) {
			t.Errorf("%d points: got %+v (%v)", n, terms, err)
		}
	}
}

func TestGradientAgainstFiniteDifferences(t *testing.T) {
	const floor, step = 0.1, 1e-6
	for _, lift := range []float64{-1, 0, 1} {
		for _, n := range []int{1, 2, 11} {
			k, y := randomProblem(n, lift)
			weights := mat.DenseCopyOf(k)
			if _, err := ShiftedGradient(weights, y, floor, new(Scratch)); err != nil {
				t.Fatal(err)
			}
			for at, got := range weights.RawMatrix().Data {
				density := func(change float64) float64 {
					moved := mat.DenseCopyOf(k)
					moved.RawMatrix().Data[at] += change
					linalg.Symmetrise(moved)
					terms, _ := Shifted(moved, y, floor, new(Scratch))
					return terms.LogDensity()
				}
				if want := (density(step) - density(-step)) / (2 * step); !(math.Abs(got-want) < 1e-6*(1+math.Abs(want))) {
					t.Fatalf("lift %v, %d points: entry %d is %v, want %v", lift, n, at, got, want)
				}
			}
		}
	}
}

func BenchmarkShifted(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		for _, kind := range []string{"definite", "smooth", "random"} {
			b.Run(fmt.Sprintf("points=%d/%s", n, kind), func(b *testing.B) {
				k, y := skewed(n)
				if kind != "smooth" {
					k, y = randomProblem(n, map[string]float64{"definite": 1}[kind])
				}
				for s := new(Scratch); b.Loop(); s.Reset() {
					work := s.Matrix(n, n)
					work.Copy(k)
					if _, err := Shifted(work, y, 1e-4, s); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

package likelihood

import (
	"encoding/json"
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
	k, y := randomProblem(20, 0)
	k.Scale(1e30, k)
	if terms, err := Shifted(k, y, 1e-4, new(Scratch)); err == nil {
		t.Errorf("got %+v", terms)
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
		for _, lift := range []float64{0, 1} {
			b.Run(fmt.Sprintf("points=%d/definite=%v", n, lift == 1), func(b *testing.B) {
				k, y := randomProblem(n, lift)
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

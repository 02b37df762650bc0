package linalg

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/parallel"
)

// sizes fall on both sides of each block size.
var sizes = []int{1, 2, 3, 7, 8, 9, 16, 23, 25, 49, 100, panel + 5, panel + 27}

func random(rows, cols int) *mat.Dense {
	source := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(int, int, float64) float64 { return source.NormFloat64() }, a)
	return a
}

// symmetric returns a random matrix, which is positive definite if lift is 1.
func symmetric(n int, lift float64) *mat.Dense {
	a := random(n, n)
	Symmetrise(a)
	AddDiagonal(a, lift*(3+2*math.Sqrt(float64(n))))
	return a
}

// upperOnly returns a copy with NaN where nothing may be read.
func upperOnly(a *mat.Dense) *mat.Dense {
	var b mat.Dense
	b.Apply(func(i, j int, x float64) float64 {
		if j < i {
			return math.NaN()
		}
		return x
	}, a)
	return &b
}

// soiled returns a scratch whose arbitrary contents are NaN.
func soiled() *Scratch {
	s := new(Scratch)
	floats.AddConst(math.NaN(), s.Floats(1<<18))
	s.Reset()
	return s
}

func column(x []float64) *mat.Dense { return mat.NewDense(len(x), 1, x) }

func expectProduct(t *testing.T, name string, a, b, want mat.Matrix) {
	t.Helper()
	var got mat.Dense
	got.Mul(a, b)
	if !mat.EqualApprox(&got, want, 1e-9) {
		rows, cols := want.Dims()
		t.Errorf("%s is wrong at %d x %d", name, rows, cols)
	}
}

func TestProducts(t *testing.T) {
	for _, size := range [][3]int{{1, 1, 1}, {5, 1, 3}, {9, 26, 7}, {panel + 9, chunk + 3, 20}, {20, 30, 2*depth + 1}} {
		m, n, k := size[0], size[1], size[2]
		a, b, got := random(m, k), random(k, n), random(m, n)
		forms := func(x *mat.Dense) map[Form]*mat.Dense {
			return map[Form]*mat.Dense{Plain: x, Transposed: mat.DenseCopyOf(x.T())}
		}
		for aForm, left := range forms(a) {
			for bForm, right := range forms(b) {
				got.Zero()
				AddMul(got, 1, left, aForm, right, bForm, soiled())
				expectProduct(t, "AddMul", a, b, got)
			}
			x, y := mat.Col(nil, 0, b), make([]float64, m)
			MulVec(y, left, aForm, x)
			expectProduct(t, "MulVec", a, column(x), column(y))
		}
	}
}

func TestSymmetrise(t *testing.T) {
	for _, n := range sizes {
		a := random(n, n)
		var want mat.Dense
		want.Add(a, a.T())
		want.Scale(0.5, &want)
		Symmetrise(a)
		if !mat.Equal(a, &want) {
			t.Errorf("wrong at order %d", n)
		}
	}
}

func TestCholesky(t *testing.T) {
	for _, n := range sizes {
		a, s := symmetric(n, 1), soiled()
		c, err := NewCholesky(upperOnly(a), s)
		if err != nil {
			t.Fatal(n, err)
		}
		if want, _ := mat.LogDet(a); !(math.Abs(c.LogDet()-want) < 1e-9) {
			t.Errorf("order %d: log determinant %v, want %v", n, c.LogDet(), want)
		}
		u := mat.NewTriDense(n, mat.Upper, c.U.RawMatrix().Data)
		expectProduct(t, "U'U", u.T(), u, a)
		b := random(n, panel+40-n)
		x := mat.DenseCopyOf(b)
		c.ForwardMatrix(x, s)
		c.BackwardMatrix(x, s)
		expectProduct(t, "ForwardMatrix and BackwardMatrix", a, x, b)
		y := mat.Col(nil, 0, b)
		c.Solve(y)
		expectProduct(t, "Solve", a, column(y), b.ColView(0))
		c.Inverse(c.U, s)
		expectProduct(t, "Inverse", c.U, b, x)
	}
}

func TestCholeskySolvesColumnsBesideTheMatrix(t *testing.T) {
	matrices := []*mat.Dense{symmetric(large+9, 1), forgetful(large+9, 1, func(lag float64) float64 { return math.Exp(-lag) })}
	for _, n := range sizes {
		matrices = append(matrices, symmetric(n, 1))
	}
	for _, a := range matrices {
		for _, cols := range []int{1, strip + 2} {
			n, _ := a.Dims()
			b, both := random(n, cols), new(mat.Dense)
			both.Augment(upperOnly(a), b)
			if _, err := NewCholesky(both, soiled()); err != nil {
				t.Fatal(n, err)
			}
			u := mat.NewTriDense(n, mat.Upper, mat.DenseCopyOf(both.Slice(0, n, 0, n)).RawMatrix().Data)
			expectProduct(t, "U'U", u.T(), u, a)
			expectProduct(t, "U' times the columns", u.T(), both.Slice(0, n, n, n+cols), b)
		}
	}
}

func TestLU(t *testing.T) {
	for _, n := range sizes {
		a, b := random(n, n), random(n, 1)
		a.Set(0, 0, float64(1/n)) // zero, unless it is the only entry
		f, err := NewLU(mat.DenseCopyOf(a), soiled())
		if err != nil {
			t.Fatal(n, err)
		}
		x, y := mat.Col(nil, 0, b), mat.Col(nil, 0, b)
		f.Solve(x)
		f.SolveTransposed(y)
		expectProduct(t, "Solve", a, column(x), b)
		expectProduct(t, "SolveTransposed", a.T(), column(y), b)
	}
}

// gonum's Cholesky accepts about 3 in 10 of these.
func TestRepeatedPointsAreSingular(t *testing.T) {
	source, s := rand.New(rand.NewPCG(1, 1)), new(Scratch)
	for trial := range 1000 {
		n := 2 + source.IntN(30)
		x, variance := random(1, n).RawRowView(0), math.Exp(5*source.NormFloat64())
		x[1+source.IntN(n-1)] = x[0]
		source.Shuffle(n, func(i, j int) { x[i], x[j] = x[j], x[i] })
		a := mat.NewDense(n, n, nil)
		a.Apply(func(i, j int, _ float64) float64 { return variance * math.Exp(-math.Abs(x[i]-x[j])) }, a)
		s.Reset()
		_, luErr := NewLU(mat.DenseCopyOf(a), s)
		if _, err := NewCholesky(a, s); !errors.Is(err, ErrNotDefinite) || !errors.Is(luErr, ErrSingular) {
			t.Fatalf("trial %d: Cholesky gives %v, and LU %v", trial, err, luErr)
		}
	}
}

func TestEntriesMustBeFinite(t *testing.T) {
	const n = 11
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for at := range n * n {
			a, s := symmetric(n, 1), new(Scratch)
			a.Set(at/n, at%n, bad)
			_, luErr := NewLU(mat.DenseCopyOf(a), s)
			_, reduceErr := NewTridiagonal(a, s)
			exceeds := Exceeds(a, 0, s)
			_, err := NewCholesky(a, s)
			if luErr == nil || at%n >= at/n && (err == nil || reduceErr == nil || exceeds) {
				t.Fatalf("%v at entry %d: LU %v, Cholesky %v, tridiagonal %v, exceeds %v", bad, at, luErr, err, reduceErr, exceeds)
			}
		}
	}
}

func TestSmallestEigenvalue(t *testing.T) {
	for _, n := range sizes[:len(sizes)-1] {
		clustered, ones := mat.NewDense(n, n, nil), slices.Repeat([]float64{1}, n)
		Outer(clustered, ones, ones)
		diagonal := mat.DenseCopyOf(mat.NewDiagDense(n, random(1, n).RawRowView(0)))
		for kind, a := range []*mat.Dense{symmetric(n, 0), clustered, diagonal, mat.NewDense(n, n, nil)} {
			var oracle mat.EigenSym
			oracle.Factorize(mat.NewSymDense(n, a.RawMatrix().Data), false)
			want, s := oracle.Values(nil)[0], soiled()
			reduced, err := NewTridiagonal(upperOnly(a), s)
			if err != nil {
				t.Fatal(n, err)
			}
			if got := reduced.Smallest(); !(math.Abs(got-want) <= 1e-14*float64(n)) {
				t.Errorf("order %d, kind %d: %v, want %v", n, kind, got, want)
			}
			v := reduced.Vector(reduced.Smallest(), s)
			if !(math.Abs(floats.Norm(v, 2)-1) < 1e-12) {
				t.Errorf("order %d, kind %d: the eigenvector has length %v", n, kind, floats.Norm(v, 2))
			}
			expectProduct(t, "Vector", a, column(v), column(floats.ScaleTo(make([]float64, n), want, v)))
			if !Exceeds(upperOnly(a), want-1e-6, s) || Exceeds(upperOnly(a), want+1e-6, s) {
				t.Errorf("order %d, kind %d: Exceeds does not turn at %v", n, kind, want)
			}
		}
	}
}

func TestSharingChangesNoBit(t *testing.T) {
	a, shared := symmetric(2*panel+30, 1), new(Scratch)
	shared.Share(parallel.WithJobs(t.Context(), 3))
	var inverses []*mat.Dense
	for _, s := range []*Scratch{new(Scratch), shared} {
		c, err := NewCholesky(mat.DenseCopyOf(a), s)
		if err != nil {
			t.Fatal(err)
		}
		c.Inverse(c.U, s)
		inverses = append(inverses, c.U)
	}
	if !mat.Equal(inverses[0], inverses[1]) {
		t.Error("the inverses differ")
	}
	b := random(2*panel+30, 1)
	var x mat.Dense
	x.Mul(inverses[1], b)
	expectProduct(t, "Inverse", a, &x, b)
}

func BenchmarkDense(b *testing.B) {
	for _, n := range []int{10, 26, 100, 200, 1000, 4000} {
		var a *mat.Dense
		var factor Cholesky
		bench := func(name string, work func(work *mat.Dense, s *Scratch)) {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				if a == nil {
					a = symmetric(n, 1)
					factor, _ = NewCholesky(mat.DenseCopyOf(a), new(Scratch))
				}
				copied, s := new(Scratch).Matrix(n, n), new(Scratch)
				for b.Loop() {
					s.Reset()
					copied.Copy(a)
					work(copied, s)
				}
			})
		}
		bench("Copy", func(*mat.Dense, *Scratch) {})
		bench("Cholesky", func(m *mat.Dense, s *Scratch) { _, _ = NewCholesky(m, s) })
		bench("Inverse", func(m *mat.Dense, s *Scratch) { factor.Inverse(m, s) })
		bench("Forward", func(m *mat.Dense, s *Scratch) { factor.ForwardMatrix(m, s) })
		bench("Symmetrise", func(m *mat.Dense, _ *Scratch) { Symmetrise(m) })
		bench("LU", func(m *mat.Dense, s *Scratch) { _, _ = NewLU(m, s) })
		bench("Smallest", func(m *mat.Dense, s *Scratch) {
			reduced, _ := NewTridiagonal(m, s)
			reduced.Smallest()
		})
	}
}

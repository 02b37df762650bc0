package poly

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/covlab/covlab/internal/rng"
)

func randomMatrix(random *rng.Stream, n, rows, cols int) Matrix {
	m := Matrix{rows, cols, make([]float64, n*rows*cols)}
	for i := range m.Data {
		m.Data[i] = random.Float64() - 0.5
	}
	return m
}

// schoolbook multiplies coefficient by coefficient.
func schoolbook(a, b Matrix) Matrix {
	c := Matrix{a.Rows, b.Cols, make([]float64, (a.Len()+b.Len()-1)*a.Rows*b.Cols)}
	dense := func(m Matrix, k int) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Slice(k, k+1).Data) }
	var term mat.Dense
	for i := range a.Len() {
		for j := range b.Len() {
			term.Mul(dense(a, i), dense(b, j))
			floats.Add(c.Slice(i+j, i+j+1).Data, term.RawMatrix().Data)
		}
	}
	return c
}

func TestProductsEqualSchoolbook(t *testing.T) {
	var w Work
	rapid.Check(t, func(t *rapid.T) {
		random, side := rng.New(rapid.Int64().Draw(t, "seed"), rng.Diagnostics, 0), rapid.IntRange(1, 4)
		a := randomMatrix(random, 1+random.IntN(500), side.Draw(t, "rows"), side.Draw(t, "inner"))
		b := randomMatrix(random, rapid.IntRange(1, 20).Draw(t, "length"), a.Cols, side.Draw(t, "cols"))
		want := schoolbook(a, b)
		size := Size(want.Len())
		got := w.Multiply(w.Take(size, a.Rows, b.Cols), w.Transform(w.Copy(a, size), size), w.Transform(w.Copy(b, size), size))
		if !floats.EqualApprox(got.Slice(0, want.Len()).Data, want.Data, 1e-12) {
			t.Fatalf("the product differs at size %d", size)
		}
		w.Release(got)

		signal, other := randomMatrix(random, a.Len(), 1, b.Rows), randomMatrix(random, a.Len(), 1, b.Cols)
		filter, there, back := w.NewFilter(b, signal.Len()), slices.Clone(other.Data), slices.Clone(signal.Data)
		filter.Apply(there, signal.Data)
		if !floats.EqualApprox(there, schoolbook(signal, b).Slice(0, signal.Len()).Data, 1e-12) {
			t.Fatal("the filtered signal differs")
		}
		filter.Adjoint(back, other.Data)
		if x, y := floats.Dot(there, other.Data), floats.Dot(back, signal.Data); !floats.EqualApprox([]float64{x}, []float64{y}, 1e-11) {
			t.Fatalf("<Hx, y> = %v, but <x, H'y> = %v", x, y)
		}
		filter.Release()
	})
}

package linalg

import (
	"context"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// lane is the number of float64 values in a cache line, and in the widest vector.
const lane = vec.Lanes

// Scratch hands out working memory that lives until the next Reset.
// The zero value is ready. It belongs to one goroutine.
type Scratch struct {
	floats   []float64
	used     int
	matrices []*mat.Dense
	lent     int
	shared   context.Context
}

// Share lets work on large matrices use the cores that are idle in the context's budget.
// It changes no result. The work runs to its end even if the context is cancelled.
func (s *Scratch) Share(ctx context.Context) { s.shared = context.WithoutCancel(ctx) }

// Reset takes back everything that was handed out.
func (s *Scratch) Reset() { s.used, s.lent = 0, 0 }

// Floats returns n numbers with arbitrary contents.
func (s *Scratch) Floats(n int) []float64 {
	size := padded(n)
	if s.used+size > len(s.floats) {
		s.floats = make([]float64, max(s.used+size, 2*len(s.floats), 4096))
	}
	s.used += size
	return s.floats[s.used-size:][:n:size]
}

// Zeros returns n zeros.
func (s *Scratch) Zeros(n int) []float64 {
	x := s.Floats(n)
	clear(x)
	return x
}

// Matrix returns a matrix with arbitrary contents, whose stride is a whole number of vectors.
func (s *Scratch) Matrix(rows, cols int) *mat.Dense {
	stride := padded(cols)
	if stride%(8*lane) == 0 {
		stride += lane // or a column would fall in few of the cache's sets
	}
	return s.wrap(blas64.General{Rows: rows, Cols: cols, Stride: stride, Data: s.Floats(rows * stride)})
}

// Rows returns a view of rows [from, to) of m.
func (s *Scratch) Rows(m *mat.Dense, from, to int) *mat.Dense {
	raw := m.RawMatrix()
	raw.Rows, raw.Data = to-from, raw.Data[from*raw.Stride:]
	return s.wrap(raw)
}

func (s *Scratch) wrap(raw blas64.General) *mat.Dense {
	if s.lent == len(s.matrices) {
		s.matrices = append(s.matrices, new(mat.Dense))
	}
	m := s.matrices[s.lent]
	s.lent++
	m.SetRawMatrix(raw)
	return m
}

func padded(n int) int { return (n + lane - 1) / lane * lane }

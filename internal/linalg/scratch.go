package linalg

import (
	"context"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/pages"
	"github.com/covlab/covlab/internal/vec"
)

// lane is the number of float64 values in a cache line, and in the widest vector.
const lane = vec.Lanes

// Scratch hands out working memory that lives until the next Reset.
// The zero value is ready. It belongs to one goroutine.
type Scratch struct {
	blocks      [][]float64
	opened      int       // blocks in use
	free        []float64 // the rest of the last of them
	matrices    []*mat.Dense
	lent        int
	objects     []any
	objectsLent int
	shared      context.Context
}

// Share lets work on large matrices use the cores that are idle in the context's budget.
// It changes no result. The work runs to its end even if the context is cancelled.
func (s *Scratch) Share(ctx context.Context) { s.shared = context.WithoutCancel(ctx) }

// Reset takes back everything that was handed out.
func (s *Scratch) Reset() { s.opened, s.free, s.lent, s.objectsLent = 0, nil, 0, 0 }

// Object returns a T with arbitrary contents. Work that repeats gets the same one each time, and makes no garbage.
func (s *Scratch) Object[T any]() *T {
	if s.objectsLent == len(s.objects) {
		s.objects = append(s.objects, nil)
	}
	object, fits := s.objects[s.objectsLent].(*T)
	if !fits {
		object = new(T)
		s.objects[s.objectsLent] = object
	}
	s.objectsLent++
	return object
}

// Floats returns n numbers with arbitrary contents.
func (s *Scratch) Floats(n int) []float64 {
	size := padded(n)
	if size > len(s.free) {
		s.open(size)
	}
	x := s.free[:n:size]
	s.free = s.free[size:]
	return x
}

// open moves to the next block, which it replaces if that is too small. So work that repeats
// soon stops allocating, and a large matrix is never paid for twice.
func (s *Scratch) open(size int) {
	const smallest, doublings = 1 << 8, 12
	if s.opened == len(s.blocks) {
		s.blocks = append(s.blocks, nil)
	}
	block := &s.blocks[s.opened]
	if size > len(*block) {
		*block = pages.Floats(max(size, padded(len(*block)*3/2), smallest<<min(s.opened, doublings)))
	}
	s.opened, s.free = s.opened+1, *block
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

package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
)

// Lanczos closes in on the smallest eigenvalue of a symmetric operator, from a fixed random start.
// It lives as long as the scratch.
type Lanczos struct {
	t     Tridiagonal // the operator on the vectors so far; the last of beside is the length of the next
	basis *mat.Dense
	parts []float64 // nil unless the basis keeps every vector
}

// NewLanczos prepares for at most so many steps. The basis is its memory, with a row for each vector. With more rows than
// steps, the vectors are kept orthogonal. Otherwise three rows are enough, but eigenvalues that are found come again.
func NewLanczos(basis *mat.Dense, steps int, s *Scratch) Lanczos {
	l := Lanczos{t: Tridiagonal{diagonal: s.Floats(steps)[:0], beside: s.Floats(steps)[:0]}, basis: basis}
	if rows, _ := basis.Dims(); rows > steps {
		l.parts = s.Floats(steps)
	}
	random, start := rng.New(0, rng.Diagnostics, 0), l.vector(0)
	for i := range start {
		start[i] = random.Float64() - 0.5
	}
	return l
}

func (l *Lanczos) vector(k int) []float64 { return l.basis.RawRowView(k % l.basis.RawMatrix().Rows) }

// Steps returns how many have been taken.
func (l *Lanczos) Steps() int { return len(l.t.diagonal) }

// Step applies the operator once, and returns a bound on the residual that costs nothing. After 0 no step may follow.
func (l *Lanczos) Step(apply func(dst, x []float64)) (length float64) {
	k := l.Steps()
	current, next := l.vector(k), l.vector(k+1)
	if k == 0 {
		length = math.Sqrt(vec.Dot(current, current))
	} else {
		length = l.t.beside[k-1]
	}
	vec.ScaleTo(current, 1/length, current)
	apply(next, current)
	if k > 0 {
		vec.Axpy(next, -length, l.vector(k-1))
	}
	along := vec.Dot(next, current)
	vec.Axpy(next, -along, current)
	if l.parts != nil {
		parts, earlier := l.parts[:k+1], RowsOf(l.basis)
		vec.Dots(parts, earlier, next)
		vec.AddProduct(vec.Rows{Data: next}, -1, parts, 0, 1, earlier, 1, len(next), k+1)
	}
	length = math.Sqrt(vec.Dot(next, next))
	l.t.diagonal, l.t.beside = append(l.t.diagonal, along), append(l.t.beside, length)
	l.t.size = max(l.t.size, math.Abs(along)+float64(2*length))
	return length
}

// Ritz returns an upper bound on the smallest eigenvalue, and a distance from it within which an eigenvalue lies.
func (l *Lanczos) Ritz(s *Scratch) (value, residual float64, err error) {
	if !vec.Finite(l.t.size) {
		return 0, 0, ErrNotFinite
	}
	last := l.Steps() - 1
	value = l.t.Smallest()
	return value, math.Abs(l.t.beside[last] * l.t.ownVector(value, s)[last]), nil
}

// SmallestApart returns the smallest eigenvalue of a symmetric matrix and its resolution, as Tridiagonal would, but in
// a few products with a vector. It reports false where that is no quicker: for a small matrix, or an eigenvalue
// in a crowd of others. It fills the lower triangle of a.
func SmallestApart(a *mat.Dense, s *Scratch) (value, resolution float64, found bool) {
	const leastOrder, firstCheck, mostSteps = 48, 12, 64
	n, _ := a.Dims()
	if n < leastOrder {
		return 0, 0, false
	}
	mirror(RowsOf(a), n)
	steps := min(n/2, mostSteps)
	l := NewLanczos(s.Matrix(steps+1, n), steps, s)
	// The digits that the residual lacks are counted now and then. A step gains about one where all goes well.
	checked, lacked, nextCheck := 0, math.Inf(1), firstCheck
	for l.Steps() < steps {
		length := l.Step(func(dst, x []float64) { MulVec(dst, a, Plain, x) })
		tolerance := 10 * l.t.Resolution()
		if length > tolerance && l.Steps() < nextCheck {
			continue
		}
		value, residual, err := l.Ritz(s)
		if err != nil || residual <= tolerance {
			return value, l.t.Resolution(), err == nil
		}
		lacks := vec.Log(residual/tolerance) / math.Ln10
		if pace := (lacked - lacks) / float64(l.Steps()-checked); pace*float64(2*steps-l.Steps()) < lacks {
			break
		}
		checked, lacked, nextCheck = l.Steps(), lacks, min(l.Steps()+1+int(lacks), steps)
	}
	return 0, 0, false
}

package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/vec"
)

// Tridiagonal is the reduction A = Q T Q' of a symmetric matrix, with Q orthogonal and T tridiagonal.
// It lives as long as the scratch.
type Tridiagonal struct {
	diagonal, beside []float64 // beside[i] is T[i][i+1], and the last is 0
	reflectors       vec.Rows  // Q is the product of I - u u' over the rows u, which are zero up to the diagonal
	size             float64   // a bound on the eigenvalues' sizes
}

// NewTridiagonal reduces a symmetric matrix by Householder reflections. It leaves a alone.
func NewTridiagonal(a *mat.Dense, s *Scratch) (Tridiagonal, error) {
	n, _ := a.Dims()
	wide := padded(n)
	m, source := RowsOf(s.Matrix(wide, wide)), RowsOf(a)
	for i := range n {
		copy(m.Row(i, i, n), source.Row(i, i, n))
		clear(m.Row(i, n, wide))
	}
	clear(m.Data[n*m.Stride:])
	for top := 0; top < n; top += lane {
		mirrorTile(m.From(top, top), lane)
	}
	t := Tridiagonal{diagonal: s.Floats(n), beside: s.Floats(n), reflectors: m}

	// Each reflection's update, v w' + w v', is made in the pass that multiplies by the next reflector.
	v, u, w, p, rest := s.Zeros(wide), s.Zeros(wide), s.Zeros(wide), s.Floats(wide), s.Zeros(wide)
	for k := range n {
		left := k &^ (lane - 1)
		row, x, y, live := m.Row(k, left, wide), u[left:], p[left:], lastLanes[lane-1-(k-left):]
		vec.ScaleTo(x, -v[k], w[left:])
		vec.Axpy(x, -w[k], v[left:])
		vec.AddTo(x, x, row)
		t.diagonal[k] = u[k]
		vec.MulTo(x[:lane], x, live)
		t.beside[k] = makeReflector(x, k+1-left)
		vec.Fill(y, 0)
		vec.UpdateAndApply(m, (k+1)&^3, v, w, u, p, rest)
		vec.AddTo(y, y, rest[left:])
		vec.MulTo(y[:lane], y, live)
		vec.Axpy(y, -vec.Dot(y, x)/2, x)
		copy(row, x)
		v, u, w, p = u, v, p, w
		t.size = max(t.size, math.Abs(t.diagonal[k])+float64(2*math.Abs(t.beside[k])))
	}
	if !vec.Finite(t.size) {
		return Tridiagonal{}, ErrNotFinite
	}
	return t, nil
}

// lastLanes clears the first entries of a vector by a product. Writing single zeros would stall the next whole read.
var lastLanes = [2 * lane]float64{lane: 1, 1, 1, 1, 1, 1, 1, 1}

// makeReflector replaces x, which is zero before lead, by the u for which I - u u' takes x
// to a multiple of axis lead, and returns the multiple.
func makeReflector(x []float64, lead int) float64 {
	square := vec.Dot(x, x)
	if square < 0x1p-1000 {
		clear(x)
		return 0
	}
	length := math.Copysign(math.Sqrt(square), x[lead])
	head := x[lead] + length
	scale := 1 / math.Sqrt(length*head)
	vec.ScaleTo(x, scale, x)
	x[lead] = head * scale
	return -length
}

// reflect applies reflection k to x.
func (t Tridiagonal) reflect(x []float64, k int) {
	left := k &^ (lane - 1)
	u := t.reflectors.Row(k, left, len(t.diagonal))
	vec.Axpy(x[left:len(t.diagonal)], -vec.Dot(u, x[left:]), u)
}

// Resolution returns the size below which an eigenvalue, or a gap between two, is lost in rounding.
func (t Tridiagonal) Resolution() float64 { return float64(4 * epsilon * t.size) }

// Smallest returns the smallest eigenvalue, to within a few times the resolution.
//
// From any point below it, Laguerre's step is a lower bound on the distance left and g/h is an upper
// bound. Where these are far apart, as before a cluster of eigenvalues, the gap is halved instead.
func (t Tridiagonal) Smallest() float64 {
	n := float64(len(t.diagonal))
	low, high, before := math.Inf(1), math.Inf(1), 0.0
	for i, d := range t.diagonal {
		low, high = min(low, d-before-math.Abs(t.beside[i])), min(high, d)
		before = math.Abs(t.beside[i])
	}
	for x := low; high-low > t.Resolution(); {
		gap := high - low
		if g, h, below := t.poles(x); below {
			spread := math.Sqrt(max(0, (n-1)*math.FMA(n, h, -(g*g))))
			low, high = x+n/(g+spread), min(high, x+g/h)
		} else {
			high = x
		}
		if x = low; high-low > gap/2 {
			x = float64((low + high) / 2)
		}
	}
	return min(low, high)
}

// poles reports whether x is below every eigenvalue e, and if so returns the sums of 1/(e-x) and 1/(e-x)^2.
// They are derivatives of log det(T - x I), carried through the recurrence for its pivots.
func (t Tridiagonal) poles(x float64) (g, h float64, below bool) {
	var ratio, first, second float64
	for i, d := range t.diagonal {
		pivot := d - x - ratio
		if !(pivot > epsilon*epsilon*t.size) {
			return 0, 0, false
		}
		reciprocal := 1 / pivot
		bend := float64(ratio * (float64(first*first) + second) * reciprocal)
		first = float64((float64(ratio*first) + 1) * reciprocal)
		second = float64(first*first) + bend
		g, h = g+first, h+second
		ratio = float64(t.beside[i] * t.beside[i] * reciprocal)
	}
	return g, h, true
}

// pivots returns D of T + shift I = L D L'.
func (t Tridiagonal) pivots(shift float64, s *Scratch) []float64 {
	pivots, ratio := s.Floats(len(t.diagonal)), 0.0
	for i, d := range t.diagonal {
		pivots[i] = d + shift - ratio
		ratio = t.beside[i] * t.beside[i] / pivots[i]
	}
	return pivots
}

// forward replaces x by L^-1 x.
func (t Tridiagonal) forward(x, pivots []float64) {
	for i := 1; i < len(pivots); i++ {
		x[i] -= float64(t.beside[i-1] / pivots[i-1] * x[i-1])
	}
}

// Shifted returns the log determinant of B = A + shift I, and y'B^-1 y. B must be positive definite.
func (t Tridiagonal) Shifted(shift float64, y []float64, s *Scratch) (logDet, quad float64, err error) {
	pivots := t.pivots(shift, s)
	for _, pivot := range pivots {
		if !(pivot > epsilon*t.size) {
			return 0, 0, ErrNotDefinite
		}
	}
	z, scaled := s.Floats(len(pivots)), s.Floats(len(pivots))
	copy(z, y)
	for k := range z {
		t.reflect(z, k)
	}
	t.forward(z, pivots)
	vec.DivTo(scaled, z, pivots)
	return logProduct(pivots), vec.Dot(z, scaled), nil
}

// Vector returns a unit eigenvector of A for its smallest eigenvalue.
func (t Tridiagonal) Vector(smallest float64, s *Scratch) []float64 {
	x := t.ownVector(smallest, s)
	for k := len(x) - 1; k >= 0; k-- {
		t.reflect(x, k)
	}
	return x
}

// ownVector returns that of T, by inverse iteration.
func (t Tridiagonal) ownVector(smallest float64, s *Scratch) []float64 {
	n := len(t.diagonal)
	pivots, x := t.pivots(math.FMA(t.size, 0x1p-40, 0x1p-400)-smallest, s), s.Floats(n)
	// With these signs the start cannot be orthogonal to the eigenvector.
	x[0] = 1
	for i := 1; i < n; i++ {
		x[i] = math.Copysign(1, -t.beside[i-1]*x[i-1])
	}
	for range 3 {
		t.forward(x, pivots)
		after := 0.0
		for i := n - 1; i >= 0; i-- {
			x[i] = math.FMA(-t.beside[i], after, x[i]) / pivots[i]
			after = x[i]
		}
		vec.ScaleTo(x, 1/math.Sqrt(vec.Dot(x, x)), x)
	}
	return x
}

package models

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// spectrum finds the sinusoids in the training values along one axis, the strongest first, after taking out a quadratic trend.
// The likelihood has a local optimum near every frequency, so a fit finds the right one only from beside it.
type spectrum struct {
	x, residual []float64   // x runs from 0 to 1
	span        float64     // of the coordinates
	maxCycles   float64     // over the span: half a cycle for each usual gap
	basis       [][]float64 // orthonormal: the trend and the sinusoids found so far
	trend       spectralPeak
}

// spectralPeak is a term that explains some variance. It is significant if white noise would seldom give one as strong.
type spectralPeak struct {
	frequency, variance float64
	significant         bool
}

const maxCoordinates = 2048

// meansAlong returns the first distinct coordinates along an axis, in order, and the mean of the values at each.
func meansAlong(o *data.Observations, a int) (x, y []float64) {
	sums, counts := map[float64]float64{}, map[float64]float64{}
	for i, value := range o.Value {
		at := float64(o.Step[i])
		if a < len(o.Sites) {
			at = o.Sites[a][o.Site[i]]
		}
		if counts[at] == 0 {
			if len(x) == maxCoordinates {
				break
			}
			x = append(x, at)
		}
		sums[at] += value
		counts[at]++
	}
	slices.Sort(x)
	for _, at := range x {
		y = append(y, sums[at]/counts[at])
	}
	return x, y
}

func newSpectrum(o *data.Observations, a int) *spectrum {
	x, y := meansAlong(o, a)
	n := len(x)
	s := &spectrum{x: x, residual: y, span: positive(x[n-1] - x[0])}
	s.maxCycles = min(s.span/positive(usualGap(x)), float64(max(2*n, 2*maxCoordinates))) / 2
	vec.AddConstTo(x, -x[0], x)
	vec.ScaleTo(x, 1/s.span, x)
	s.subtract(s.orthonormal(slices.Repeat([]float64{1}, n)))
	s.trend = s.subtract(s.orthonormal(slices.Clone(x), productOf(x, x, new(Scratch))))
	return s
}

// subtractPolynomial takes out a trend of a higher degree.
func (s *spectrum) subtractPolynomial(degree int) {
	for len(s.basis) <= degree {
		next := s.orthonormal(productOf(s.x, s.basis[len(s.basis)-1], new(Scratch)))
		if next == nil {
			return
		}
		s.subtract(next)
	}
}

// orthonormal makes columns orthonormal to the basis and to each other, and leaves out any that the others span.
func (s *spectrum) orthonormal(columns ...[]float64) (kept [][]float64) {
	for _, column := range columns {
		before := vec.Dot(column, column)
		for _, other := range slices.Concat(s.basis, kept) {
			vec.Axpy(column, -vec.Dot(column, other), other)
		}
		if squares := vec.Dot(column, column); squares > 1e-6*min(before, float64(len(column))) && squares > 1e-12 {
			vec.ScaleTo(column, 1/math.Sqrt(squares), column)
			kept = append(kept, column)
		}
	}
	return kept
}

// explained returns the sum of squares that orthonormal columns would take from the residual.
func (s *spectrum) explained(columns [][]float64) (squares float64) {
	for _, column := range columns {
		coefficient := vec.Dot(column, s.residual)
		squares = math.FMA(coefficient, coefficient, squares)
	}
	return squares
}

// subtract adds orthonormal columns to the basis, and returns what they explain.
func (s *spectrum) subtract(columns [][]float64) spectralPeak {
	squares, n := s.explained(columns), float64(len(s.x))
	for _, column := range columns {
		vec.Axpy(s.residual, -vec.Dot(column, s.residual), column)
	}
	s.basis = append(s.basis, columns...)

	// In white noise, a sinusoid's sum of squares is exponential with a mean of twice the variance. About n of them are tried.
	const falseAlarm = 0.01
	freedom := n - float64(len(s.basis))
	threshold := 2 * vec.Log(n/falseAlarm) * vec.Dot(s.residual, s.residual) / freedom
	return spectralPeak{variance: squares / n, significant: freedom > 0 && squares > threshold}
}

// sinusoids returns the cosine and the sine with so many cycles over the span.
func (s *spectrum) sinusoids(cycles float64) (cos, sin []float64) {
	cos, sin = make([]float64, len(s.x)), make([]float64, len(s.x))
	for i, x := range s.x {
		angle := float64(2 * math.Pi * cycles * x)
		cos[i], sin[i] = vec.Cos(angle), vec.Sin(angle)
	}
	return cos, sin
}

// nextPeak subtracts the strongest sinusoid that is left. It takes the periodogram's peak, and refines that by least squares.
func (s *spectrum) nextPeak() spectralPeak {
	cycles := s.periodogramPeak()
	gain := func(cycles float64) float64 { return s.explained(s.orthonormal(s.sinusoids(cycles))) }
	best := gain(cycles)
	for step := 0.25; step > 0.005; step *= 0.6 {
		for _, other := range []float64{max(1, cycles-step), max(1, min(cycles+step, s.maxCycles))} {
			if squares := gain(other); squares > best {
				cycles, best = other, squares
			}
		}
	}
	peak := s.subtract(s.orthonormal(s.sinusoids(cycles)))
	peak.frequency = cycles / s.span
	return peak
}

// periodogramPeak returns the cycles over the span, from 1 on, at which the residual's periodogram is highest.
func (s *spectrum) periodogramPeak() float64 {
	const oversampling = 4
	cos, sin := s.sinusoids(1.0 / oversampling)
	// Each frequency turns the terms y exp(i angle) once more.
	re, im, carry := slices.Clone(s.residual), make([]float64, len(s.x)), make([]float64, len(s.x))
	best, peak := oversampling, 0.0
	for turns := 1; float64(turns) <= oversampling*s.maxCycles; turns++ {
		vec.MulTo(carry, im, sin)
		vec.MulTo(im, im, cos)
		vec.MulAdd(im, re, sin)
		vec.MulTo(re, re, cos)
		vec.SubTo(re, re, carry)
		sumRe, sumIm := vec.Sum(re), vec.Sum(im)
		if power := math.FMA(sumRe, sumRe, sumIm*sumIm); turns >= oversampling && power > peak {
			best, peak = turns, power
		}
	}
	return float64(float64(best) / oversampling)
}

package models

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name:    "periodic",
		Formula: "variance exp(-2 sum_j sin^2(pi d_j / period_j) / length_scale_j^2)",
		New:     func() Builder { return new(Periodic) },
	})
}

// Periodic is the settings of the kernel that repeats along every axis.
type Periodic struct {
	Variance    Value `toml:"variance" help:"the kernel at lag zero"`
	LengthScale Value `toml:"length_scale" help:"without units: one number, or one for each axis"`
	Period      Value `toml:"period" help:"one number, or one for each axis; a fit starts from the periodogram's peak"`
}

func (*Periodic) Traits() Traits { return Traits{Definite: true, Stationary: true, NewSites: true} }

func (p *Periodic) Build(c Context) (Kernel, error) {
	variance, err := resolveVariance(p.Variance, c.Scales.Variance)
	if err != nil {
		return nil, err
	}
	var lengths, periods []Parameter
	for a, axis := range c.Axes {
		// A period that is long beside the region does not wrap it.
		start := 4 * c.Scales.Extent[a]
		if len(p.Period.Numbers) == 0 && (!c.Train.Timed || a == len(c.Train.Sites)) {
			start = strongestPeriod(c.Train, a)
		}
		lengths = append(lengths, Parameter{Name: "length_scale_" + axis.Name, Range: Positive, Start: 1})
		periods = append(periods, Parameter{Name: "period_" + axis.Name, Range: Positive, Start: start})
	}
	if lengths, err = p.LengthScale.Resolve("length_scale", lengths...); err != nil {
		return nil, err
	}
	if periods, err = p.Period.Resolve("period", periods...); err != nil {
		return nil, err
	}
	return periodic(slices.Concat(variance, lengths, periods)), nil
}

// sumsAlong returns the first distinct coordinates along an axis, in order, and the sum of the values at each.
func sumsAlong(o *data.Observations, a int) (x, y []float64) {
	const maxCoordinates = 2048
	sums := map[float64]float64{}
	for i, value := range o.Value {
		at := float64(o.Step[i])
		if a < len(o.Sites) {
			at = o.Sites[a][o.Site[i]]
		}
		if _, seen := sums[at]; !seen {
			if len(x) == maxCoordinates {
				break
			}
			x = append(x, at)
		}
		sums[at] += value
	}
	slices.Sort(x)
	for _, at := range x {
		y = append(y, sums[at])
	}
	return x, y
}

// strongestPeriod returns the peak of the periodogram along one axis. The likelihood has
// a local optimum near every period, so a fit finds the right one only from beside it.
func strongestPeriod(o *data.Observations, a int) float64 {
	const oversampling = 8
	x, y := sumsAlong(o, a)
	n := len(x)
	if n < 2 {
		return 1
	}
	longest := oversampling * (x[n-1] - x[0])
	cos, sin := make([]float64, n), make([]float64, n)
	for i := range x {
		angle := 2 * math.Pi * (x[i] - x[0]) / longest
		cos[i], sin[i] = vec.Cos(angle), vec.Sin(angle)
	}
	// Each frequency turns the terms y exp(i angle) once more, up to two points a cycle.
	re, im, carry := y, make([]float64, n), make([]float64, n)
	vec.AddConstTo(re, -vec.Sum(y)/float64(n), y)
	best, peak := 1, 0.0
	for cycles := 1; cycles <= oversampling*(n-1)/2; cycles++ {
		vec.MulTo(carry, im, sin)
		vec.MulTo(im, im, cos)
		vec.MulAdd(im, re, sin)
		vec.MulTo(re, re, cos)
		vec.SubTo(re, re, carry)
		sumRe, sumIm := vec.Sum(re), vec.Sum(im)
		if power := math.FMA(sumRe, sumRe, sumIm*sumIm); power > peak {
			best, peak = cycles, power
		}
	}
	return longest / float64(best)
}

// periodic's theta is the variance, the length scales and the periods.
type periodic []Parameter

func (k periodic) Parameters() []Parameter { return k }

// phases returns the sine and cosine of pi (x - origin) / period.
func phases(x []float64, origin, period float64, s *Scratch) (sin, cos []float64) {
	sin, cos = s.Floats(len(x)), s.Floats(len(x))
	for i := range x {
		angle := math.Pi * (x[i] - origin) / period
		sin[i], cos[i] = vec.Sin(angle), vec.Cos(angle)
	}
	return sin, cos
}

func (k periodic) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	axes := len(rows.Axes)
	lengths, periods := theta[1:1+axes], theta[1+axes:]
	// The sine of a difference follows from those of the points, so only they need trigonometry.
	type wave struct{ rowSin, rowCos, colSin, colCos, sin []float64 }
	waves, shape := make([]wave, axes), s.Zeros(rows.Len()*cols.Len())
	for a := range waves {
		w, origin := &waves[a], cols.Axes[a][0]
		w.rowSin, w.rowCos = phases(rows.Axes[a], origin, periods[a], s)
		w.colSin, w.colCos = phases(cols.Axes[a], origin, periods[a], s)
		w.sin = pairProducts(w.rowCos, w.colSin, s)
		other := pairProducts(w.rowSin, w.colCos, s)
		vec.SubTo(w.sin, w.sin, other)
		vec.MulTo(other, w.sin, w.sin)
		vec.Axpy(shape, -2/(lengths[a]*lengths[a]), other)
	}
	vec.ExpTo(shape, shape)
	vec.ScaleTo(shape, theta[0], shape)
	setPairs(dst, shape)
	return func(grad []float64, weights *mat.Dense) {
		weighted := productOf(pairsOf(weights, s), shape, s)
		grad[0] += vec.Sum(weighted) / theta[0]
		for a, w := range waves {
			bySin, cos := productOf(weighted, w.sin, s), pairProducts(w.rowCos, w.colCos, s)
			vec.AddTo(cos, cos, pairProducts(w.rowSin, w.colSin, s))
			vec.MulTo(cos, cos, pairLags(rows.Axes[a], cols.Axes[a], s))
			squared := lengths[a] * lengths[a]
			grad[1+a] += 4 * vec.Dot(bySin, w.sin) / (squared * lengths[a])
			grad[1+axes+a] += 4 * math.Pi * vec.Dot(bySin, cos) / (squared * periods[a] * periods[a])
		}
	}
}

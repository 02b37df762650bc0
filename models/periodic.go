package models

import (
	"math"
	"slices"
	"sync"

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
	Period      Value `toml:"period" help:"one number, or one for each axis; a fit tries the detrended spectrum's peaks"`
}

func (*Periodic) Traits() Traits { return Traits{Definite: true, Stationary: true, NewSites: true} }

func (p *Periodic) Build(c Context) (Kernel, error) {
	variance, err := resolveVariance(p.Variance, c.Scales.Variance)
	if err != nil {
		return nil, err
	}
	var lengths, periods []Parameter
	for a, axis := range c.Axes {
		// A period that is long beside the region of the stations does not wrap it.
		period := Parameter{Range: Positive, Start: 4 * c.Scales.Extent[a]}
		if !c.Train.Timed || a == len(c.Train.Sites) {
			period = periodAlong(c.Train, a, len(p.Period.Numbers) == 0)
		}
		period.Name, period.Unit = "period_"+axis.Name, lengthUnit(axis)
		lengths = append(lengths, Parameter{Name: "length_scale_" + axis.Name, Range: Positive, Start: 1, Span: [2]float64{0.4, 4}})
		periods = append(periods, period)
	}
	if lengths, err = p.LengthScale.Resolve("length_scale", lengths...); err != nil {
		return nil, err
	}
	if periods, err = p.Period.Resolve("period", periods...); err != nil {
		return nil, err
	}
	return periodic(slices.Concat(variance, lengths, periods)), nil
}

// periodAlong returns a period that stays between two spacings and the extent of the data along an axis.
// A shorter one is the alias of a longer, and one past the extent only mimics a trend.
func periodAlong(o *data.Observations, a int, needsStart bool) Parameter {
	const margin = 1e-4
	places := slices.Sorted(slices.Values(o.Points().Axes[a]))
	extent := positive(places[len(places)-1] - places[0])
	p := Parameter{Range: Period, Least: min(2*positive(usualGap(places)), extent/2), Most: extent}
	inside := func(period float64) float64 { return min(max(period, (1+margin)*p.Least), (1-margin)*p.Most) }
	if needsStart {
		p.Start = inside(1 / newSpectrum(o, a).nextPeak().frequency)
	}
	p.Peaks = sync.OnceValue(func() (periods []float64) {
		for _, period := range likelyPeriods(o, a) {
			sameCycles := func(other float64) bool { return math.Abs(extent/other-extent/period) < 0.2 }
			if !slices.ContainsFunc(periods, sameCycles) && (period < extent || periods == nil) {
				periods = append(periods, inside(period))
			}
		}
		return periods
	})
	return p
}

// likelyPeriods lists the peaks of the spectrum along an axis, the likeliest first, and then their multiples, since a peak may be
// a harmonic. A smooth signal can hide a weak cycle, so it looks both with and without the slowest changes.
func likelyPeriods(o *data.Observations, a int) (periods []float64) {
	const peaks, harmonicPeaks, slowDegree = 3, 2, 10
	all, quick := newSpectrum(o, a), newSpectrum(o, a)
	quick.subtractPolynomial(min(slowDegree, len(quick.x)/4))
	for range peaks {
		periods = append(periods, 1/all.nextPeak().frequency, 1/quick.nextPeak().frequency)
	}
	for _, period := range periods[:2*harmonicPeaks] {
		periods = append(periods, 2*period, 3*period)
	}
	return periods
}

// periodic's theta is the variance, the length scales and the periods.
type periodic []Parameter

func (k periodic) Parameters() []Parameter { return k }

func (k periodic) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	axes := len(rows.Axes)
	lengths, periods := theta[1:1+axes], theta[1+axes:]
	angles := func(points data.Points, a int) []float64 {
		angles := s.Floats(points.Len())
		for i, x := range points.Axes[a] {
			angles[i] = math.Pi * (x - cols.Axes[a][0]) / periods[a]
		}
		return angles
	}
	phases, sines, shape := make([]pairPhases, axes), make([][]float64, axes), s.Zeros(rows.Len()*cols.Len())
	for a := range phases {
		phases[a] = newPairPhases(angles(rows, a), angles(cols, a), s)
		sines[a] = phases[a].sin(s)
		vec.Axpy(shape, -2/(lengths[a]*lengths[a]), productOf(sines[a], sines[a], s))
	}
	vec.ExpTo(shape, shape)
	vec.ScaleTo(shape, theta[0], shape)
	setPairs(dst, shape)
	return func(grad []float64, weights *mat.Dense) {
		weighted := productOf(pairsOf(weights, s), shape, s)
		grad[0] += vec.Sum(weighted) / theta[0]
		for a, sin := range sines {
			bySin, cos := productOf(weighted, sin, s), phases[a].cos(s)
			vec.MulTo(cos, cos, pairLags(rows.Axes[a], cols.Axes[a], s))
			squared := lengths[a] * lengths[a]
			grad[1+a] += 4 * vec.Dot(bySin, sin) / (squared * lengths[a])
			grad[1+axes+a] += 4 * math.Pi * vec.Dot(bySin, cos) / (squared * periods[a] * periods[a])
		}
	}
}

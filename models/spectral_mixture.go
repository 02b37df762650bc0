package models

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name:    "spectral-mixture",
		Formula: "sum_c variance_c exp(-r_c^2) cos(2 pi frequency_c . d)",
		New:     func() Builder { return &SpectralMixture{Components: 6} },
	})
}

// SpectralMixture is the settings of the kernel of Wilson and Adams (2013), whose spectrum is a mixture of Gaussians.
type SpectralMixture struct {
	Components  int   `toml:"components" min:"1" max:"64" help:"Gaussians in the spectrum; a trend takes one"`
	Variance    Value `toml:"variance" help:"one number, or one for each component"`
	LengthScale Value `toml:"length_scale" help:"one number, or one for each axis of each component in turn"`
	Frequency   Value `toml:"frequency" help:"cycles for each unit, listed like length_scale; a fit starts from the spectrum's peaks"`
}

func (*SpectralMixture) Traits() Traits {
	return Traits{Definite: true, Stationary: true, NewSites: true}
}

func (m *SpectralMixture) Build(c Context) (Kernel, error) {
	var variances, lengths, frequencies []Parameter
	for i, start := range startingBands(c, m.Components) {
		prefix := fmt.Sprintf("component%d_", i+1)
		variances = append(variances, Parameter{Name: prefix + "variance", Range: Positive, Start: start.variance, Variance: true})
		for a, axis := range c.Axes {
			// A change of one Size in a frequency shifts the phase by a radian over one length.
			lengths = append(lengths, Parameter{Name: prefix + "length_scale_" + axis.Name, Unit: lengthUnit(axis), Range: Positive, Start: start.lengths[a]})
			frequencies = append(frequencies, Parameter{Name: prefix + "frequency_" + axis.Name, Unit: "cycles per unit of " + axis.Name, Start: start.frequencies[a], Size: 1 / (2 * math.Pi * start.lengths[a])})
		}
	}
	variances, err := m.Variance.Resolve("variance", variances...)
	if err != nil {
		return nil, err
	}
	if lengths, err = m.LengthScale.Resolve("length_scale", lengths...); err != nil {
		return nil, err
	}
	frequencies, err = m.Frequency.Resolve("frequency", frequencies...)
	return &spectralMixture{slices.Concat(variances, lengths, frequencies), m.Components, len(c.Axes)}, err
}

// band is where one component starts.
type band struct {
	variance             float64
	lengths, frequencies []float64
}

// startingBands gives a narrow band to each significant trend or sinusoid, the strongest first: along the time of station data,
// or along any input. Any components that are left start as broad bands, at lengths from the data's extent down to their spacing.
func startingBands(c Context, count int) []band {
	// A frequency of exactly 0 has no gradient.
	const cyclesPerLength = 0.05
	broad := func(variance float64, length func(a int) float64) band {
		b := band{variance: variance}
		for a := range c.Axes {
			b.lengths, b.frequencies = append(b.lengths, length(a)), append(b.frequencies, cyclesPerLength/length(a))
		}
		return b
	}
	var bands []band
	for a := range c.Axes {
		if c.Train.Timed && a < len(c.Train.Sites) {
			continue
		}
		s := newSpectrum(c.Train, a)
		if s.trend.significant {
			bands = append(bands, broad(s.trend.variance, func(a int) float64 { return c.Scales.Extent[a] }))
		}
		for range count {
			peak := s.nextPeak()
			if !peak.significant {
				break
			}
			narrow := broad(peak.variance, func(a int) float64 { return c.Scales.Extent[a] })
			narrow.lengths[a], narrow.frequencies[a] = s.span, peak.frequency
			bands = append(bands, narrow)
		}
	}
	slices.SortStableFunc(bands, func(a, b band) int { return cmp.Compare(b.variance, a.variance) })

	// Lines alone cannot follow what is irregular in the data, so one of several components is always broad.
	const fewestWithBroad, leastShare = 5, 0.01
	narrow := count
	if count >= fewestWithBroad {
		narrow--
	}
	bands = bands[:min(len(bands), narrow)]
	rest, left := c.Scales.Variance, float64(count-len(bands))
	for _, b := range bands {
		rest -= b.variance
	}
	for i := range count - len(bands) {
		bands = append(bands, broad(max(rest, leastShare*c.Scales.Variance)/left, func(a int) float64 {
			return c.Scales.Extent[a] * vec.Pow(c.Scales.Spacing[a]/c.Scales.Extent[a], float64(i+1)/(left+0.5))
		}))
	}
	return bands
}

// spectralMixture's theta is the variances, then the length scales and then the frequencies, each by component.
type spectralMixture struct {
	parameters       []Parameter
	components, axes int
}

func (k *spectralMixture) Parameters() []Parameter { return k.parameters }

// of returns component c's entries of theta or of a gradient.
func (k *spectralMixture) of(c int, x []float64) (lengths, frequencies []float64) {
	return x[k.components+c*k.axes:][:k.axes], x[k.components+(k.components+c)*k.axes:][:k.axes]
}

func (k *spectralMixture) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	size := rows.Len() * cols.Len()
	lags, squares := make([][]float64, k.axes), make([][]float64, k.axes)
	for a := range lags {
		lags[a] = pairLags(rows.Axes[a], cols.Axes[a], s)
		squares[a] = productOf(lags[a], lags[a], s)
	}
	type term struct {
		phases           pairPhases
		envelope, values []float64
	}
	terms, total := make([]term, k.components), s.Zeros(size)
	for c := range terms {
		lengths, frequencies := k.of(c, theta)
		envelope, rowAngles, colAngles := s.Zeros(size), s.Zeros(rows.Len()), s.Zeros(cols.Len())
		for a, length := range lengths {
			vec.Axpy(envelope, -1/(length*length), squares[a])
			origin := cols.Axes[a][:1]
			vec.Axpy(rowAngles, 2*math.Pi*frequencies[a], pairLags(origin, rows.Axes[a], s))
			vec.Axpy(colAngles, 2*math.Pi*frequencies[a], pairLags(origin, cols.Axes[a], s))
		}
		vec.ExpTo(envelope, envelope)
		phases := newPairPhases(rowAngles, colAngles, s)
		values := phases.cos(s)
		vec.MulTo(values, values, envelope)
		vec.Axpy(total, theta[c], values)
		terms[c] = term{phases, envelope, values}
	}
	setPairs(dst, total)
	return func(grad []float64, weights *mat.Dense) {
		w := pairsOf(weights, s)
		for c, t := range terms {
			lengths, _ := k.of(c, theta)
			byLengths, byFrequencies := k.of(c, grad)
			byCos, bySin := t.values, t.phases.sin(s)
			vec.MulTo(byCos, byCos, w)
			vec.MulTo(bySin, bySin, t.envelope)
			vec.MulTo(bySin, bySin, w)
			grad[c] += vec.Sum(byCos)
			for a, length := range lengths {
				byLengths[a] += 2 * theta[c] * vec.Dot(byCos, squares[a]) / (length * length * length)
				byFrequencies[a] -= float64(2 * math.Pi * theta[c] * vec.Dot(bySin, lags[a]))
			}
		}
	}
}

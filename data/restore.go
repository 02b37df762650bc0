package data

import (
	"math"

	"github.com/covlab/covlab/internal/vec"
)

// Z95 is the half-width of a Gaussian's central 95% interval, in standard deviations.
const Z95 = 1.959963984540054

// Estimate is a prediction in the data's own units, with its central 95% interval.
type Estimate struct{ Mean, SD, Low, High float64 }

// NewSiteSpread returns the sd that Restore adds at a new site, on the prepared scale.
func (s *Set) NewSiteSpread() float64 { return s.scaling.spread / s.scaling.within }

// Restore undoes the preparation of a normal prediction at point i. At a new site it takes the
// stations' pooled scale, and adds the spread of their means. An sd of NaN stands for a
// prediction that has none: the mean is then mapped back alone, and the rest is NaN.
func (s *Set) Restore(at Points, i int, mean, sd float64) Estimate {
	own, spread := scale{s.scaling.pooled.mean, s.scaling.within}, s.scaling.spread
	if at.Site != nil && at.Site[i] != NewSite {
		own, spread = s.scaling.of(at.Site[i]), 0
	}
	mean, sd = math.FMA(mean, own.sd, own.mean), math.Hypot(sd*own.sd, spread)
	if at.Timed {
		mean += s.Season.at(at.Axes[len(at.Axes)-1][i])
	}
	e := Estimate{mean, sd, mean - Z95*sd, mean + Z95*sd}
	variance := sd * sd
	if math.IsNaN(sd) {
		variance = 0
	}
	switch s.Preparation.Transform {
	case "sqrt":
		low, high := max(e.Low, 0), max(e.High, 0)
		e = Estimate{mean*mean + variance, sd * math.Sqrt(4*mean*mean+2*variance), low * low, high * high}
	case "log":
		centre := vec.Exp(mean + variance/2)
		e = Estimate{centre, centre * math.Sqrt(math.Expm1(sd*sd)), vec.Exp(e.Low), vec.Exp(e.High)}
	}
	factor := s.Preparation.Multiply
	return Estimate{e.Mean / factor, e.SD / factor, e.Low / factor, e.High / factor}
}

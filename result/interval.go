package result

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a value with its 95% interval, and what the interval resampled.
type Estimate struct {
	Value, Low, High float64

	Seeds    int    // the fewest that any side had; 0 when no side draws at random
	Splits   int    // 0 when they were not resampled
	Stations int    // left-out stations; 0 when they were not resampled
	Parts    int    // blocks or batches; 0 when they were not resampled
	PartUnit string // what those are
	Dropped  int    // parts left out, because the sides failed on different subsamples in them

	Overlapping bool // the variance over splits allows for their training sets overlapping
	Lengthened  bool // calendar blocks were merged, because neighbours were correlated
	TooShort    bool // the period holds fewer than two blocks of the length that its memory needs

	sources []varianceSource

	// The same estimate without the outlying runs that raise it, and without those that lower it; nil if there are none.
	notRaised, notLowered *Estimate
}

// varianceSource is one part of a variance, with its degrees of freedom.
type varianceSource struct {
	variance float64
	freedom  int
}

// Differs reports whether the value is clearly not zero, at the 5% level shared among so many comparisons.
func (e Estimate) Differs(comparisons int) bool {
	low, high := e.bounds(0.05 / float64(comparisons))
	return !e.TooShort && (low > 0 || high < 0)
}

// bounds gives the interval at a level of significance. A run far above the others raises the variance by
// more than the mean, which pushes the lower end down; so that end is taken without the run, if that is higher.
func (e Estimate) bounds(level float64) (low, high float64) {
	half := e.halfWidth(level)
	low, high = e.Value-half, e.Value+half
	if rest := e.notRaised; rest != nil {
		low = max(low, min(e.Value, rest.Value-rest.halfWidth(level)))
	}
	if rest := e.notLowered; rest != nil {
		high = min(high, max(e.Value, rest.Value+rest.halfWidth(level)))
	}
	return low, high
}

// halfWidth gives each source its own Student's t (Banerjee, 1960). Satterthwaite's pooled degrees
// of freedom would be too many just when a few seeds happen to agree.
func (e Estimate) halfWidth(level float64) float64 {
	sum := 0.0
	for _, s := range e.sources {
		if s.variance > 0 {
			t := studentT(s.freedom, level/2)
			sum += t * t * s.variance
		}
	}
	return math.Sqrt(sum)
}

// quantiles caches Student's quantiles, which cost more than the rest of an interval.
var quantiles sync.Map

func studentT(freedom int, p float64) float64 {
	key := [2]float64{float64(freedom), p}
	t, known := quantiles.Load(key)
	if !known {
		t = distuv.StudentsT{Sigma: 1, Nu: key[0]}.Quantile(p)
		quantiles.Store(key, t)
	}
	return t.(float64)
}

// SE returns the standard error.
func (e Estimate) SE() float64 {
	sum := 0.0
	for _, s := range e.sources {
		sum += s.variance
	}
	return math.Sqrt(sum)
}

// Within cuts the interval to the range of values that are possible.
func (e Estimate) Within(least, most float64) Estimate {
	e.Low, e.High = max(e.Low, min(least, e.Value)), min(e.High, max(most, e.Value))
	return e
}

// Exact reports that nothing was resampled, so that there is no interval.
func (e Estimate) Exact() bool {
	return e.Low == e.High && e.Seeds < 2 && e.Parts == 0 && e.Stations == 0 && e.Splits == 0
}

// Generalises reports whether the data were resampled, and not only seeds or draws from the data.
func (e Estimate) Generalises() bool {
	return e.Stations > 0 || e.Splits > 0 || e.Parts > 0 && e.PartUnit != Draws && e.PartUnit != batchesOfDraws
}

// Scope says what an interval generalises over, beside seeds.
type Scope int

// A claim is about one fixed data set. A comparison is about other data like it.
const (
	OtherPeriods Scope = iota // resample calendar blocks or rows, and left-out stations
	TheseData                 // resample only the draws of subsamples
)

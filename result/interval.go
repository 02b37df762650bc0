package result

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a value with its 95% interval, and what the interval resampled.
type Estimate struct {
	Value, Low, High float64

	Seeds   int    // the fewest that any side had; 0 when no side draws at random
	Parts   int    // blocks or batches; 0 when they were not resampled
	Unit    string // of the parts
	Dropped int    // parts left out, because the sides failed on different subsamples in them

	sources []source
}

// Differs reports whether the value is clearly not zero, at the 5% level shared among so many comparisons.
func (e Estimate) Differs(comparisons int) bool {
	return math.Abs(e.Value) > e.halfWidth(0.05/float64(comparisons))
}

// source is one part of a variance.
type source struct {
	variance float64
	freedom  int
}

// halfWidth gives each source its own Student's t (Banerjee, 1960). Satterthwaite's pooled degrees
// of freedom would be too many just when a few seeds happen to agree.
func (e Estimate) halfWidth(level float64) float64 {
	sum := 0.0
	for _, s := range e.sources {
		if s.variance > 0 {
			t := studentT(s.freedom, 1-level/2)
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

// widen adds sources of variance, and sets the interval.
func (e *Estimate) widen(sources ...source) {
	e.sources = append(e.sources, sources...)
	half := e.halfWidth(0.05)
	e.Low, e.High = e.Value-half, e.Value+half
}

// Exact reports that nothing was resampled, so that there is no interval.
func (e Estimate) Exact() bool { return e.Low == e.High && e.Seeds < 2 && e.Parts == 0 }

// Generalises reports whether the data were resampled, and not only seeds or draws from the data.
func (e Estimate) Generalises() bool { return e.Parts > 0 && !strings.HasSuffix(e.Unit, "draws") }

// Scope says what an interval generalises over, beside seeds.
type Scope int

// A claim is about one fixed data set. A comparison is about other periods like it.
const (
	OtherPeriods Scope = iota // resample calendar blocks
	TheseData                 // resample only the draws of subsamples
)

// BlockCount says into how many calendar blocks to cut so many starts of windows. Windows that
// overlap are correlated, so a block is at least four windows long; and the data have a memory
// of their own, so blocks lengthen with the period. One block means that the period is too short.
func BlockCount(starts, window int) int {
	const most = 64
	return max(1, min(most, starts/(4*max(window, 1)), int(math.Sqrt(float64(starts))/2)))
}

// Term is a sample's mean, times a weight.
type Term struct {
	Sample Sample
	Weight float64
}

// Mean estimates the mean over seeds of a sample that is not empty.
func (s Sample) Mean(scope Scope) Estimate { return Contrast(scope, Term{s, 1}) }

// Minus estimates the paired difference between the means of two samples.
func (s Sample) Minus(other Sample, scope Scope) Estimate {
	return Contrast(scope, Term{s, 1}, Term{other, -1})
}

// Gain estimates (mean - other mean) / |other mean|, signed so that better is positive.
func (s Sample) Gain(other Sample, direction Direction, scope Scope) Estimate {
	j := newJackknife(scope, []Term{{s, 1}, {other, -1}})
	a, b := j.mean(s), j.mean(other)
	slope := float64(direction) / math.Abs(b)
	return j.estimate((a-b)*slope, []Term{{s, slope}, {other, -slope * a / b}})
}

// Contrast estimates a weighted sum of means. Its interval is a two-way jackknife: each seed is left
// out in turn, from all terms at once, and so is each part of the scored items. So both are paired.
// Terms whose periods are cut into other numbers of blocks cannot be paired, and count as independent.
func Contrast(scope Scope, terms ...Term) Estimate {
	var alike, others []Term
	for _, t := range terms {
		if len(t.Sample[0].Blocks.Sums) == len(terms[0].Sample[0].Blocks.Sums) {
			alike = append(alike, t)
		} else {
			others = append(others, t)
		}
	}
	j := newJackknife(scope, alike)
	value := 0.0
	for _, t := range alike {
		value += t.Weight * j.mean(t.Sample)
	}
	e := j.estimate(value, alike)
	if others != nil {
		rest := Contrast(scope, others...)
		e.Value += rest.Value
		e.widen(rest.sources...)
	}
	return e
}

// estimate sets an interval about a value that moves as the terms do. The variances over seeds
// and over parts both hold their interaction, so it is taken out of the second.
func (j *jackknife) estimate(value float64, terms []Term) Estimate {
	e := Estimate{Value: value, Dropped: j.dropped}
	parts := len(j.kept)
	byPart := make([]float64, parts)
	bySeed := map[int64][]float64{} // its influence in each part, and last overall
	for _, t := range terms {
		n := float64(len(t.Sample))
		if t.Sample.seeded() && (e.Seeds == 0 || len(t.Sample) < e.Seeds) {
			e.Seeds = len(t.Sample)
		}
		rows, centre := make([][]float64, len(t.Sample)), make([]float64, parts+1)
		for i, r := range t.Sample {
			rows[i] = j.influences(r.Score)
			for p, x := range rows[i] {
				centre[p] += x / n
			}
		}
		for p := range byPart {
			byPart[p] += t.Weight * centre[p]
		}
		for i, r := range t.Sample {
			if r.Run.Seed == nil || n < 2 {
				continue
			}
			if bySeed[*r.Run.Seed] == nil {
				bySeed[*r.Run.Seed] = make([]float64, parts+1)
			}
			sums := bySeed[*r.Run.Seed]
			for p, x := range rows[i] {
				sums[p] += t.Weight * (x - centre[p]) / math.Sqrt(n*(n-1))
			}
		}
	}
	var ofSeeds, ofBoth, ofParts float64
	for _, seed := range slices.Sorted(maps.Keys(bySeed)) {
		ofSeeds += sumOfSquares(bySeed[seed][parts:])
		ofBoth += sumOfSquares(bySeed[seed][:parts])
	}
	if parts > 0 {
		e.Parts, e.Unit, ofParts = parts, j.unit, sumOfSquares(byPart)
	}
	e.widen(source{ofSeeds, seedFreedom(terms)}, source{max(0, ofParts-ofBoth), parts - 1})
	return e
}

// seedFreedom is one less than the number of seeds that can be resampled, on the side that has fewer.
func seedFreedom(terms []Term) int {
	sides := map[bool]map[int64]bool{true: {}, false: {}}
	for _, t := range terms {
		for _, r := range t.Sample {
			if len(t.Sample) > 1 && r.Run.Seed != nil {
				sides[t.Weight > 0][*r.Run.Seed] = true
			}
		}
	}
	added, subtracted := len(sides[true]), len(sides[false])
	if added == 0 || subtracted == 0 {
		return added + subtracted - 1
	}
	return min(added, subtracted) - 1
}

func sumOfSquares(xs []float64) float64 {
	sum := 0.0
	for _, x := range xs {
		sum += x * x
	}
	return sum
}

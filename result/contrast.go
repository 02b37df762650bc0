package result

import (
	"cmp"
	"math"
	"slices"
)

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

// Gain estimates (mean - other mean) / |other mean|, signed so that better is positive. Its variance is by the delta method.
func (s Sample) Gain(other Sample, direction Direction, scope Scope) Estimate {
	sign := float64(direction)
	return overSplits(scope, []Term{{s, sign}, {other, -sign}}, func(terms []Term) Estimate {
		own, rival := terms[0].Sample, terms[1].Sample
		j := newJackknife(scope, terms)
		a, b := j.mean(own), j.mean(rival)
		slope := sign / math.Abs(b)
		return j.estimate((a-b)*slope, []Term{{own, slope}, {rival, -slope * a / b}})
	})
}

// Contrast estimates a weighted sum of means. Its interval is a jackknife in up to three ways: each seed is left out in
// turn, from all terms at once, and so is each block of the scored items and each left-out station. So all are paired.
func Contrast(scope Scope, terms ...Term) Estimate {
	if !shareSplits(terms) {
		return unpaired(scope, terms)
	}
	return overSplits(scope, terms, func(terms []Term) Estimate { return sumOfMeans(scope, terms) })
}

// sumOfMeans counts terms with other blocks or other stations as independent, since they cannot be paired.
func sumOfMeans(scope Scope, terms []Term) Estimate {
	var alike, others []Term
	first := terms[0].Sample[0].Whole()
	for _, t := range terms {
		score := t.Sample[0].Whole()
		sameStations := first.StationBlocks.Sums == nil && score.StationBlocks.Sums == nil || slices.Equal(score.Stations, first.Stations)
		if len(score.Blocks.Sums) == len(first.Blocks.Sums) && sameStations {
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
		rest := sumOfMeans(scope, others)
		e.Value, e.TooShort, e.sources = e.Value+rest.Value, e.TooShort || rest.TooShort, append(e.sources, rest.sources...)
	}
	return e
}

// estimate finds the sources of variance of a value that moves as the terms do. The variance over seeds
// already holds their interaction with blocks and with stations, so that is taken out of the other two.
func (j *jackknife) estimate(value float64, terms []Term) Estimate {
	e := Estimate{Value: value, Dropped: j.dropped}
	for _, t := range terms {
		if t.Sample.seeded() && (e.Seeds == 0 || len(t.Sample) < e.Seeds) {
			e.Seeds = len(t.Sample)
		}
	}
	_, overSeeds := combine(terms, func(to []float64, r Reading) []float64 { return append(to, j.value(r)) })
	e.sources = []varianceSource{{overSeeds, seedFreedom(terms)}}
	add := func(d division) {
		influences, interaction := combine(terms, d.influences)
		e.sources = append(e.sources, varianceSource{max(0, sumOfSquares(influences)-interaction), len(d.parts) - 1})
	}
	if blocks := j.blocks; blocks.parts != nil {
		if j.unit == CalendarBlocks {
			blocks, e.Lengthened, e.TooShort = mergeByMemory(blocks, terms)
		}
		e.Parts, e.PartUnit = len(blocks.parts), j.unit
		add(blocks)
	}
	if j.stations.parts != nil {
		e.Stations = len(j.stations.parts)
		add(j.stations)
	}
	return e
}

// A vector appends numbers that follow from a reading. Few are held at once, since a sample may be of any size.
type vector func(to []float64, r Reading) []float64

// weightedMean returns the weighted sum of the terms' mean vectors, and each of those.
func weightedMean(terms []Term, of vector) (sum []float64, means [][]float64) {
	row := of(nil, terms[0].Sample[0])
	sum = make([]float64, len(row))
	for _, t := range terms {
		n, mean := float64(len(t.Sample)), make([]float64, len(sum))
		for _, r := range t.Sample {
			for p, x := range of(row[:0], r) {
				mean[p] += x / n
			}
		}
		for p := range sum {
			sum[p] += t.Weight * mean[p]
		}
		means = append(means, mean)
	}
	return sum, means
}

// combine returns the weighted sum of the terms' mean vectors, and the total variance of that sum over seeds.
func combine(terms []Term, of vector) (sum []float64, overSeeds float64) {
	sum, means := weightedMean(terms, of)
	type place struct {
		seed          int64
		term, reading int32
	}
	var bySeed []place
	for k, t := range terms {
		for i, r := range t.Sample {
			if r.Run.Seed != nil && len(t.Sample) > 1 {
				bySeed = append(bySeed, place{*r.Run.Seed, int32(k), int32(i)})
			}
		}
	}
	slices.SortStableFunc(bySeed, func(a, b place) int { return cmp.Compare(a.seed, b.seed) })
	row, influences := make([]float64, len(sum)), make([]float64, len(sum))
	for i, at := range bySeed {
		t, mean := terms[at.term], means[at.term]
		n := float64(len(t.Sample))
		root := math.Sqrt(n * (n - 1))
		for p, x := range of(row[:0], t.Sample[at.reading]) {
			influences[p] += t.Weight * (x - mean[p]) / root
		}
		if i+1 == len(bySeed) || bySeed[i+1].seed != at.seed {
			overSeeds += sumOfSquares(influences)
			clear(influences)
		}
	}
	return sum, overSeeds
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

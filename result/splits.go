package result

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Split is one of several splits of the same data. Splits are replicates, as seeds are.
type Split struct {
	Name      string  `json:"name"`             // a fold's, or the number of a random split
	Random    bool    `json:"random,omitempty"` // it was drawn, and not given
	TestRatio float64 `json:"test_ratio"`       // test rows for each training row
}

// bySplit divides a sample by split, in order.
func (s Sample) bySplit() [][]Reading {
	return Partition(s, func(r Reading) string { return r.Run.Split.Name })
}

// Splits returns the number of splits that a sample covers, or 0 if its data have only one.
func (s Sample) Splits() int {
	if len(s) == 0 || s[0].Run.Split.Name == "" {
		return 0
	}
	return len(s.bySplit())
}

// SplitError is the standard error that papers print: the sd of the splits' means over the root of their number.
// It is 0 with fewer than two splits.
func (s Sample) SplitError() float64 {
	var means []float64
	for _, split := range s.bySplit() {
		means = append(means, stat.Mean(Sample(split).Sorted(), nil))
	}
	if len(means) < 2 {
		return 0
	}
	return stat.StdErr(stat.StdDev(means, nil), float64(len(means)))
}

// onSharedSplits keeps the splits on which every term has a score, so that the terms stay paired.
func onSharedSplits(terms []Term) []Term {
	having := map[string]int{}
	for _, t := range terms {
		for _, split := range t.Sample.bySplit() {
			having[split[0].Run.Split.Name]++
		}
	}
	shared := slices.Clone(terms)
	for i, t := range terms {
		shared[i].Sample = slices.DeleteFunc(slices.Clone(t.Sample), func(r Reading) bool { return having[r.Run.Split.Name] < len(terms) })
	}
	return shared
}

// shareSplits reports whether there is a split on which every term has a score. Data with one split count as having the same.
func shareSplits(terms []Term) bool {
	hasSplits := func(t Term) bool { return t.Sample[0].Run.Split.Name != "" }
	return !slices.ContainsFunc(terms, hasSplits) || len(onSharedSplits(terms)[0].Sample) > 0
}

// unpaired adds up terms that share no split, as independent.
func unpaired(scope Scope, terms []Term) (sum Estimate) {
	for _, t := range terms {
		e := Contrast(scope, t)
		sum.Value, sum.Splits, sum.sources = sum.Value+e.Value, max(sum.Splits, e.Splits), append(sum.sources, e.sources...)
	}
	sum.Low, sum.High = sum.bounds(0.05)
	return sum
}

// overSplits completes an estimate from terms that share one or more splits. A term's value is then its mean over splits,
// and the splits take the place of the blocks in the jackknife.
//
// For other data like these, the variance of a mean over J splits is (1/J + test rows / training rows) s^2, since their training
// sets overlap (Nadeau and Bengio, 2003). For these data it is s^2 / J if the splits are random, and nothing if they are given.
func overSplits(scope Scope, terms []Term, estimate func([]Term) Estimate) Estimate {
	if terms[0].Sample[0].Run.Split.Name == "" {
		return withOutlierBounds(terms, estimate)
	}
	shared := onSharedSplits(terms)
	splits := shared[0].Sample.bySplit()
	if len(splits) == 1 {
		return withOutlierBounds(shared, estimate)
	}
	pooled := slices.Clone(shared)
	for i, t := range shared {
		pooled[i].Sample = t.Sample.pooledOverSplits()
	}
	if scope == TheseData && !splits[0][0].Run.Split.Random {
		return withOutlierBounds(pooled, estimate)
	}
	overlap := 0.0
	for _, split := range splits {
		if scope == OtherPeriods {
			overlap += split[0].Run.Split.TestRatio / float64(len(splits))
		}
	}
	pseudo := pseudoValues(shared, estimate)
	withSplits := func(e Estimate, pseudo Sample) Estimate {
		variance := (1/float64(len(pseudo)) + overlap) * stat.Variance(pseudo.Sorted(), nil)
		e.Splits, e.Overlapping, e.sources = len(pseudo), scope == OtherPeriods, append(slices.Clip(e.sources), varianceSource{variance, len(pseudo) - 1})
		return e
	}
	e := withOutlierBounds(pooled, func(terms []Term) Estimate { return withSplits(estimate(terms), pseudo) })
	for sign, rest := range map[float64]**Estimate{1: &e.notRaised, -1: &e.notLowered} {
		if usual := pseudo.WithoutOutliers(sign); len(usual) < len(pseudo) {
			*rest = new(withSplits(estimate(pooled), usual))
			(*rest).Value = stat.Mean(usual.Sorted(), nil)
		}
	}
	e.Low, e.High = e.bounds(0.05)
	return e
}

// pooledOverSplits returns one reading for each seed: the mean over splits, plus that seed's mean departure from its splits' means.
// It has no blocks. Its batches of draws are those of all the splits, added up.
func (s Sample) pooledOverSplits() (pooled Sample) {
	means, overall := s.splitMeans()
	for _, ofSeed := range Partition(s, func(r Reading) string { return r.Run.SeedText() }) {
		first := ofSeed[0].Whole()
		score := Score{Value: overall, Basis: first.Basis, Batches: NewTally(len(first.Batches.Sums))}
		for _, r := range ofSeed {
			score.Value += (r.Value - means[r.Run.Split.Name]) / float64(len(ofSeed))
			batches := r.Whole().Batches
			for b := range min(len(batches.Sums), len(score.Batches.Sums)) {
				score.Batches.Sums[b] += batches.Sums[b]
				score.Batches.Counts[b] += batches.Counts[b]
			}
		}
		pooled = append(pooled, NewReading(score, ofSeed[0].Run))
	}
	return pooled
}

// splitMeans returns each split's mean over seeds, and the mean of those.
func (s Sample) splitMeans() (means map[string]float64, overall float64) {
	splits := s.bySplit()
	means = make(map[string]float64, len(splits))
	for _, split := range splits {
		mean := stat.Mean(Sample(split).Sorted(), nil)
		means[split[0].Run.Split.Name], overall = mean, overall+mean/float64(len(splits))
	}
	return means, overall
}

// pseudoValues returns Tukey's, one for each split. For a sum of means they are each split's own sum.
func pseudoValues(terms []Term, estimate func([]Term) Estimate) (pseudo Sample) {
	means, overall := make([]map[string]float64, len(terms)), make([]float64, len(terms))
	for i, t := range terms {
		means[i], overall[i] = t.Sample.splitMeans()
	}
	valueAt := func(mean func(i int) float64) float64 {
		plain := make([]Term, len(terms))
		for i, t := range terms {
			plain[i] = Term{Sample{{Value: mean(i), Run: new(Run)}}, t.Weight}
		}
		return estimate(plain).Value
	}
	n, whole := float64(len(means[0])), valueAt(func(i int) float64 { return overall[i] })
	for _, split := range terms[0].Sample.bySplit() {
		name := split[0].Run.Split.Name
		without := valueAt(func(i int) float64 { return (n*overall[i] - means[i][name]) / (n - 1) })
		pseudo = append(pseudo, Reading{Value: n*whole - (n-1)*without})
	}
	return pseudo
}

// improvementOverSplits is Improvement for samples of several splits: runs are only set against those of the same split.
func (s Sample) improvementOverSplits(other Sample, direction Direction) Estimate {
	shared := onSharedSplits([]Term{{s, 1}, {other, -1}})
	splits, share := shared[0].Sample.bySplit(), 0.0
	for _, own := range splits {
		rivals := slices.DeleteFunc(slices.Clone(other), func(r Reading) bool { return r.Run.Split.Name != own[0].Run.Split.Name })
		share += Sample(own).Improvement(rivals, direction).Value
	}
	e := Wilson(share/float64(len(splits)), len(splits))
	e.Seeds, e.Splits = 0, len(splits)
	return e
}

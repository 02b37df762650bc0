package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/result"
)

// TiedWithBest reports whether a paired comparison cannot tell entry i of a ranked list from its first.
// It allows for the first being the best of its own model's settings.
func TiedWithBest(glossary *result.Glossary, metric string, list []Standing, i int) bool {
	best, s := list[0], list[i]
	if s.Rank == 0 || !s.Finished() || !s.Sample.Comparable(best.Sample) {
		return false
	}
	candidates := 0
	for _, other := range list {
		if other.Model == best.Model {
			candidates++
		}
	}
	tied := func(sample result.Sample) bool {
		outcome := Compare(glossary, metric, best.Sample, sample).Outcome(candidates)
		return outcome == Unclear || outcome == Same
	}
	// Erratic seeds widen any interval. That is no tie if even the best of them is clearly worse.
	merit := func(seed []result.Reading) float64 {
		return float64(glossary.Metric(metric).Direction) * stat.Mean(result.Sample(seed).Sorted(), nil)
	}
	seeds := result.Partition(s.Sample, func(r result.Reading) string { return r.Run.SeedText() })
	bestSeed := slices.MaxFunc(seeds, func(a, b []result.Reading) int { return cmp.Compare(merit(a), merit(b)) })
	return tied(s.Sample) && (tied(bestSeed) || merit(bestSeed) >= merit(best.Sample))
}

// MidRanks turns the ranks of Standings into ranks that always have the same sum: equal ones share their mean,
// and those of 0, which have no score, come last.
func MidRanks(ranks []int) []float64 {
	place := func(rank int) int {
		if rank == 0 {
			return math.MaxInt
		}
		return rank
	}
	mid := make([]float64, len(ranks))
	for i, own := range ranks {
		mid[i] = 0.5
		for _, other := range ranks {
			if place(other) < place(own) {
				mid[i]++
			} else if other == own {
				mid[i] += 0.5
			}
		}
	}
	return mid
}

// MeanRanks returns each model's mean over the data sets, given ranks[data set][model].
func MeanRanks(ranks [][]float64) []float64 {
	means := make([]float64, len(ranks[0]))
	for m := range means {
		for _, row := range ranks {
			means[m] += row[m]
		}
		means[m] /= float64(len(ranks))
	}
	return means
}

// Friedman returns the chance that equal models would have mean ranks this far apart, given ranks[data set][model].
// It permutes the ranks within each data set, since the usual chi-squared approximation needs more data sets than a paper has.
func Friedman(ranks [][]float64) float64 {
	const permutations, rounding = 9999, 1e-9
	spread := func(ranks [][]float64) (sum float64) {
		for _, mean := range MeanRanks(ranks) {
			sum += mean * mean
		}
		return sum
	}
	shuffled := make([][]float64, len(ranks))
	for d, row := range ranks {
		shuffled[d] = slices.Clone(row)
	}
	observed, asFar, random := spread(ranks), 1, rng.New(0, rng.Diagnostics, 0)
	for range permutations {
		for _, row := range shuffled {
			for i := range row {
				j := random.IntN(i + 1)
				row[i], row[j] = row[j], row[i]
			}
		}
		if spread(shuffled) >= observed-rounding {
			asFar++
		}
	}
	return float64(asFar) / (permutations + 1)
}

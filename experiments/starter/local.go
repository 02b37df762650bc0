package starter

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/vec"
)

// hasSlowLocalPart reports whether stations depart from their neighbours for longer than an exponential kernel allows.
// That kernel gives a departure at most the autocorrelation r^lag, where r is the lesser of its own and the values' at one step.
func hasSlowLocalPart(train *data.Observations) bool {
	const firstLag, lastLag, margin = 4, 10, 0.05
	records := longestRecords(train)
	for _, r := range records {
		vec.AddConstTo(r.values, -stat.Mean(r.values, nil), r.values)
	}
	first, _ := autocorrelation(records, 1)
	local, excess, fewestPairs := departures(train, records), 0.0, math.Inf(1)
	ownFirst, _ := autocorrelation(local, 1)
	for lag := int32(firstLag); lag <= lastLag; lag++ {
		r, pairs := autocorrelation(local, lag)
		excess += (r - math.Pow(max(min(first, ownFirst), 0), float64(lag))) / (lastLag - firstLag + 1)
		fewestPairs = min(fewestPairs, pairs)
	}
	return excess > margin+3/math.Sqrt(fewestPairs)
}

// departures returns each record less the mean of its nearest at the same step, and then less its own mean.
func departures(train *data.Observations, records []record) []record {
	const neighbours = 4
	places := make([][]float64, 2)
	for _, r := range records {
		places[0], places[1] = append(places[0], train.Sites[0][r.site]), append(places[1], train.Sites[1][r.site])
	}
	search, local := nearest.New(places, []float64{1, 1}).Search(), make([]record, len(records))
	for k, r := range records {
		others := slices.DeleteFunc(search.Nearest([]float64{places[0][k], places[1][k]}, neighbours+1), func(j int) bool { return j == k })
		for i, step := range r.steps {
			var sum, count float64
			for _, j := range others {
				if at, found := slices.BinarySearch(records[j].steps, step); found {
					sum, count = sum+records[j].values[at], count+1
				}
			}
			if count > 0 {
				local[k].steps, local[k].values = append(local[k].steps, step), append(local[k].values, r.values[i]-sum/count)
			}
		}
		vec.AddConstTo(local[k].values, -stat.Mean(local[k].values, nil), local[k].values)
	}
	return local
}

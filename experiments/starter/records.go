package starter

import (
	"slices"

	"github.com/covlab/covlab/data"
)

// record is a copy of one station's values, or of all those of a plain regression.
type record struct {
	site   int32
	steps  []int32
	values []float64
}

// longestRecords returns enough records to judge the data by, the longest first.
func longestRecords(o *data.Observations) []record {
	const most = 100
	if !o.Timed {
		return []record{{steps: o.Step, values: slices.Clone(o.Value)}}
	}
	counts := o.CountBySite()
	sites := o.ObservedSites()
	slices.SortStableFunc(sites, func(a, b int32) int { return counts[b] - counts[a] })
	sites = sites[:min(len(sites), most)]
	records, place := make([]record, len(sites)), o.SiteIndex(sites)
	for i, site := range o.Site {
		if k := place[site]; k >= 0 {
			records[k] = record{site, append(records[k].steps, o.Step[i]), append(records[k].values, o.Value[i])}
		}
	}
	return records
}

// autocorrelation returns the pooled one at a lag, of records whose mean is zero, and the number of pairs behind it.
func autocorrelation(records []record, lag int32) (r, pairs float64) {
	var products, squares float64
	for _, rec := range records {
		earlier := 0
		for i, step := range rec.steps {
			for rec.steps[earlier] < step-lag {
				earlier++
			}
			if a, b := rec.values[earlier], rec.values[i]; rec.steps[earlier] == step-lag {
				products, squares, pairs = products+a*b, squares+(a*a+b*b)/2, pairs+1
			}
		}
	}
	if squares == 0 {
		return 0, pairs
	}
	return products / squares, pairs
}

package data

import (
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// records is what the stations' training records say of their levels, seasons and sds.
//
// A value is the station's curve, plus its sd times an anomaly. Part of the anomaly is common to all stations.
// Taking that out keeps a record of warm years from looking like a warm station.
type records struct {
	cycle   *cycle
	designs []design

	sd      []float64   // about the station's own curve; 0 where the record leaves none
	sums    [][]float64 // B'y
	anomaly [][]float64 // B'a, for the common anomaly a
	squares []float64   // a'a

	local  float64 // the share of an anomaly's variance that is not common
	memory float64 // the autocorrelation of that part, at one step
}

func newRecords(train *Observations, c *cycle) *records {
	r := &records{cycle: c, designs: c.designs(train), sums: c.sums(train, train.Value), local: 1}
	_, scales := scalesOf(c.residuals(train, r.designs, train.Value), train.SiteCount(), func(i int) int32 { return train.Site[i] })
	r.sd, r.squares = make([]float64, len(scales)), make([]float64, len(scales))
	for site, d := range r.designs {
		if c.leavesSD(d) {
			r.sd[site] = scales[site].sd
		}
	}
	// The curves and the common anomaly are fitted in turn. With no gaps the first round is exact.
	rounds := 8
	if train.Len() == len(train.ObservedSites())*(train.To-train.From) {
		rounds = 1
	}
	var common, anomalies []float64
	r.anomaly = c.sums(train, make([]float64, train.Len()))
	for range rounds {
		anomalies = r.anomalies(train)
		common = r.commonAnomaly(train, anomalies)
		r.anomaly = c.sums(train, common)
	}
	for i, site := range train.Site {
		r.squares[site] = math.FMA(common[i], common[i], r.squares[site])
	}
	r.measureLocalPart(train, anomalies, common)
	return r
}

// corrected returns B'(y - sd a) for a station with some sd.
func (r *records) corrected(site int, sd float64) []float64 {
	sums := slices.Clone(r.sums[site])
	vec.Axpy(sums, -sd, r.anomaly[site])
	return sums
}

// anomalies returns each value less its station's present curve, in sds; or 0 at a station that has no sd.
func (r *records) anomalies(train *Observations) []float64 {
	curves, anomalies := make([][]float64, len(r.sd)), make([]float64, train.Len())
	for site, sd := range r.sd {
		if sd > 0 {
			curves[site] = r.designs[site].solve(r.corrected(site, sd))
		}
	}
	r.cycle.each(train, func(i int, site int32, terms []float64) {
		if sd := r.sd[site]; sd > 0 {
			anomalies[i] = (train.Value[i] - vec.Dot(curves[site], terms)) / sd
		}
	})
	return anomalies
}

// commonAnomaly returns, for each observation, the mean anomaly of its step, or 0 if that has fewer than two.
// The part that the curves could explain is left to them.
func (r *records) commonAnomaly(train *Observations, anomalies []float64) []float64 {
	type span struct {
		low, high int
		terms     []float64
		mean      float64
	}
	var spans []span
	var steps design
	sums, low := make([]float64, r.cycle.size), 0
	for step, values := range train.byStep() {
		high, count := low+len(values), 0
		for _, site := range train.Site[low:high] {
			if r.sd[site] > 0 {
				count++
			}
		}
		if count >= 2 {
			s := span{low, high, r.cycle.at(float64(step)), vec.Sum(anomalies[low:high]) / float64(count)}
			spans = append(spans, s)
			steps.add(s.terms)
			vec.Axpy(sums, s.mean, s.terms)
		}
		low = high
	}
	common := make([]float64, train.Len())
	steps.factorise()
	if steps.factor == nil {
		return common
	}
	curve := steps.solve(sums)
	for _, s := range spans {
		vec.Fill(common[s.low:s.high], s.mean-vec.Dot(curve, s.terms))
	}
	return common
}

func (r *records) measureLocalPart(train *Observations, anomalies, common []float64) {
	const mostMemory, leastLocal = 0.98, 0.01
	var squares, count, products, pairs float64
	previous := train.SiteIndex(nil)
	for i, site := range train.Site {
		if r.sd[site] == 0 {
			continue
		}
		own := anomalies[i] - common[i]
		squares, count = math.FMA(own, own, squares), count+1
		if j := previous[site]; j >= 0 && train.Step[j] == train.Step[i]-1 {
			products, pairs = math.FMA(own, anomalies[j]-common[j], products), pairs+1
		}
		previous[site] = int32(i)
	}
	if count > 0 {
		r.local = min(max(squares/count, leastLocal), 1)
		r.memory = min(max(products/max(pairs, 1)/max(squares/count, leastLocal), 0), mostMemory)
	}
}

// noise returns the variance that independent errors would need, to leave a station's curve as uncertain as its local
// anomalies do. For a first-order autoregression that is larger by (1 + memory)/(1 - memory), but n values are worth at least one.
func (r *records) noise(site int, sd float64) float64 {
	return float64(sd * sd * r.local * min((1+r.memory)/(1-r.memory), float64(r.designs[site].count)))
}

// logSD estimates the logarithm of a station's sd, and gives the variance of the estimate. It allows
// for a record that covers only calm or only stormy steps.
func (r *records) logSD(site int) (estimate, variance float64) {
	d := r.designs[site]
	freedom := float64(d.count - r.cycle.size)
	common := max(0, r.squares[site]-vec.Dot(r.anomaly[site], d.solve(r.anomaly[site])))
	expected := math.FMA(freedom, r.local, common) // the sum of squares at an sd of 1
	persistence := float64(r.memory * r.memory)
	variance = (1 + persistence) / (1 - persistence) / (freedom + freedom)
	return vec.Log(r.sd[site]*math.Sqrt(float64(d.count)/expected)) + min(variance, 0.5), variance
}

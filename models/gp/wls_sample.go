package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/moments"
	"github.com/covlab/covlab/models"
)

const (
	// wlsMostStations already gives 40,000 correlations at each lag, for a handful of parameters.
	wlsMostStations = 200
	// wlsLeastPairs is the fewest products from which a correlation is taken.
	wlsLeastPairs = 5
)

// correlations are the sample correlations of stations i and j, at [i][lag*stations+j].
type correlations struct {
	stations      int
	points        data.Points // the stations at lag 0, then at lag 1, and so on
	value, weight *mat.Dense  // a weight is the share of the period in which both were observed
	totalVariance float64
}

// wlsStations lists the stations that are compared: all with enough values, or a regular choice of them.
func wlsStations(train *data.Observations) []int32 {
	counts := train.CountBySite()
	var sites []int32
	for site, count := range counts {
		if count >= wlsLeastPairs {
			sites = append(sites, int32(site))
		}
	}
	chosen := make([]int32, min(len(sites), wlsMostStations))
	for k := range chosen {
		chosen[k] = sites[k*len(sites)/len(chosen)]
	}
	return chosen
}

// newCorrelations takes each from the steps at which both stations were observed.
// Where there are no gaps it is the usual one, with divisor n.
func newCorrelations(train *data.Observations, lastLag int) (*correlations, error) {
	sites, values := wlsStations(train), make([][]float64, train.SiteCount())
	for i, site := range train.Site {
		values[site] = append(values[site], train.Value[i])
	}
	n, levels := len(sites), make([]moments.Running, len(values))
	c := &correlations{stations: n, value: mat.NewDense(n, n*(lastLag+1), nil), weight: mat.NewDense(n, n*(lastLag+1), nil)}
	for _, site := range sites {
		levels[site] = moments.Of(values[site])
		c.totalVariance += levels[site].Variance()
	}
	centred, err := models.NewLaggedProducts(train, sites, func(i int) float64 { return train.Value[i] - levels[train.Site[i]].Mean })
	if err != nil {
		return nil, err
	}
	present, err := models.NewLaggedProducts(train, sites, func(int) float64 { return 1 })
	if err != nil {
		return nil, err
	}
	c.points = train.Grid(sites, 0, lastLag+1)
	for lag := range min(lastLag+1, centred.Steps) {
		sums := centred.AtLag(lag)
		for pair, count := range present.AtLag(lag) {
			i, j := pair/n, pair%n
			sds := levels[sites[i]].SD() * levels[sites[j]].SD()
			if count >= wlsLeastPairs && sds > 0 && !c.coincide(i, lag*n+j) {
				share := count / float64(centred.Steps-lag)
				c.value.Set(i, lag*n+j, sums[pair]/(share*float64(centred.Steps)*sds))
				c.weight.Set(i, lag*n+j, share)
			}
		}
	}
	return c, nil
}

// coincide reports whether two points are one, where a model's correlation may be 1.
func (c *correlations) coincide(i, j int) bool {
	return !slices.ContainsFunc(c.points.Axes, func(axis []float64) bool { return axis[i] != axis[j] })
}

// wlsTerm returns weight ((sample - model) / (1 - model))^2, and its derivative by the model's correlation.
func wlsTerm(weight, sample, model float64) (term, slope float64) {
	if weight == 0 {
		return 0, 0
	}
	ratio := (sample - model) / (1 - model)
	return float64(weight * ratio * ratio), 2 * weight * ratio * (ratio - 1) / (1 - model)
}

// pairMisfit returns the sum of the terms at lags first to last, divided by the number of stations, and sets their slopes.
func (c *correlations) pairMisfit(slopes, model *mat.Dense, first, last int) (sum float64) {
	for i := range c.stations {
		weight, sample, fitted, slope := c.weight.RawRowView(i), c.value.RawRowView(i), model.RawRowView(i), slopes.RawRowView(i)
		for j := first * c.stations; j < (last+1)*c.stations; j++ {
			var term float64
			term, slope[j] = wlsTerm(weight[j]/float64(c.stations), sample[j], fitted[j])
			sum += term
		}
	}
	return sum
}

// autoMisfit is pairMisfit with one term for each lag: that of the stations' mean autocorrelation.
func (c *correlations) autoMisfit(slopes, model *mat.Dense, first, last int) (sum float64) {
	for lag := first; lag <= last; lag++ {
		var total, sample, fitted float64
		for i := range c.stations {
			j := lag*c.stations + i
			weight := c.weight.At(i, j)
			total, sample, fitted = total+weight, math.FMA(weight, c.value.At(i, j), sample), math.FMA(weight, model.At(i, j), fitted)
		}
		if total == 0 {
			continue
		}
		term, slope := wlsTerm(1, sample/total, fitted/total)
		sum += term
		for i := range c.stations {
			j := lag*c.stations + i
			slopes.Set(i, j, slope*c.weight.At(i, j)/total)
		}
	}
	return sum
}

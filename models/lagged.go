package models

import (
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// LaggedProducts holds stations' series over one period, and gives the sums of their lagged products.
type LaggedProducts struct {
	Series, Steps int
	values        []float64 // by series and then step
}

// maxLaggedValues keeps the series within 256 MB.
const maxLaggedValues = 1 << 25

// NewLaggedProducts lays out the listed sites, with value(i) in the place of observation i and 0 in each gap.
func NewLaggedProducts(o *data.Observations, sites []int32, value func(i int) float64) (*LaggedProducts, error) {
	p := &LaggedProducts{Series: len(sites), Steps: o.To - o.From}
	if float64(p.Series)*float64(p.Steps) > maxLaggedValues {
		return nil, fmt.Errorf("cross-covariances of %d stations over %d time steps are past the limit of %d stations times steps",
			p.Series, p.Steps, maxLaggedValues)
	}
	p.values = make([]float64, p.Series*p.Steps)
	series := make([][]float64, o.SiteCount())
	for k, site := range sites {
		series[site] = p.values[k*p.Steps:][:p.Steps]
	}
	for i, site := range o.Site {
		if series[site] != nil {
			series[site][int(o.Step[i])-o.From] = value(i)
		}
	}
	return p, nil
}

// product returns sum_t x_i(t) x_j(t + lag), for a lag from 0 to Steps.
func (p *LaggedProducts) product(i, j, lag int) float64 {
	return vec.Dot(p.values[i*p.Steps:][:p.Steps-lag], p.values[j*p.Steps+lag:][:p.Steps-lag])
}

// AtLag returns sum_t x_i(t) x_j(t + lag) at [i*Series+j], for a lag from 0 to Steps - 1.
func (p *LaggedProducts) AtLag(lag int) []float64 {
	// A block of this many lagged series stays in the cache while it meets every other series.
	const block = 8
	sums, later := make([]float64, p.Series*p.Series), vec.Rows{Data: p.values, Stride: p.Steps}
	for j := 0; j < p.Series; j += block {
		for i := range p.Series {
			vec.Dots(sums[i*p.Series+j:][:min(block, p.Series-j)], later.From(j, lag), p.values[i*p.Steps:][:p.Steps-lag])
		}
	}
	return sums
}

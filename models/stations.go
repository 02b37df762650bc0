package models

import (
	"fmt"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// The axes of station data.
const (
	eastAxis = iota
	northAxis
	timeAxis

	spaceAxes, stationAxes = 2, 3
)

// needStations refuses plain regression, and station data with some of their axes left out.
func needStations(c Context, kernel string) error {
	if !c.Train.Timed || len(c.Axes) != stationAxes {
		return fmt.Errorf("the %s kernel needs station data, with the axes east, north and time", kernel)
	}
	return nil
}

// siteOf returns the site of point i.
func siteOf(p data.Points, i int) int {
	if p.Site == nil {
		return data.NewSite
	}
	return int(p.Site[i])
}

// stationMoments are each site's count of observations, their mean, and their sum of squares about it.
type stationMoments struct{ count, mean, squares []float64 }

func momentsBySite(o *data.Observations) stationMoments {
	n := o.SiteCount()
	m := stationMoments{make([]float64, n), make([]float64, n), make([]float64, n)}
	for i, site := range o.Site {
		m.count[site]++
		before := o.Value[i] - m.mean[site]
		m.mean[site] += before / m.count[site]
		m.squares[site] += float64(before * (o.Value[i] - m.mean[site]))
	}
	return m
}

// pooledVariance is that within stations, with divisor n. It is 1 where nothing varies.
func (m stationMoments) pooledVariance() float64 {
	return positive(vec.Sum(m.squares) / vec.Sum(m.count))
}

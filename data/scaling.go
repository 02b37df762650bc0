package data

import (
	"math"
)

// fewestForScale is the number of training values from which a station gets its own mean and sd.
const fewestForScale = 5

// scale is what is subtracted from a value, and what the rest is divided by.
type scale struct{ mean, sd float64 }

// scaling holds each station's scale, and what a place with no record of its own takes.
type scaling struct {
	station []scale // nil in plain regression
	pooled  scale   // of all training values together
	within  float64 // the sd about the stations' own means
	spread  float64 // the sd of the stations' means
}

func (s *scaling) of(site int32) scale {
	if s.station == nil {
		return s.pooled
	}
	return s.station[site]
}

// moments returns the count, mean and sd (divisor n) of the values in each group.
func moments(values []float64, groups int, group func(i int) int32) ([]int, []scale) {
	count, scales := make([]int, groups), make([]scale, groups)
	for i, value := range values {
		g := group(i)
		count[g]++
		scales[g].mean += value
	}
	for g, n := range count {
		scales[g].mean /= float64(n)
	}
	for i, value := range values {
		s := &scales[group(i)]
		s.sd = math.FMA(value-s.mean, value-s.mean, s.sd)
	}
	for g, n := range count {
		scales[g].sd = math.Sqrt(scales[g].sd / float64(n))
	}
	return count, scales
}

func pooledScale(values []float64) scale {
	_, pooled := moments(values, 1, func(int) int32 { return 0 })
	return pooled[0]
}

// fitScaling also returns the stations that take the pooled scale.
func fitScaling(train *Observations, kind string) (s scaling, borrowers []int) {
	if kind == "none" {
		return scaling{pooled: scale{0, 1}, within: 1}, nil
	}
	s.pooled = pooledScale(train.Value)
	s.within = s.pooled.sd
	if train.Timed {
		var count []int
		count, s.station = moments(train.Value, train.SiteCount(), func(i int) int32 { return train.Site[i] })
		var means []float64
		variances := 0.0
		for site, own := range s.station {
			if count[site] < fewestForScale {
				s.station[site], borrowers = s.pooled, append(borrowers, site)
				continue
			}
			means, variances = append(means, own.mean), math.FMA(own.sd, own.sd, variances)
		}
		if len(means) > 0 {
			s.within, s.spread = math.Sqrt(variances/float64(len(means))), pooledScale(means).sd
		}
	}
	if kind == "mean" {
		s.pooled.sd, s.within = 1, 1
		for site := range s.station {
			s.station[site].sd = 1
		}
	}
	return s, borrowers
}

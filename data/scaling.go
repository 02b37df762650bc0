package data

import (
	"math"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/rng"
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

func fitScaling(train *Observations, p Preparation, f *fitting) (step, error) {
	if p.Scaling == "none" {
		return nil, nil
	}
	s := &scaling{pooled: pooledScale(train.Value)}
	s.within = s.pooled.sd
	if train.Timed {
		var count []int
		count, s.station = moments(train.Value, train.SiteCount(), func(i int) int32 { return train.Site[i] })
		var means []float64
		var borrowers []string
		variances := 0.0
		for site, own := range s.station {
			if count[site] < fewestForScale {
				s.station[site], borrowers = s.pooled, append(borrowers, f.name(site))
				continue
			}
			means, variances = append(means, own.mean), math.FMA(own.sd, own.sd, variances)
		}
		if len(means) > 0 {
			s.within, s.spread = math.Sqrt(variances/float64(len(means))), pooledScale(means).sd
		}
		if len(means) == 0 {
			f.note("No station has %d training values, so all take the pooled mean and sd.", fewestForScale)
		} else if len(borrowers) > 0 {
			f.note("Stations with fewer than %d training values take the pooled mean and sd: %s.", fewestForScale, table.Listed(borrowers))
		}
	}
	if p.Scaling == "mean" {
		s.pooled.sd, s.within = 1, 1
		for site := range s.station {
			s.station[site].sd = 1
		}
	}
	return s, nil
}

func (s *scaling) apply(o *Observations) error {
	for i, site := range o.Site {
		own := s.of(site)
		if own.sd == 0 {
			return &valueError{i, `the training values leave no variation to scale by; change data.season or set data.scaling = "none"`}
		}
		o.Value[i] = (o.Value[i] - own.mean) / own.sd
	}
	return nil
}

// at returns the scale of point i, and the sd of its mean. A new site takes the stations' pooled scale, and the spread of their means.
func (s *scaling) at(points Points, i int) (own scale, spread float64) {
	if site := points.SiteOf(i); site != NewSite {
		return s.of(site), 0
	}
	return scale{s.pooled.mean, s.within}, s.spread
}

func (s *scaling) invert(at Points, n Normals) error {
	for i := range n.Mean {
		own, spread := s.at(at, i)
		n.Mean[i] = math.FMA(n.Mean[i], own.sd, own.mean)
		if n.SD != nil {
			n.SD[i] = math.Hypot(n.SD[i]*own.sd, spread)
		}
	}
	return nil
}

// invertDraws gives a new site a level of its own in each draw, the same at all times.
func (s *scaling) invertDraws(at Points, draws [][]float64, seed int64) error {
	for d, draw := range draws {
		random, levels := rng.New(seed, rng.Levels, d), map[[2]float64]float64{}
		for i := range draw {
			own, spread := s.at(at, i)
			draw[i] = math.FMA(draw[i], own.sd, own.mean)
			if spread > 0 {
				site := [2]float64{at.Axes[0][i], at.Axes[1][i]}
				if _, drawn := levels[site]; !drawn {
					levels[site] = spread * random.Normal()
				}
				draw[i] += levels[site]
			}
		}
	}
	return nil
}

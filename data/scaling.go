package data

import (
	"math"

	"github.com/covlab/covlab/internal/vec"
)

// fewestForScale is the number of training values from which a station can have an sd of its own.
const fewestForScale = 5

// scale is what is subtracted from a value, and what the rest is divided by.
type scale struct{ mean, sd float64 }

// scalesOf returns the count, mean and sd (divisor n) of the values in each group.
func scalesOf(values []float64, groups int, group func(i int) int32) ([]int, []scale) {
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
	_, pooled := scalesOf(values, 1, func(int) int32 { return 0 })
	return pooled[0]
}

// fitScaling gives stations their levels, and any other data one scale.
func fitScaling(train *Observations, p Preparation, f *fitting) (step, error) {
	switch {
	case p.Scaling == "none" && f.ownSeasons == nil:
		return nil, nil
	case f.sites != nil:
		return fitLevels(train, p, f), nil
	case train.Timed && len(train.ObservedSites()) > 1:
		f.note("No station has %d training values, so all take the pooled mean and sd.", fewestForScale)
	}
	s := pooledScale(train.Value)
	if p.Scaling == "mean" {
		s.sd = 1
	}
	return s, nil
}

const noVariation = `the training values leave no variation to scale by; change data.season or set data.scaling = "none"`

func (s scale) apply(o *Observations) error {
	if s.sd == 0 {
		return &valueError{0, noVariation}
	}
	for i, value := range o.Value {
		o.Value[i] = (value - s.mean) / s.sd
	}
	return nil
}

func (s scale) invert(_ Points, n Normals) error {
	vec.AffineTo(n.Mean, s.sd, n.Mean, s.mean)
	vec.ScaleTo(n.SD, s.sd, n.SD)
	return nil
}

func (s scale) invertDraws(at Points, draws [][]float64, _ int64) error {
	return invertEach(s, at, draws)
}

// invertEach is invertDraws for a step that leaves nothing uncertain.
func invertEach(s step, at Points, draws [][]float64) error {
	for _, draw := range draws {
		if err := s.invert(at, Normals{Mean: draw}); err != nil {
			return err
		}
	}
	return nil
}

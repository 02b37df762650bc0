package result

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Wilson gives Wilson's score interval for a share of n seeds.
func Wilson(share float64, n int) Estimate {
	z := distuv.UnitNormal.Quantile(0.975)
	w := z * z / float64(n)
	centre, half := (share+w/2)/(1+w), math.Sqrt(w*share*(1-share)+w*w/4)/(1+w)
	e := Estimate{Value: share, Low: centre - half, High: centre + half, Seeds: n}
	if share == 0 {
		e.Low = 0
	}
	if share == 1 {
		e.High = 1
	}
	return e
}

// Improvement estimates the probability that a run of this sample beats a run of the other, a tie counting
// half. Its variance is at most that of a share of the fewer seeds, so Wilson's interval for that is safe.
func (s Sample) Improvement(other Sample, direction Direction) Estimate {
	if s.Splits() > 1 || other.Splits() > 1 {
		return s.improvementOverSplits(other, direction)
	}
	j := newJackknife(OtherPeriods, []Term{{s, 1}, {other, -1}})
	rivals := make([]float64, len(other))
	for i, r := range other {
		rivals[i] = float64(direction) * j.value(r)
	}
	slices.Sort(rivals)
	wins := 0
	for _, r := range s {
		x := float64(direction) * j.value(r)
		below, _ := slices.BinarySearch(rivals, x)
		notAbove, _ := slices.BinarySearch(rivals, math.Nextafter(x, math.Inf(1)))
		wins += below + notAbove
	}
	p := float64(wins) / float64(2*len(s)*len(other))
	switch {
	case s.seeded() && other.seeded():
		return Wilson(p, min(len(s), len(other)))
	case s.seeded() || other.seeded():
		return Wilson(p, max(len(s), len(other)))
	}
	return Estimate{Value: p, Low: p, High: p}
}

package stats

import (
	"math"

	"github.com/covlab/covlab/result"
)

// Mean estimates a sample's mean for other data like its own, within the metric's range.
func Mean(s result.Sample, m result.Metric) result.Estimate {
	return s.Mean(result.OtherPeriods).Within(m.Range())
}

// DifferenceRange returns the bounds on the difference between two values of a metric.
func DifferenceRange(m result.Metric) (least, most float64) {
	least, most = m.Range()
	return least - most, most - least
}

// Comparison sets one sample against a rival that was scored on the same data.
type Comparison struct {
	Difference  result.Estimate // paired, the sample less its rival
	Improvement result.Estimate // the probability that a run of the sample beats one of its rival

	direction               result.Direction
	farWorse, rivalFarWorse bool // some run is, than the reference
}

// Compare pairs two comparable samples of a metric.
func Compare(g *result.Glossary, metric string, sample, rival result.Sample) Comparison {
	m := g.Metric(metric)
	difference := sample.Minus(rival, result.OtherPeriods).Within(DifferenceRange(m))
	if max(-difference.Low, difference.High) <= FitRounding*math.Abs(rival[0].Value) {
		difference.Value, difference.Low, difference.High = 0, 0, 0
	}
	return Comparison{
		Difference:  difference,
		Improvement: sample.Improvement(rival, m.Direction),
		direction:   m.Direction,
		farWorse:    len(FarWorseRuns(g, metric, sample)) > 0, rivalFarWorse: len(FarWorseRuns(g, metric, rival)) > 0,
	}
}

// Outcome is what a comparison shows about its sample.
type Outcome string

// There is no outcome for a difference with no interval, or on a metric with no better direction.
const (
	NoOutcome Outcome = ""
	Better    Outcome = "better"
	Worse     Outcome = "worse"
	Unclear   Outcome = "unclear"
	Same      Outcome = "same"

	// When the data were not resampled, a lead is no evidence about other data.
	BetterHere Outcome = "better on these data"
	WorseHere  Outcome = "worse on these data"

	// The means do not clearly differ, but only one side has runs that are far worse than the reference.
	MoreStable Outcome = "more stable"
	LessStable Outcome = "less stable"
)

// Outcome judges the comparison. The sample may have been chosen as the best of several candidates.
// Scores that are far worse than the reference have so large a variance that no interval is clear of zero.
// A side that has them, against one that has none, is therefore worse if it loses with every run.
func (c Comparison) Outcome(candidates int) Outcome {
	e := c.Difference
	oneSided := c.farWorse != c.rivalFarWorse
	decided := e.Differs(candidates) || oneSided && (c.farWorse && c.Improvement.Value == 0 || c.rivalFarWorse && c.Improvement.Value == 1)
	ahead := e.Value*float64(c.direction) > 0
	switch {
	case e.Low == 0 && e.High == 0:
		return Same
	case e.Exact() || c.direction == result.OnTarget:
		return NoOutcome
	case !decided && !oneSided:
		return Unclear
	case !decided && c.farWorse:
		return LessStable
	case !decided:
		return MoreStable
	case !e.Generalises() && ahead:
		return BetterHere
	case !e.Generalises():
		return WorseHere
	case ahead:
		return Better
	}
	return Worse
}

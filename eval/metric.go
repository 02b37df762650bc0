package eval

import (
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/registry"
	"github.com/covlab/covlab/result"
)

// Metric is a scoring rule for predictions, with its description. Every protocol that scores predictions gives every
// registered metric, with its own prefix before the name and its own targets after the meaning.
type Metric struct {
	result.Metric // Name, Meaning, Direction and Unit.Power; optionally Target, Least, Most and Secondary

	// Rule scores the prediction of one value. The metric is the mean of those scores or, if Root, the root of that.
	Rule    func(observed float64, p data.Distribution) float64
	Root    bool
	NeedsSD bool // it is blank for a model that gives only means
	Density bool // it is a log density, so it depends on the scale although its Unit.Power is 0
}

// of returns the metric for a mean of its rule's scores, and its derivative by that mean.
func (m Metric) of(mean float64) (value, slope float64) {
	if m.Root && mean > 0 {
		return math.Sqrt(mean), 1 / (2 * math.Sqrt(mean))
	}
	return mean, 1
}

var metrics = registry.Registry[Metric]{Kind: "metric"}

// RegisterMetric adds a metric of predictions. Call it from an init function.
func RegisterMetric(m Metric) { metrics.Add(m.Name, m) }

func init() {
	zero, one, linear := new(0.0), new(1.0), result.Unit{Power: 1}
	RegisterMetric(Metric{
		Name: "rmse", Meaning: "root mean squared error", Direction: result.Lower, Unit: linear, Least: zero,
		Rule: squaredError, Root: true,
	})
	RegisterMetric(Metric{
		Name: "mspe", Meaning: "mean squared prediction error", Direction: result.Lower, Unit: result.Unit{Power: 2}, Least: zero,
		Rule: squaredError,
	})
	RegisterMetric(Metric{
		Name: "bias", Meaning: "mean of prediction less truth", Direction: result.OnTarget, Unit: linear, Secondary: true,
		Rule: func(y float64, p data.Distribution) float64 { return p.Mean() - y },
	})
	RegisterMetric(Metric{
		Name: "interval_score", Meaning: "95% interval score", Direction: result.Lower, Unit: linear, Least: zero, Secondary: true,
		Rule: intervalScore, NeedsSD: true,
	})
	RegisterMetric(Metric{
		Name: "mae", Meaning: "mean absolute error", Direction: result.Lower, Unit: linear, Least: zero, Secondary: true,
		Rule: func(y float64, p data.Distribution) float64 { return math.Abs(y - p.Mean()) },
	})
	RegisterMetric(Metric{
		Name: "crps", Meaning: "continuous ranked probability score", Direction: result.Lower, Unit: linear, Least: zero, Secondary: true,
		Rule: func(y float64, p data.Distribution) float64 { return p.CRPS(y) }, NeedsSD: true,
	})
	RegisterMetric(Metric{
		Name: "log_score", Meaning: "negative log predictive density", Direction: result.Lower, Secondary: true,
		Rule: func(y float64, p data.Distribution) float64 { return -p.LogDensity(y) }, NeedsSD: true, Density: true,
	})
	RegisterMetric(Metric{
		Name: "coverage95", Meaning: "share of values inside the 95% intervals", Direction: result.OnTarget, Target: 0.95, Least: zero, Most: one,
		Rule: func(y float64, p data.Distribution) float64 { return covers(y, p, data.Z95) }, NeedsSD: true,
	})
}

func squaredError(y float64, p data.Distribution) float64 {
	err := y - p.Mean()
	return err * err
}

// intervalScore is the width of the central 95% interval, plus 2/0.05 times the distance by which y misses it.
func intervalScore(y float64, p data.Distribution) float64 {
	low, high := p.Interval(data.Z95)
	return high - low + 40*max(low-y, y-high, 0)
}

// covers is 1 if the central interval of z standard deviations holds y, and otherwise 0.
func covers(y float64, p data.Distribution, z float64) float64 {
	if low, high := p.Interval(z); low <= y && y <= high {
		return 1
	}
	return 0
}

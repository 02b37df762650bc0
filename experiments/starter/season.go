package starter

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// cycle is a length that a season may have.
type cycle struct {
	name   string
	steps  float64
	period int // for data.season_period; 0 for the calendar year
}

// season is a harmonic one, with the share of the variance that it explains.
type season struct {
	cycle
	harmonics int
	explained float64
}

// cyclesOf lists the year, the week and the day, where each has at least four steps and the training period holds it.
func cyclesOf(clock table.Clock, train *data.Observations) []cycle {
	var cycles []cycle
	switch clock.Scale {
	case table.Numbers:
	case table.Months:
		cycles = []cycle{{"yearly", 12 / clock.Size, 0}}
	case table.Seconds, table.NoLeapSeconds:
		day := table.Day / clock.Size
		cycles = []cycle{{"yearly", 365.25 * day, 0}, {"weekly", 7 * day, int(7 * day)}, {"daily", day, int(day)}}
	}
	return slices.DeleteFunc(cycles, func(c cycle) bool {
		const longestPeriod = 100000
		return c.steps < 4 || c.steps > float64(train.To-train.From) || c.period > longestPeriod || c.period > 0 && float64(c.period) != c.steps
	})
}

// chooseSeason returns the cycle and the number of harmonics with the best BIC, summed over the stations, or no harmonics
// if none beats a straight line. What a curve leaves is taken as a first-order autoregression, so that a slow wander is no season.
func chooseSeason(clock table.Clock, train *data.Observations) (best season) {
	const mostHarmonics, mostRecords = 4, 30
	records := longestRecords(train)
	records, bestGain := records[:min(len(records), mostRecords)], 0.0
	for _, c := range cyclesOf(clock, train) {
		for harmonics := 1; harmonics <= mostHarmonics && float64(2*harmonics) < c.steps; harmonics++ {
			var gain, before, after float64
			for _, r := range records {
				line, rest := residuals(r, c, 0), residuals(r, c, harmonics)
				if rest == nil || vec.Dot(line, line) == 0 {
					continue
				}
				n, total, left := float64(len(rest)), vec.Dot(line, line), vec.Dot(rest, rest)
				unexplained := max(innovations(r.steps, rest)/innovations(r.steps, line), 1e-12)
				gain -= n*math.Log(unexplained) + float64(2*harmonics)*math.Log(n)
				before, after = before+total, after+left
			}
			if gain > bestGain {
				best, bestGain = season{c, harmonics, 1 - after/before}, gain
			}
		}
	}
	return best
}

// innovations returns the sum of squares that a first-order autoregression leaves of a series with mean zero.
func innovations(steps []int32, values []float64) float64 {
	r, _ := autocorrelation([]record{{steps: steps, values: values}}, 1)
	return vec.Dot(values, values) * (1 - r*r)
}

// residuals returns a record less its least-squares line and harmonics, or nil if it is too short for them.
func residuals(r record, c cycle, harmonics int) []float64 {
	n := len(r.values)
	if n < 4*(harmonics+1) || float64(r.steps[n-1]-r.steps[0]+1) < c.steps {
		return nil
	}
	column := func(of func(step float64) float64) []float64 {
		values := make([]float64, n)
		for i, step := range r.steps {
			values[i] = of(float64(step - r.steps[n/2]))
		}
		return values
	}
	basis := [][]float64{slices.Repeat([]float64{1}, n), column(func(step float64) float64 { return step })}
	for k := range harmonics {
		rate := 2 * math.Pi * float64(k+1) / c.steps
		basis = append(basis, column(func(step float64) float64 { return math.Cos(rate * step) }), column(func(step float64) float64 { return math.Sin(rate * step) }))
	}
	regression, err := linalg.NewRegression(linalg.Gram(append(slices.Clip(basis), r.values)))
	if err != nil {
		return nil
	}
	rest := slices.Clone(r.values)
	regression.Subtract(rest, basis)
	return rest
}

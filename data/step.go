package data

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// steps finds the clock of a sheet's times, or takes its step from the setting, and returns each time's step.
func (t *timeColumn) steps(times []float64, plain bool, setting Word) (c clock, steps []int32, err error) {
	sorted := slices.Clone(times)
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	c = clock{dial: seconds}
	if plain {
		c.dial = numbers
	}
	stray := math.NaN()
	if setting != "" {
		c, err = c.withStep(setting, sorted)
	} else {
		c, stray = c.fitted(sorted)
	}
	switch last := sorted[len(sorted)-1]; {
	case err != nil:
		return c, nil, err
	case !math.IsNaN(stray):
		k := slices.Index(times, stray)
		example := fmt.Sprintf("%q, or another length, to move each time to a step", c.stepText())
		if plain {
			example += `; or for a plain regression, inputs = ["COLUMN", ...]`
		}
		return c, nil, ask("step", example,
			"%s: the time %q is off the step that the others keep", t.sheet.at(int(t.lines[k])), t.texts[k])
	case !(c.step(last) < mostSteps):
		k := slices.Index(times, last)
		return c, nil, t.fault(k, fmt.Sprintf("is past the limit of %d steps of %s from the first time; data.step sets a longer step", mostSteps, c.stepText()))
	}
	steps = make([]int32, len(times))
	for k, time := range times {
		steps[k] = int32(c.nearest(time))
	}
	return c, steps, nil
}

// byDate reports whether a step is whole days or months, so that the time of day plays no part.
func (c clock) byDate() bool {
	return c.dial == months || c.dial != numbers && math.Mod(c.size, day) == 0
}

// nearest returns the whole step for a time: the one in which it falls by date, or else the closest.
func (c clock) nearest(t float64) float64 {
	if !c.byDate() {
		return math.Floor(c.step(t) + 0.5)
	}
	if c.dial != months {
		c.origin = math.Floor(c.origin/day) * day
	}
	return math.Floor(c.step(t))
}

var stepPattern = regexp.MustCompile(`^\s*([\d.]*)\s*([a-z]*?)s?\s*$`)

// withStep sets the clock to a step such as "6 hours".
func (c clock) withStep(setting Word, times []float64) (clock, error) {
	if m := stepPattern.FindStringSubmatch(strings.ToLower(string(setting))); m != nil {
		count, given := plainNumber(m[1])
		if !given && m[1] == "" {
			count = 1
		}
		k := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return len(m[2]) > 0 && m[2] != "m" && strings.HasPrefix(u.name, m[2]) })
		if c.dial == numbers && m[2] == "" {
			c.size = count
		} else if c.dial != numbers && k >= 0 {
			c.dial, c.size = timeUnits[k].dial, count*timeUnits[k].size
		}
	}
	if !(c.size > 0) || c.dial == months && c.size != math.Trunc(c.size) {
		return c, fmt.Errorf(`data.step must be a length such as "6 hours" or "1 month" for dates, and a number for plain numbers, not %q`, setting)
	}
	first := c.dial.reading(times[0])
	switch {
	case c.dial == months:
		c.origin = math.Floor(first/c.size) * c.size
	case c.byDate():
		c.origin = math.Floor(first/day) * day
	default: // keep the phase that most times have
		phases := make([]float64, len(times))
		for k, t := range times {
			phases[k] = math.Mod(t, c.size)
		}
		c.origin = commonest(phases)
		c.origin = math.FMA(c.nearest(first), c.size, c.origin)
	}
	return c, nil
}

// commonest sorts values and returns the least of the most frequent.
func commonest(values []float64) (best float64) {
	slices.Sort(values)
	for low, high, most := 0, 0, 0; low < len(values); low = high {
		for high < len(values) && values[high] == values[low] {
			high++
		}
		if high-low > most {
			best, most = values[low], high-low
		}
	}
	return best
}

// fitted finds the longest step on which all of the ascending times lie. If that is not the step
// that they mostly keep, it returns the usual step and a time that is off it; otherwise stray is NaN.
func (c clock) fitted(times []float64) (_ clock, stray float64) {
	if c.dial == seconds && isMonthly(times) {
		c.dial = months
	}
	c.origin, c.size = c.dial.reading(times[0]), 1
	if len(times) == 1 {
		return c, math.NaN()
	}
	gaps, whole := make([]float64, len(times)-1), true
	for k := range gaps {
		gaps[k] = c.dial.reading(times[k+1]) - c.dial.reading(times[k])
		whole = whole && gaps[k] == math.Trunc(gaps[k])
	}
	sorted := slices.Sorted(slices.Values(gaps))
	usual, slack := sorted[(len(sorted)-1)/2], 0.0
	if whole {
		c.size = commonDivisor(sorted)
	} else { // decimals are rounded, as 2010.083 is
		count := 0.0
		for _, gap := range gaps {
			count += math.Round(gap / sorted[0])
		}
		c.size, slack = significant((times[len(times)-1]-times[0])/count, 12), 0.1
	}
	off := func(x, size float64) bool { return math.Abs(math.Remainder(x, size)) > slack*size }
	if k := slices.IndexFunc(times, func(t float64) bool { return off(c.dial.reading(t)-c.origin, c.size) }); k >= 0 {
		c.size = significant(usual, 3)
		return c, times[k]
	}
	// Gaps of 3 and 4 days are a daily series; one reading at 12:30 does not make an hourly series half-hourly.
	odd, first := 0, 0
	for k, gap := range slices.Backward(gaps) {
		if off(gap, usual) {
			odd, first = odd+1, k
		}
	}
	daily := c.dial == seconds && c.size == day && usual < 28*day
	if odd > 0 && usual > 1.5*c.size && !daily && (usual > 20*c.size || 10*odd < len(gaps) && !slices.Contains(gaps[:first], c.size)) {
		if c.size = usual; c.dial == seconds && usual >= 28*day && usual <= 31*day {
			c.dial, c.size = months, 1
		}
		return c, times[first+1]
	}
	return c, math.NaN()
}

func commonDivisor(values []float64) (divisor float64) {
	for _, x := range values {
		for x != 0 && x != divisor {
			divisor, x = x, math.Mod(divisor, x)
		}
	}
	return divisor
}

// isMonthly reports whether times fall in different months, all on one day of the month, or all at its middle or end.
func isMonthly(times []float64) bool {
	same, middle, end := true, true, true
	for k, t := range times {
		date := civil(t)
		same = same && date.Day() == civil(times[0]).Day()
		middle = middle && date.Day() >= 14 && date.Day() <= 17
		end = end && date.AddDate(0, 0, 1).Day() == 1
		if !same && !middle && !end || k > 0 && months.reading(t) == months.reading(times[k-1]) {
			return false
		}
	}
	return len(times) > 1
}

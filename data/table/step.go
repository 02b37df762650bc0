package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// steps finds the clock of a file's times, or takes its step from the setting, and returns each time's step.
func (t *timeColumn) steps(times []float64, plain bool, setting Word) (c Clock, steps []int32, err error) {
	sorted := slices.Clone(times)
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	c = Clock{Scale: Seconds}
	if plain {
		c.Scale = Numbers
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
		example := fmt.Sprintf("%q, or another length, to move each time to a step", c.StepText())
		if plain {
			example += `; or for a plain regression, inputs = ["COLUMN", ...]`
		}
		return c, nil, ask("step", example,
			"%s: the time %q is off the step that the others keep", t.file.at(int(t.lines[k])), t.texts[k])
	case !(c.Step(last) < maxSteps):
		k := slices.Index(times, last)
		return c, nil, t.errorAt(k, fmt.Sprintf("is past the limit of %d steps of %s from the first time; data.step sets a longer step", maxSteps, c.StepText()))
	}
	steps = make([]int32, len(times))
	for k, time := range times {
		steps[k] = int32(c.nearest(time))
	}
	return c, steps, nil
}

// byDate reports whether a step is whole days or months, so that the time of day plays no part.
func (c Clock) byDate() bool {
	return c.Scale == Months || c.Scale != Numbers && math.Mod(c.Size, Day) == 0
}

// nearest returns the whole step for a time: the one in which it falls by date, or else the closest.
func (c Clock) nearest(t float64) float64 {
	if !c.byDate() {
		return math.Floor(c.Step(t) + 0.5)
	}
	if c.Scale != Months {
		c.Origin = math.Floor(c.Origin/Day) * Day
	}
	return math.Floor(c.Step(t))
}

var stepPattern = regexp.MustCompile(`^\s*([\d.]*)\s*([a-z]*?)s?\s*$`)

// withStep sets the clock to a step such as "6 hours".
func (c Clock) withStep(setting Word, times []float64) (Clock, error) {
	if m := stepPattern.FindStringSubmatch(strings.ToLower(string(setting))); m != nil {
		count, given := plainNumber(m[1])
		if !given && m[1] == "" {
			count = 1
		}
		k := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return len(m[2]) > 0 && m[2] != "m" && strings.HasPrefix(u.name, m[2]) })
		if c.Scale == Numbers && m[2] == "" {
			c.Size = count
		} else if c.Scale != Numbers && k >= 0 {
			c.Scale, c.Size = timeUnits[k].scale, count*timeUnits[k].size
		}
	}
	if !(c.Size > 0) || c.Scale == Months && c.Size != math.Trunc(c.Size) {
		return c, fmt.Errorf(`data.step must be a length such as "6 hours" or "1 month" for dates, and a number for plain numbers, not %q`, setting)
	}
	first := c.Scale.Count(times[0])
	switch {
	case c.Scale == Months:
		c.Origin = math.Floor(first/c.Size) * c.Size
	case c.byDate():
		c.Origin = math.Floor(first/Day) * Day
	default: // keep the phase that most times have
		phases := make([]float64, len(times))
		for k, t := range times {
			phases[k] = math.Mod(t, c.Size)
		}
		c.Origin = commonest(phases)
		c.Origin = math.FMA(c.nearest(first), c.Size, c.Origin)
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
func (c Clock) fitted(times []float64) (_ Clock, stray float64) {
	if c.Scale == Seconds && isMonthly(times) {
		c.Scale = Months
	}
	c.Origin, c.Size = c.Scale.Count(times[0]), 1
	if len(times) == 1 {
		return c, math.NaN()
	}
	gaps, whole := make([]float64, len(times)-1), true
	for k := range gaps {
		gaps[k] = c.Scale.Count(times[k+1]) - c.Scale.Count(times[k])
		whole = whole && gaps[k] == math.Trunc(gaps[k])
	}
	sorted := slices.Sorted(slices.Values(gaps))
	usual, slack := sorted[(len(sorted)-1)/2], 0.0
	if whole {
		c.Size = commonDivisor(sorted)
	} else { // decimals are rounded, as 2010.083 is
		count := 0.0
		for _, gap := range gaps {
			count += math.Round(gap / sorted[0])
		}
		c.Size, slack = significant((times[len(times)-1]-times[0])/count, 12), 0.1
	}
	off := func(x, size float64) bool { return math.Abs(math.FMA(-math.RoundToEven(x/size), size, x)) > slack*size }
	if k := slices.IndexFunc(times, func(t float64) bool { return off(c.Scale.Count(t)-c.Origin, c.Size) }); k >= 0 {
		c.Size = significant(usual, 3)
		return c, times[k]
	}
	// Gaps of 3 and 4 days are a daily series; one reading at 12:30 does not make an hourly series half-hourly.
	odd, first := 0, 0
	for k, gap := range slices.Backward(gaps) {
		if off(gap, usual) {
			odd, first = odd+1, k
		}
	}
	daily := c.Scale == Seconds && c.Size == Day && usual < 28*Day
	if odd > 0 && usual > 1.5*c.Size && !daily && (usual > 20*c.Size || 10*odd < len(gaps) && !slices.Contains(gaps[:first], c.Size)) {
		c.Size = usual
		if c.Scale == Seconds && usual >= 28*Day && usual <= 31*Day {
			c.Scale, c.Size = Months, 1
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
		date := Civil(t)
		same = same && date.Day() == Civil(times[0]).Day()
		middle = middle && date.Day() >= 14 && date.Day() <= 17
		end = end && date.AddDate(0, 0, 1).Day() == 1
		if !same && !middle && !end || k > 0 && Months.Count(t) == Months.Count(times[k-1]) {
			return false
		}
	}
	return len(times) > 1
}

package table

import (
	"fmt"
	"slices"
)

// checkStrayTimes refuses a time that lies far before or after all the others, as a mistyped year does.
// It would stretch the period, and so move the split. The setting measured overrides.
func (p *stationReader) checkStrayTimes(steps []int32) error {
	if p.Source.AsVersion1 {
		return nil
	}
	var measured []int32
	for k, text := range p.times.texts {
		if len(p.Source.Measured) > 0 && (slices.Contains(p.Source.Measured, text) || slices.Contains(p.Source.Measured, p.Clock.Label(int(steps[k])))) {
			measured = append(measured, steps[k])
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(steps)))
	sorted = slices.DeleteFunc(sorted, func(step int32) bool { return slices.Contains(measured, step) })
	stray, neighbour, found := strayStep(sorted)
	if !found {
		return nil
	}
	k, label := slices.Index(steps, stray), p.Clock.Label(int(stray))
	return ask("measured", fmt.Sprintf("[%q] if it is right", label), "%s: the time %q lies far from the others, of which the nearest is %s, and looks mistyped",
		p.file.at(int(p.times.lines[k])), shortened(p.times.texts[k]), p.Clock.Label(int(neighbour)))
}

// strayStep finds, among ascending steps, one of the first or last two that a gap cuts off from the rest. The gap must be
// over twice any among the rest, ten times their median gap, and a twentieth of their period.
func strayStep(steps []int32) (stray, neighbour int32, found bool) {
	const mostStrays, fewestSteps = 2, 20
	n := len(steps)
	if n < fewestSteps {
		return 0, 0, false
	}
	gaps := make([]int32, n-1)
	for k := range gaps {
		gaps[k] = steps[k+1] - steps[k]
	}
	median := slices.Sorted(slices.Values(gaps))[n/2]
	period := steps[n-1-mostStrays] - steps[mostStrays]
	isWide := func(gap int32, rest []int32) bool {
		return gap > 2*slices.Max(rest) && gap > 10*median && gap > period/20
	}
	for k := range mostStrays {
		if isWide(gaps[k], gaps[k+1:n-1-mostStrays]) {
			return steps[k], steps[k+1], true
		}
		if last := n - 2 - k; isWide(gaps[last], gaps[mostStrays:last]) {
			return steps[last+1], steps[last], true
		}
	}
	return 0, 0, false
}

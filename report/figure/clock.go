package figure

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// Clock says that a value x stands for the time First + Step x, where Step is positive.
type Clock struct {
	First, Step float64
	Dated       bool // the times are days from 1970
}

// ticks marks round times.
func (c Clock) ticks(low, high float64, length vg.Length) (ticks []plot.Tick) {
	const farthestDay = 1e7
	if times := spanOf([]float64{c.First + c.Step*low, c.First + c.Step*high}); c.Dated && max(-times.low, times.high) < farthestDay {
		ticks = dateTicks(times.low, times.high)
	} else {
		ticks = evenTicks(times.low, times.high, length)
	}
	for i := range ticks {
		ticks[i].Value = (ticks[i].Value - c.First) / c.Step
	}
	return ticks
}

// dateTicks marks whole years, months, days or times of day, on an axis of days from 1970.
func dateTicks(low, high float64) (ticks []plot.Tick) {
	const mostTicks, daysInMonth, secondsInDay = 8, 30.436875, 24 * 60 * 60
	leastDays, from := (high-low)/mostTicks, time.Unix(int64(math.Floor(low*secondsInDay)), 0).UTC()
	mark := func(first time.Time, next func(time.Time) time.Time, layout string) []plot.Tick {
		for t := first; float64(t.Unix()) <= high*secondsInDay; t = next(t) {
			if day := float64(t.Unix()) / secondsInDay; day >= low {
				ticks = append(ticks, plot.Tick{Value: day, Label: t.Format(layout)})
			}
		}
		return ticks
	}
	if leastDays > 14 {
		months, layout := atLeast(leastDays/daysInMonth, 1, 2, 3, 6, 12, 2*12, 5*12, 10*12, 20*12, 50*12, 100*12, 500*12, 2000*12, 10000*12), "2006-01"
		if months >= 12 {
			layout = "2006"
		}
		first := time.Date(0, time.Month((12*from.Year()+int(from.Month())-1)/months*months+1), 1, 0, 0, 0, 0, time.UTC)
		return mark(first, func(t time.Time) time.Time { return t.AddDate(0, months, 0) }, layout)
	}
	const hour = 60 * 60
	seconds := atLeast(leastDays*secondsInDay, 1, 10, 60, 5*60, 15*60, hour, 3*hour, 6*hour, 12*hour, secondsInDay, 2*secondsInDay, 7*secondsInDay, 14*secondsInDay)
	step, layout := time.Duration(seconds)*time.Second, time.DateOnly
	if seconds < 60 {
		layout = time.DateTime
	} else if seconds < secondsInDay {
		layout = "2006-01-02 15:04"
	}
	return mark(from.Truncate(step), func(t time.Time) time.Time { return t.Add(step) }, layout)
}

// atLeast returns the first of some rising steps that reaches a size, or else the last.
func atLeast(size float64, steps ...int) int {
	i, _ := slices.BinarySearch(steps, int(math.Ceil(size)))
	return steps[min(i, len(steps)-1)]
}

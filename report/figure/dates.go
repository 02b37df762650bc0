package figure

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"
)

// Dates says that a value x is First + Step x days from 1970. Step is positive.
type Dates struct{ First, Step float64 }

// farthestDay from 1970 that is written as a date.
const farthestDay = 1e7

const secondsInDay = 24 * 60 * 60

func (d Dates) day(x float64) float64 { return d.First + d.Step*x }

func (d Dates) time(x float64) time.Time { return time.Unix(int64(math.Ceil(d.day(x)*secondsInDay)), 0).UTC() }

// Ticks marks round times of the calendar: years, months, days, or times of day.
func (d Dates) Ticks(low, high float64) (ticks []plot.Tick) {
	const mostTicks, daysInMonth = 8, 30.436875
	leastDays, from := d.Step*(high-low)/mostTicks, d.time(low)
	mark := func(first time.Time, next func(time.Time) time.Time, layout string) []plot.Tick {
		for t := first; ; t = next(t) {
			x := (float64(t.Unix())/secondsInDay - d.First) / d.Step
			if x > high {
				return ticks
			}
			if x >= low {
				ticks = append(ticks, plot.Tick{Value: x, Label: t.Format(layout)})
			}
		}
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

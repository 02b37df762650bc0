package table

import (
	"math"
	"strconv"
	"time"
)

// Day is the length of a day in seconds.
const Day = 86400

// TimeScale is the scale on which a clock's steps are of equal length.
type TimeScale int

// The time scales. Except under Numbers, a time is in seconds since 1970.
const (
	Numbers       TimeScale = iota // times are plain numbers, with no calendar
	Seconds                        // steps are counted in seconds
	Months                         // steps are counted in calendar months
	NoLeapSeconds                  // steps are counted in seconds, without any 29 February
)

// Clock turns times into steps and back.
type Clock struct {
	Scale        TimeScale
	Origin, Size float64 // the time of step 0 and the length of a step, on the scale
}

// Civil returns a time in seconds since 1970 as a date and time in UTC.
func Civil(t float64) time.Time { return time.Unix(int64(math.Floor(t)), 0).UTC() }

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

// IsLeapDay reports whether a time falls on 29 February.
func IsLeapDay(t float64) bool {
	_, month, date := Civil(t).Date()
	return month == time.February && date == 29
}

// Count converts a time to the units of the scale.
func (d TimeScale) Count(t float64) float64 {
	switch date := Civil(t); d {
	case Months:
		return float64(12*date.Year() + int(date.Month()) - 1)
	case NoLeapSeconds:
		days := 365*date.Year() + date.YearDay() - 1
		if isLeap(date.Year()) && date.Month() > time.February {
			days--
		}
		return float64(int64(days)*Day) + (t - float64(date.Truncate(Day*time.Second).Unix()))
	default:
		return t
	}
}

// Step converts a time to steps. It has a fraction when the time lies between steps.
func (c Clock) Step(t float64) float64 { return (c.Scale.Count(t) - c.Origin) / c.Size }

// Time returns the time of a step.
func (c Clock) Time(step float64) float64 {
	count := math.FMA(step, c.Size, c.Origin)
	switch c.Scale {
	case Months:
		return float64(time.Date(0, time.Month(math.Floor(count))+1, 1, 0, 0, 0, 0, time.UTC).Unix())
	case NoLeapSeconds:
		days := int(math.Floor(count / Day))
		_, month, date := time.Date(1, 1, 1+days%365, 0, 0, 0, 0, time.UTC).Date() // year 1 is no leap year
		return float64(time.Date(days/365, month, date, 0, 0, 0, 0, time.UTC).Unix()) + (count - float64(int64(days)*Day))
	default:
		return count
	}
}

// Label writes the time of a step, no finer than it needs.
func (c Clock) Label(step int) string {
	t := c.Time(float64(step))
	switch {
	case c.Scale == Numbers:
		return strconv.FormatFloat(significant(t, 14), 'f', -1, 64)
	case c.Scale == Months:
		return Civil(t).Format("2006-01")
	case !c.ShowsTimeOfDay():
		return Civil(t).Format(time.DateOnly)
	}
	return time.UnixMilli(int64(math.Round(t * 1000))).UTC().Format("2006-01-02T15:04:05.999")
}

func significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// timeUnit is a named length on a time scale.
type timeUnit struct {
	name  string
	scale TimeScale
	size  float64
}

var timeUnits = []timeUnit{
	{"year", Months, 12}, {"month", Months, 1},
	{"week", Seconds, 7 * Day}, {"day", Seconds, Day}, {"hour", Seconds, 3600}, {"minute", Seconds, 60}, {"second", Seconds, 1},
}

// length returns one step as a count of the largest unit that divides it. Plain numbers have no unit.
func (c Clock) length() (count float64, unit string) {
	if c.Scale == Numbers {
		return significant(c.Size, 9), ""
	}
	for _, u := range timeUnits {
		if (u.scale == Months) == (c.Scale == Months) && math.Mod(c.Size, u.size) == 0 {
			return c.Size / u.size, u.name
		}
	}
	return significant(c.Size, 9), "second"
}

// StepText writes one step as the step setting takes it: 1 day, 6 hours, 0.5.
func (c Clock) StepText() string {
	count, unit := c.length()
	text := strconv.FormatFloat(count, 'f', -1, 64)
	switch {
	case unit == "":
		return text
	case count == 1:
		return "1 " + unit
	}
	return text + " " + unit + "s"
}

// Unit names the unit of the time axis: days, 6 hours, steps.
func (c Clock) Unit() string {
	switch count, unit := c.length(); {
	case unit == "":
		return "steps"
	case count == 1:
		return unit + "s"
	}
	return c.StepText()
}

// ShowsTimeOfDay reports whether a date alone cannot name a step.
func (c Clock) ShowsTimeOfDay() bool {
	return c.Scale != Numbers && c.Scale != Months && (math.Mod(c.Size, Day) != 0 || math.Mod(c.Origin, Day) != 0)
}

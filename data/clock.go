package data

import (
	"math"
	"strconv"
	"time"
)

const day = 86400 // seconds

// dial is the scale on which a clock's steps are equal.
type dial int

const (
	numbers       dial = iota // times are plain numbers
	seconds                   // times are seconds since 1970
	months                    // the same times, counted in calendar months
	noLeapSeconds             // the same times, with every 29 February taken out
)

// clock turns times into steps and back.
type clock struct {
	dial         dial
	origin, size float64 // step 0 and one step, on the dial
}

func civil(t float64) time.Time { return time.Unix(int64(math.Floor(t)), 0).UTC() }

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

func isLeapDay(t float64) bool {
	_, month, date := civil(t).Date()
	return month == time.February && date == 29
}

// reading places a time on the dial.
func (d dial) reading(t float64) float64 {
	switch date := civil(t); d {
	case months:
		return float64(12*date.Year() + int(date.Month()) - 1)
	case noLeapSeconds:
		days := 365*date.Year() + date.YearDay() - 1
		if isLeap(date.Year()) && date.Month() > time.February {
			days--
		}
		return float64(int64(days)*day) + (t - float64(date.Truncate(day*time.Second).Unix()))
	default:
		return t
	}
}

// step returns the place of a time, in steps. It has a fraction when the time lies between steps.
func (c clock) step(t float64) float64 { return (c.dial.reading(t) - c.origin) / c.size }

// time returns the time of a step.
func (c clock) time(step float64) float64 {
	reading := math.FMA(step, c.size, c.origin)
	switch c.dial {
	case months:
		return float64(time.Date(0, time.Month(math.Floor(reading))+1, 1, 0, 0, 0, 0, time.UTC).Unix())
	case noLeapSeconds:
		days := int(math.Floor(reading / day))
		_, month, date := time.Date(1, 1, 1+days%365, 0, 0, 0, 0, time.UTC).Date() // year 1 is no leap year
		return float64(time.Date(days/365, month, date, 0, 0, 0, 0, time.UTC).Unix()) + (reading - float64(int64(days)*day))
	default:
		return reading
	}
}

// label writes the time of a step, no finer than it needs.
func (c clock) label(step int) string {
	t := c.time(float64(step))
	switch {
	case c.dial == numbers:
		return strconv.FormatFloat(significant(t, 14), 'f', -1, 64)
	case c.dial == months:
		return civil(t).Format("2006-01")
	case !c.showsTimeOfDay():
		return civil(t).Format(time.DateOnly)
	}
	return time.UnixMilli(int64(math.Round(t * 1000))).UTC().Format("2006-01-02T15:04:05.999")
}

func significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// timeUnit is a named length on a dial.
type timeUnit struct {
	name string
	dial dial
	size float64
}

var timeUnits = []timeUnit{
	{"year", months, 12}, {"month", months, 1},
	{"week", seconds, 7 * day}, {"day", seconds, day}, {"hour", seconds, 3600}, {"minute", seconds, 60}, {"second", seconds, 1},
}

// length returns one step as a count of the largest unit that divides it. Plain numbers have no unit.
func (c clock) length() (count float64, unit string) {
	if c.dial == numbers {
		return significant(c.size, 9), ""
	}
	for _, u := range timeUnits {
		if (u.dial == months) == (c.dial == months) && math.Mod(c.size, u.size) == 0 {
			return c.size / u.size, u.name
		}
	}
	return significant(c.size, 9), "second"
}

// stepText writes one step as the step setting takes it: 1 day, 6 hours, 0.5.
func (c clock) stepText() string {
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

// unit names the unit of the time axis: days, 6 hours, steps.
func (c clock) unit() string {
	switch count, unit := c.length(); {
	case unit == "":
		return "steps"
	case count == 1:
		return unit + "s"
	}
	return c.stepText()
}

// showsTimeOfDay reports whether a date alone cannot name a step.
func (c clock) showsTimeOfDay() bool {
	return c.dial != numbers && c.dial != months && (math.Mod(c.size, day) != 0 || math.Mod(c.origin, day) != 0)
}

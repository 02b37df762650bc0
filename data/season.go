package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/vec"
)

// Season is a cycle that is common to all stations, with a value for each of its slots.
type Season struct {
	Slot   string    // what a slot is: day of year, month, step of the cycle
	Fitted []float64 // what is subtracted in each slot
	Mean   []float64 // the pooled training mean of each slot; NaN where it has no values

	slot   func(step float64) int
	length float64 // in slots, which for the year is no whole number
}

func (s *Season) apply(o *Observations) error {
	for step, values := range o.byStep() {
		vec.AddConstTo(values, -s.Fitted[s.slot(float64(step))], values)
	}
	return nil
}

func (s *Season) invert(at Points, n Normals) error {
	for i, step := range at.Times() {
		n.Mean[i] += s.Fitted[s.slot(step)]
	}
	return nil
}

func (s *Season) invertDraws(at Points, draws [][]float64, _ int64) error {
	return invertEach(s, at, draws)
}

// newSeason lays out the cycle.
func newSeason(c table.Clock, p Preparation) *Season {
	s := &Season{Slot: "day of year"}
	var length float64
	switch {
	case p.SeasonPeriod > 0:
		s.Slot, length = "step of the cycle", float64(p.SeasonPeriod)
		s.slot = func(step float64) int {
			return (int(math.Floor(step))%p.SeasonPeriod + p.SeasonPeriod) % p.SeasonPeriod
		}
	case c.Scale == table.Months:
		s.Slot, length = "month", 12
		s.slot = func(step float64) int { return int(table.Civil(c.Time(step)).Month()) - 1 }
	case c.Scale == table.NoLeapSeconds:
		length, s.slot = 365, dayInYear(c, 2001)
	case p.Season == "calendar-day":
		length, s.slot = 366, dayInYear(c, 2000)
	default:
		length, s.slot = 365.25, func(step float64) int { return table.Civil(c.Time(step)).YearDay() - 1 }
	}
	s.Fitted, s.Mean = make([]float64, int(math.Ceil(length))), make([]float64, int(math.Ceil(length)))
	s.length = length
	return s
}

// dayInYear numbers a step's month and day as in one given year.
func dayInYear(c table.Clock, year int) func(float64) int {
	return func(step float64) int {
		_, month, date := table.Civil(c.Time(step)).Date()
		return time.Date(year, month, date, 0, 0, 0, 0, time.UTC).YearDay() - 1
	}
}

// fitSeason fits the season of all stations pooled. Where each is to have its own, that is left to their levels.
func fitSeason(train *Observations, p Preparation, f *fitting) (_ step, err error) {
	if p.Season == "none" {
		return nil, nil
	}
	if f.season, err = fitPooledSeason(train, p, f.clock); err != nil {
		return nil, err
	}
	if p.SeasonBy == "station" && !f.version1 && f.sites != nil {
		if own := newCycle(f.season, p); own.suits(train) {
			f.ownSeasons = own
			return nil, nil
		}
	}
	return f.season, nil
}

func fitPooledSeason(train *Observations, p Preparation, c table.Clock) (*Season, error) {
	if !train.Timed {
		return nil, errors.New(`a plain regression has no time, so data.season must be "none"`)
	}
	if c.Scale == table.Numbers && p.SeasonPeriod == 0 {
		return nil, errors.New("the times are plain numbers, so a season needs data.season_period, its length in steps")
	}
	short := train.To-train.From < p.SeasonPeriod
	if p.SeasonPeriod == 0 {
		short = c.Time(float64(train.To))-c.Time(float64(train.From)) < 365*table.Day
	}
	if short {
		return nil, fmt.Errorf(`the training period, %s to %s, is shorter than one cycle of the season; set data.season = "none"`,
			c.Label(train.From), c.Label(train.To-1))
	}
	s := newSeason(c, p)
	count := make([]float64, len(s.Mean))
	for step, values := range train.byStep() {
		slot := s.slot(float64(step))
		s.Mean[slot] += vec.Sum(values)
		count[slot] += float64(len(values))
	}
	for slot, n := range count {
		s.Mean[slot] /= max(n, 1)
	}
	if p.Season == "calendar-day" {
		s.interpolate(count)
	} else if !s.project(seasonBasis(p, len(count), s.length), count) {
		return nil, errors.New("the training period covers too little of the cycle for this season; lower data.season_degree or data.season_harmonics")
	}
	for slot, n := range count {
		if n == 0 {
			s.Mean[slot] = math.NaN()
		}
	}
	return s, nil
}

// seasonBasis returns the curves that a season is a sum of, by slot.
func seasonBasis(p Preparation, slots int, length float64) [][]float64 {
	basis := [][]float64{slices.Repeat([]float64{1}, slots)}
	add := func(curve func(slot int) float64) {
		column := make([]float64, slots)
		for slot := range column {
			column[slot] = curve(slot)
		}
		basis = append(basis, column)
	}
	if p.Season == "polynomial" {
		for k := range p.SeasonDegree {
			add(func(slot int) float64 { return basis[k][slot] * float64(2*slot+1-slots) / float64(slots) })
		}
		return basis
	}
	for k := range p.SeasonHarmonics {
		angle := func(slot int) float64 { return 2 * math.Pi * float64((k+1)*(slot+1)) / length }
		add(func(slot int) float64 { return vec.Cos(angle(slot)) })
		add(func(slot int) float64 { return vec.Sin(angle(slot)) })
	}
	return basis
}

// project fits the means by least squares, weighted by their counts, with modified Gram-Schmidt.
// It reports whether the observed slots determine the fit.
func (s *Season) project(basis [][]float64, count []float64) bool {
	dot := func(a, b []float64) (sum float64) {
		for slot, n := range count {
			sum = math.FMA(n*a[slot], b[slot], sum)
		}
		return sum
	}
	rest, total := slices.Clone(s.Mean), vec.Sum(count)
	for k, column := range basis {
		norm := dot(column, column)
		if norm < 1e-20*total {
			return false
		}
		for _, later := range basis[k+1:] {
			vec.Axpy(later, -dot(column, later)/norm, column)
		}
		weight := dot(column, rest) / norm
		vec.Axpy(rest, -weight, column)
		vec.Axpy(s.Fitted, weight, column)
	}
	return true
}

// interpolate takes each slot's own mean, and draws straight lines across the slots that have none.
func (s *Season) interpolate(count []float64) {
	n := len(count)
	from := slices.IndexFunc(count, func(c float64) bool { return c > 0 })
	for to, end := from+1, from+n; to <= end; to++ {
		if count[to%n] == 0 {
			continue
		}
		low, high := s.Mean[from%n], s.Mean[to%n]
		for slot := from; slot < to; slot++ {
			s.Fitted[slot%n] = math.FMA(high-low, float64(slot-from)/float64(to-from), low)
		}
		from = to
	}
}

package data

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/internal/settings"
)

// layRows makes each row of a plain regression a site.
func (s *Set) layRows() error {
	if len(s.Preparation.Exclude) > 0 {
		return errors.New("a plain regression has no stations for data.exclude to leave out")
	}
	s.All = &Observations{Sites: s.Table.sites, To: 1, Site: s.original.site, Step: s.original.step}
	for _, name := range s.Table.inputs {
		s.Axes = append(s.Axes, Axis{Name: name})
	}
	return nil
}

// layStations keeps the stations and days that are wanted, and numbers them from 0.
func (s *Set) layStations() error {
	if err := s.exclude(); err != nil {
		return err
	}
	if err := s.dropLeapDays(); err != nil {
		return err
	}
	if len(s.original.value) == 0 {
		return errors.New("data.exclude and data.calendar leave no values")
	}
	s.renumber()
	var unplaced []string
	for _, st := range s.stations {
		s.Names = append(s.Names, st.name)
		if math.IsNaN(st.x) {
			unplaced = append(unplaced, fmt.Sprintf("%q", st.name))
		}
	}
	if unplaced != nil {
		return fmt.Errorf("%s: no position is given for %s; add it to the table in data.stations, or name the station in data.exclude",
			s.Table.Name, Listed(unplaced))
	}
	r := s.original
	s.All = &Observations{Timed: true, To: int(r.step[len(r.step)-1]) + 1, Site: r.site, Step: r.step}
	return nil
}

func (s *Set) exclude() error {
	if len(s.Preparation.Exclude) == 0 {
		return nil
	}
	index := indexStations(s.Table.stations)
	out := make([]bool, len(s.Table.stations))
	for _, name := range s.Preparation.Exclude {
		site, ok := index.find(name)
		if !ok && (slices.Contains(s.Table.unplaced, name) || slices.ContainsFunc(s.Table.idle, func(st station) bool { return st.name == name })) {
			continue
		}
		if !ok {
			return fmt.Errorf("data.exclude: there is no station %q%s", name, settings.Suggest(name, index.nearby()))
		}
		out[site] = true
	}
	s.original = s.original.filter(func(i int) bool { return !out[s.Table.site[i]] })
	s.Dropped = append(s.Dropped, "excluded: "+Listed(s.Preparation.Exclude))
	return nil
}

func (s *Set) dropLeapDays() error {
	old, before := s.clock, s.original
	switch {
	case s.Preparation.Calendar != "noleap" || old.dial == months:
		return nil
	case old.dial == numbers || math.Mod(day, old.size) != 0:
		return fmt.Errorf(`data.calendar = "noleap" needs dates with a step that divides a day, and the step is %s`, old.stepText())
	}
	s.clock = clock{noLeapSeconds, noLeapSeconds.reading(old.origin), old.size}
	s.original = before.filter(func(i int) bool { return !isLeapDay(old.time(float64(before.step[i]))) })
	for i, step := range s.original.step {
		s.original.step[i] = int32(math.Round(s.clock.step(old.time(float64(step)))))
	}
	s.Dropped = append(s.Dropped, counted(len(before.value)-len(s.original.value), "value")+" on 29 February")
	return nil
}

// renumber closes up the stations that have values, and starts the clock at the first value.
func (s *Set) renumber() {
	r := &s.original
	number := slices.Repeat([]int32{NewSite}, len(s.Table.stations))
	for _, site := range r.site {
		number[site] = 0
	}
	for site, st := range s.Table.stations {
		if number[site] != NewSite {
			number[site], s.stations = int32(len(s.stations)), append(s.stations, st)
		}
	}
	first := r.step[0]
	if len(s.stations) == len(number) && first == 0 {
		return
	}
	s.clock.origin = math.FMA(float64(first), s.clock.size, s.clock.origin)
	r.site, r.step = slices.Clone(r.site), slices.Clone(r.step)
	for i := range r.site {
		r.site[i], r.step[i] = number[r.site[i]], r.step[i]-first
	}
}

// project maps the stations to a plane. Those that start after the training period have no say in its centre.
func (s *Set) project() {
	const faithful = 3000 // km from the centre, within which distances are right to 3%
	var known []station
	for _, site := range s.Train.ObservedSites() {
		known = append(known, s.stations[site])
	}
	s.projection = newProjection(known, s.Table.geographic, s.Preparation.Coordinates)
	east, north := make([]float64, len(s.stations)), make([]float64, len(s.stations))
	furthest := 0.0
	for site, st := range s.stations {
		east[site], north[site] = s.projection.apply(st.x, st.y)
		furthest = max(furthest, math.Hypot(east[site], north[site]))
	}
	if s.projection.unit() == "km" && furthest > faithful {
		s.warn("Stations lie up to %.0f km from their centre, so a flat map distorts their distances by more than 3%%.", furthest)
	}
	unit := s.projection.unit()
	s.All.Sites = [][]float64{east, north}
	s.Axes, s.Degrees = []Axis{{"east", unit}, {"north", unit}, {"time", s.clock.unit()}}, unit == "degrees"
}

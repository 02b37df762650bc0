package data

import (
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/internal/settings"
)

// Places is a file of points at which to predict.
type Places struct {
	Header []string
	Rows   [][]string
	Points Points // a time may lie outside the data, or between two steps

	Warnings []string
}

// ReadPoints reads points at which to predict. A plain regression needs its inputs.
// Station data need a time, and either a known station or a position.
func (s *Set) ReadPoints(path string) (*Places, error) {
	sh, err := s.openSheet(path, s.Table.source.Encoding, s.Table.source.named())
	if err != nil {
		return nil, err
	}
	if sh.mostRows() > mostValues/sh.named {
		return nil, fmt.Errorf("%s is past the limit of %d million cells", sh.name, mostValues/1_000_000)
	}
	places := &Places{Header: sh.header[:sh.named], Points: Points{Timed: s.All.Timed}}
	var lines []int
	err = sh.rows(func(line int, cells []string) error {
		places.Rows, lines = append(places.Rows, slices.Clone(cells[:sh.named])), append(lines, line)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s holds no points", sh.name)
	}
	locate := s.locateInputs
	if s.All.Timed {
		locate = s.locateStations
	}
	return places, sh.readNumbers(func() error {
		places.Points.Axes = make([][]float64, len(s.Axes))
		return locate(places, sh, lines)
	})
}

// openSheet opens a file that refers to the set. It need not come from the same program as the data.
func (s *Set) openSheet(path, encoding string, expected []string) (*sheet, error) {
	source, example := s.Table.source, s.Table.inputs
	if s.All.Timed {
		example = s.LabelNames()
	}
	sh, err := openSheet(under(""), path, Source{Encoding: encoding}, nil, expected)
	if err != nil {
		return nil, withoutColumnsKey(err, example)
	}
	sh.numbers.fallback = decimalMarks[source.Decimal]
	return sh, nil
}

func (s *Set) locateInputs(places *Places, sh *sheet, lines []int) error {
	columns, err := sh.columns("inputs", s.Table.inputs)
	if err != nil {
		return err
	}
	row := make([]float64, len(columns))
	for i, cells := range places.Rows {
		if err := sh.numberRow(row, lines[i], cells, columns); err != nil {
			return err
		}
		for a, x := range row {
			if math.IsNaN(x) {
				return sh.fault(lines[i], "input %q has no value", s.Table.inputs[a])
			}
			places.Points.Axes[a] = append(places.Points.Axes[a], x)
		}
	}
	return nil
}

// present returns the names if the sheet has them all, and otherwise nothing: the usual names then apply.
func (s *sheet) present(names ...string) []string {
	if _, err := s.columns("", names); err != nil {
		return nil
	}
	return names
}

// labelColumns finds the station and the time by the data's own names for them, or the usual ones.
func (s *Set) labelColumns(sh *sheet) (name int, times *timeColumn, err error) {
	if name, err = sh.column(s.Table.source.Station); err != nil {
		name = sh.usual("station")
	}
	if times, err = sh.timeColumn(sh.present(s.Table.source.Time...)); times == nil && err == nil {
		err = fmt.Errorf(`%s needs a column "time"; it has %s`, sh.name, quoted(sh.header))
	}
	return name, times, err
}

func (s *Set) pointPositions(sh *sheet) (positionColumns, error) {
	own, roles := []string{s.Table.source.X, s.Table.source.Y}, []string{"x", "y"}
	if s.Table.geographic {
		own, roles = []string{s.Table.source.Lon, s.Table.source.Lat}, []string{"lon", "lat"}
	}
	x, y := sh.usual(roles[0]), sh.usual(roles[1])
	if columns, err := sh.columns("", own); err == nil {
		x, y = columns[0], columns[1]
	}
	if x == absent || y == absent {
		return positionColumns{}, fmt.Errorf("columns %q and %q", roles[1], roles[0])
	}
	return sh.positionsIn(x, y, s.Table.geographic), nil
}

func (s *Set) locateStations(places *Places, sh *sheet, lines []int) error {
	name, times, err := s.labelColumns(sh)
	if err != nil {
		return err
	}
	positions, lacking := s.pointPositions(sh)
	alone := name == absent && lacking != nil
	if alone && len(s.stations) > 1 {
		return fmt.Errorf(`%s needs a column "station", or %w; it has %s`, sh.name, lacking, quoted(sh.header))
	}
	finder, points := s.newSiteFinder(), &places.Points
	points.Site = make([]int32, len(lines))
	timeOf := make([]int32, len(lines))
	for i, cells := range places.Rows {
		st := station{"", math.NaN(), math.NaN()}
		if name != absent {
			st.name = cells[name]
		} else if alone {
			st.name = s.stations[0].name
		}
		if lacking == nil {
			if st.x, st.y, err = sh.position(lines[i], cells, positions); err != nil {
				return err
			}
		}
		if points.Site[i], err = finder.find(&st); err != nil {
			return fmt.Errorf("%s: %w", sh.at(lines[i]), err)
		}
		east, north := s.projection.apply(st.x, st.y)
		points.Axes[0], points.Axes[1] = append(points.Axes[0], east), append(points.Axes[1], north)
		timeOf[i] = times.add(lines[i], cells)
	}
	if i := s.farthestOut(*points); i >= 0 {
		places.Warnings = []string{sh.at(lines[i]) + ": the point lies far from every station, so little is known there. Are its coordinates swapped?"}
	}
	steps, err := s.stepsOf(times)
	if err != nil {
		return err
	}
	for _, k := range timeOf {
		points.Axes[2] = append(points.Axes[2], steps[k])
	}
	return nil
}

// farthestOut returns a point that lies more than three times the stations' extent beyond them, or -1.
func (s *Set) farthestOut(points Points) int {
	east, north := s.All.Sites[0], s.All.Sites[1]
	low, high := [2]float64{slices.Min(east), slices.Min(north)}, [2]float64{slices.Max(east), slices.Max(north)}
	found, most := -1, 3*max(high[0]-low[0], high[1]-low[1])
	for a := range low {
		for i, x := range points.Axes[a] {
			if beyond := max(low[a]-x, x-high[a]); beyond > most {
				found, most = i, beyond
			}
		}
	}
	return found
}

// siteFinder matches a point to the set's stations, by name or else by position.
type siteFinder struct {
	known      []station // the set's stations, and then the others whose position is known
	sites      int
	byName     nameIndex
	byPosition map[[2]float64]int32
}

func (s *Set) newSiteFinder() siteFinder {
	f := siteFinder{known: slices.Clone(s.stations), sites: len(s.stations), byPosition: map[[2]float64]int32{}}
	own := indexStations(s.stations)
	for _, st := range slices.Concat(s.Table.stations, s.Table.idle) {
		if _, ok := own.exact[st.name]; !ok && !math.IsNaN(st.x) {
			f.known = append(f.known, st)
		}
	}
	f.byName = indexStations(f.known)
	for site, st := range slices.Backward(s.stations) {
		f.byPosition[[2]float64{st.x, st.y}] = int32(site)
	}
	return f
}

// find returns a point's site or NewSite, and fills in the position of a known station.
func (f siteFinder) find(st *station) (int32, error) {
	k, named := f.byName.find(st.name)
	switch {
	case named:
		const rounding = 0.006 // of a position that is copied to two decimals
		known := f.known[k]
		if math.Abs(st.x-known.x) > rounding || math.Abs(st.y-known.y) > rounding {
			return 0, fmt.Errorf("station %q is at another position in the data; give a new site a new name", st.name)
		}
		if *st = known; k < f.sites {
			return int32(k), nil
		}
	case math.IsNaN(st.x):
		return 0, fmt.Errorf("the point has no position, and the data have no station %q%s", st.name, settings.Suggest(st.name, f.byName.nearby()))
	case st.name == "":
		if site, ok := f.byPosition[[2]float64{st.x, st.y}]; ok {
			return site, nil
		}
	}
	return NewSite, nil
}

// readTimes reads times that refer to the set, so that they are of the same kind as its own.
func (s *Set) readTimes(times *timeColumn) ([]float64, error) {
	style := s.Table.style
	if !style.numbers { // two-digit years are the ones nearest the data
		style.firstYear = max(1, civil(s.clock.time(float64(s.Table.step[len(s.Table.step)-1]/2))).Year()-50)
	}
	return times.read(&style)
}

// stepsOf places times on the set's clock.
func (s *Set) stepsOf(times *timeColumn) ([]float64, error) {
	times.anyZone = !s.clock.showsTimeOfDay()
	steps, err := s.readTimes(times)
	for k, t := range steps {
		steps[k] = s.clock.step(t)
		whole := math.Round(steps[k])
		switch {
		case !(math.Abs(steps[k]) < 10*mostSteps):
			return nil, times.fault(k, fmt.Sprintf("is more than %d steps from the data", 10*mostSteps))
		case s.Table.source.Step != "" || s.clock.dial == months || s.clock.size == day && s.clock.byDate() && math.Mod(t, day) == 0:
			steps[k] = s.clock.nearest(t)
		case math.Abs(steps[k]-whole) < 0.01:
			steps[k] = whole + 0
		}
	}
	return steps, err
}

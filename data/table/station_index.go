package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// stationIndex numbers the stations of a long file as they appear. With no names, a position is a station.
type stationIndex struct {
	file      *file
	name      int
	positions positionColumns
	only      string   // the name of a single series
	byFile    []string // the station of each file, if files are stations

	stations []Station
	written  []writtenPosition
	byName   map[string]int32
	index    map[[2]string]int32 // by the text of a position
	last     int32
}

type writtenPosition struct {
	cells [2]string
	line  int
}

func (r *stationIndex) add(line int, cells []string) (int32, error) {
	name, at := r.only, [2]string{}
	if r.positions.x != absent {
		at = [2]string{cells[r.positions.x], cells[r.positions.y]}
	}
	switch {
	case r.name != absent:
		if name = cells[r.name]; name == "" {
			return 0, r.file.errorAt(line, "the row has a value and no station")
		}
	case r.byFile != nil:
		name = r.byFile[r.file.part]
	case r.positions.x != absent:
		return r.addUnnamed(line, cells, at)
	}
	site, err := r.number(name)
	if err != nil || at == r.written[site].cells {
		return site, err
	}
	x, y, err := r.file.position(line, cells, r.positions)
	st := &r.stations[site]
	switch {
	case err != nil || math.IsNaN(x):
	case math.IsNaN(st.X):
		st.X, st.Y, r.written[site] = x, y, writtenPosition{at, line}
	case st.X != x || st.Y != y:
		err = ask("stations", `"sites.csv", a table with one position for each; or name the column that tells them apart with station`,
			"%s give station %q different positions", r.file.atBoth(r.written[site].line, line), name)
	}
	return site, err
}

func (r *stationIndex) addUnnamed(line int, cells []string, at [2]string) (int32, error) {
	if site, ok := r.index[at]; ok {
		return site, nil
	}
	x, y, err := r.file.position(line, cells, r.positions)
	if err != nil {
		return 0, err
	}
	if math.IsNaN(x) {
		return 0, r.file.errorAt(line, "the row has a value and no position")
	}
	parts := []string{strconv.FormatFloat(x, 'f', -1, 64), strconv.FormatFloat(y, 'f', -1, 64)}
	if r.positions.geographic {
		slices.Reverse(parts)
	}
	site, err := r.number("(" + strings.Join(parts, " ") + ")")
	if err == nil {
		r.stations[site].X, r.stations[site].Y, r.index[at] = x, y, site
	}
	return site, err
}

func (r *stationIndex) number(name string) (int32, error) {
	n := int32(len(r.stations))
	for k := r.last; k < min(r.last+2, n); k++ {
		if r.stations[k].Name == name {
			r.last = k
			return k, nil
		}
	}
	site, ok := r.byName[name]
	if !ok {
		if n == maxStations {
			return 0, fmt.Errorf("%s is past the limit of %d stations", r.file.name, maxStations)
		}
		name = strings.Clone(name) // close together in memory, so that comparing is quick
		site, r.byName[name] = n, n
		r.stations, r.written = append(r.stations, Station{name, math.NaN(), math.NaN()}), append(r.written, writtenPosition{})
	}
	r.last = site
	return site, nil
}

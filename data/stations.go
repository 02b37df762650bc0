package data

import (
	"fmt"
	"math"
	"slices"
)

// stationTable is a separate file of stations and their positions.
type stationTable struct {
	*sheet
	positions positionColumns
	byColumn  [][]string // any column may hold the names that the observations use
	lines     []int
	places    []station
}

func readStationTable(open opener, source Source) (*stationTable, error) {
	s, err := openSheet(open, source.Stations, source, nil, source.named())
	if err != nil {
		return nil, withoutColumnsKey(err, []string{"station", "lat", "lon"})
	}
	t := &stationTable{sheet: s}
	if t.positions, err = s.positionColumns(source); err != nil {
		return nil, err
	}
	if t.positions.x == absent {
		return nil, ask("lat", `"COLUMN" and lon = "COLUMN", or x and y`, "%s has no columns that are plainly positions, among %s", s.name, quoted(s.header))
	}
	if s.mostRows() > mostStations {
		return nil, fmt.Errorf("%s is past the limit of %d stations", s.name, mostStations)
	}
	return t, s.readNumbers(func() error {
		t.byColumn, t.lines, t.places = make([][]string, s.named), nil, nil
		return s.rows(func(line int, cells []string) error {
			for c := range t.byColumn {
				t.byColumn[c] = append(t.byColumn[c], tidyName(cells[c]))
			}
			x, y, err := s.position(line, cells, t.positions)
			t.lines, t.places = append(t.lines, line), append(t.places, station{x: x, y: y})
			return err
		})
	})
}

// bestIndex indexes the column in which most of the names are found. A usual name
// for the column breaks a tie, so that stations 1, 2, 3 are not matched to row numbers.
func (t *stationTable) bestIndex(names []string) (best nameIndex) {
	most, usual := -1, t.usual("station")
	for c, cells := range t.byColumn {
		if c == t.positions.x || c == t.positions.y {
			continue
		}
		index, merit := indexNames(cells), 0
		for _, name := range names {
			if _, ok := index.find(name); ok && name != "" {
				merit += 3
			}
		}
		switch name := bareKey(t.header[c]); {
		case c == usual:
			merit += 2
		case slices.Contains(usualNames["station"], name):
			merit++
		case usual != absent && (name == "" || slices.Contains(usualNames["aside"], name)):
			continue
		}
		if merit > most {
			best, most = index, merit
		}
	}
	return best
}

// place gives the stations the table's positions and spellings, and returns the table's other stations.
func (t *stationTable) place(stations []station) (others []station, err error) {
	names := make([]string, len(stations))
	for k, st := range stations {
		names[k] = st.name
	}
	index := t.bestIndex(names)
	used := make([]bool, len(index.names))
	for k, name := range names {
		if row, ok := index.find(name); ok {
			stations[k], used[row] = station{index.names[row], t.places[row].x, t.places[row].y}, true
		}
	}
	for row, name := range index.names {
		last, here := index.exact[name], t.places[row]
		switch {
		case math.IsNaN(here.x):
		case used[last] && here != t.places[last]:
			return nil, fmt.Errorf("%s lines %d and %d give station %q different positions", t.name, t.lines[row], t.lines[last], name)
		case !used[last]:
			others = append(others, station{name, here.x, here.y})
		}
	}
	return others, nil
}

package table

import (
	"fmt"
	"math"
	"slices"
)

// stationTable is a separate file of stations and their positions.
type stationTable struct {
	*file
	positions positionColumns
	byColumn  [][]string // any column may hold the names that the observations use
	lines     []int
	places    []Station
	byName    NameIndex // of the column that holds the observations' names, once place has found it
}

func readStationTable(open opener, path string, source Source) (*stationTable, error) {
	if source.Stations == source.File {
		source.takenSheet = source.Sheet
	}
	f, err := openRelated(open, path, source, source.named(), []string{"station", "lat", "lon"})
	if err != nil {
		return nil, err
	}
	t := &stationTable{file: f}
	if t.positions, err = f.positionColumns(source); err != nil {
		return nil, err
	}
	if t.positions.x == absent {
		return nil, ask("lat", `"COLUMN" and lon = "COLUMN", or x and y`, "%s has no columns that are plainly positions, among %s", f.name, quoted(f.header))
	}
	if f.maxRows() > maxStations {
		return nil, fmt.Errorf("%s is past the limit of %d stations", f.name, maxStations)
	}
	return t, f.readNumbers(func() error {
		t.byColumn, t.lines, t.places = make([][]string, f.named), nil, nil
		return f.rows(func(line int, cells []string) error {
			for c := range t.byColumn {
				t.byColumn[c] = append(t.byColumn[c], tidyName(cells[c]))
			}
			x, y, err := f.position(line, cells, t.positions)
			t.lines, t.places = append(t.lines, line), append(t.places, Station{X: x, Y: y})
			return err
		})
	})
}

// bestIndex indexes the column in which most of the names are found. A usual name
// for the column breaks a tie, so that stations 1, 2, 3 are not matched to row numbers.
func (t *stationTable) bestIndex(names []string) (best NameIndex) {
	most, usual := -1, t.usual("station")
	for c, cells := range t.byColumn {
		if c == t.positions.x || c == t.positions.y {
			continue
		}
		index, score := IndexNames(cells), 0
		for _, name := range names {
			if _, ok := index.Find(name); ok && name != "" {
				score += 3
			}
		}
		switch name := bareKey(t.header[c]); {
		case c == usual:
			score += 2
		case slices.Contains(usualNames["station"], name):
			score++
		case usual != absent && (name == "" || t.isAncillary(c)):
			continue
		}
		if score > most {
			best, most = index, score
		}
	}
	return best
}

// place gives the stations the table's positions and spellings, and returns the table's other stations.
func (t *stationTable) place(stations []Station) (others []Station, err error) {
	names := make([]string, len(stations))
	for k, st := range stations {
		names[k] = st.Name
	}
	index := t.bestIndex(names)
	t.byName = index
	used := make([]bool, len(index.names))
	for k, name := range names {
		if row, ok := index.Find(name); ok {
			stations[k], used[row] = Station{index.names[row], t.places[row].X, t.places[row].Y}, true
		}
	}
	for row, name := range index.names {
		last, here := index.exact[name], t.places[row]
		switch {
		case math.IsNaN(here.X):
		case used[last] && here != t.places[last]:
			return nil, fmt.Errorf("%s give station %q different positions", t.atBoth(t.lines[row], t.lines[last]), name)
		case !used[last]:
			others = append(others, Station{name, here.X, here.Y})
		}
	}
	return others, nil
}

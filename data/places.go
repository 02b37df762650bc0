package data

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data/table"
)

// Places is a file of points at which to predict.
type Places struct {
	Header []string
	Rows   [][]string
	Points Points // a time may lie outside the data, or between two steps

	Positions [][]float64 // the inputs or the positions, as Set.Positions gives those of the data
	Warnings  []string
}

// ReadPoints reads points at which to predict. A plain regression needs its inputs.
// Station data need a time, and either a known station or a position.
func (s *Set) ReadPoints(path string) (*Places, error) {
	file, err := s.Table.ReadPoints(path, s.clock, len(s.stations) == 1)
	if err != nil {
		return nil, err
	}
	places := &Places{Header: file.Header, Rows: file.Rows, Points: Points{Axes: s.projected(file.Inputs)}, Positions: file.Inputs}
	if !s.All.Timed {
		return places, s.addCovariates(&places.Points, file)
	}
	n, finder := len(file.Rows), s.newSiteFinder()
	east, north, sites := make([]float64, n), make([]float64, n), make([]int32, n)
	places.Positions = [][]float64{make([]float64, n), make([]float64, n)}
	for i, st := range file.Stations {
		if st.Name == "" && math.IsNaN(st.X) && len(s.stations) == 1 {
			st.Name = s.stations[0].Name
		}
		if sites[i], err = finder.find(&st); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Where(i), err)
		}
		east[i], north[i] = s.projection.apply(st.X, st.Y)
		places.Positions[0][i], places.Positions[1][i] = s.projection.unwrap(st.X), st.Y
		file.Stations[i] = st
	}
	places.Points = Points{Axes: [][]float64{east, north, file.Steps}, Site: sites, Timed: true}
	if i := s.farthestOut(places.Points); i >= 0 {
		places.Warnings = []string{file.Where(i) + ": the point lies far from every station, so little is known there. Are its coordinates swapped?"}
	}
	return places, s.addCovariates(&places.Points, file)
}

// addCovariates gives the points theirs. A known station needs none that the station table gives, or that never changes there.
func (s *Set) addCovariates(points *Points, file *table.PointFile) error {
	for k, covariate := range s.Table.Covariates {
		constant := s.constantAtStations(k)
		for i, value := range file.Covariates[k] {
			if math.IsNaN(value) && points.Timed {
				if listed, ok := covariate.ByStation[file.Stations[i].Name]; ok {
					value = listed
				} else if site := points.Site[i]; site != NewSite {
					value = constant[site]
				}
			}
			if math.IsNaN(value) {
				return fmt.Errorf("%s: the point lacks the covariate %q; give it a column of that name, with a value in every row", file.Where(i), covariate.Name)
			}
			file.Covariates[k][i] = value
		}
	}
	points.Covariates = numeric(s.Table.Covariates, file.Covariates)
	return nil
}

// constantAtStations returns the table's covariate k at each site, or NaN where it changes.
func (s *Set) constantAtStations(k int) []float64 {
	values := make([]float64, s.All.SiteCount())
	for i, site := range s.All.Site {
		values[site] = s.covariates[k][i]
	}
	for i, site := range s.All.Site {
		if values[site] != s.covariates[k][i] {
			values[site] = math.NaN()
		}
	}
	return values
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
	known      []table.Station // the set's stations, and then the others whose position is known
	sites      int
	byName     table.NameIndex
	byPosition map[[2]float64]int32
}

func (s *Set) newSiteFinder() siteFinder {
	f := siteFinder{known: slices.Clone(s.stations), sites: len(s.stations), byPosition: map[[2]float64]int32{}}
	own := make(map[string]bool, len(s.Names))
	for _, name := range s.Names {
		own[name] = true
	}
	for _, st := range slices.Concat(s.Table.Stations, s.Table.Unobserved) {
		if !own[st.Name] && !math.IsNaN(st.X) {
			f.known = append(f.known, st)
		}
	}
	f.byName = table.IndexStations(f.known)
	for site, st := range slices.Backward(s.stations) {
		f.byPosition[[2]float64{st.X, st.Y}] = int32(site)
	}
	return f
}

// find returns a point's site or NewSite, and fills in the position of a known station.
func (f siteFinder) find(st *table.Station) (int32, error) {
	k, named := f.byName.Find(st.Name)
	switch {
	case named:
		const rounding = 0.006 // of a position that is copied to two decimals
		known := f.known[k]
		if math.Abs(st.X-known.X) > rounding || math.Abs(st.Y-known.Y) > rounding {
			return 0, fmt.Errorf("station %q is at another position in the data; give a new site a new name", st.Name)
		}
		*st = known
		if k < f.sites {
			return int32(k), nil
		}
	case math.IsNaN(st.X) && st.Name == "":
		return 0, errors.New("the point has neither a station nor a whole position")
	case math.IsNaN(st.X):
		return 0, fmt.Errorf("the point has no position, and the data have no station %q%s", st.Name, f.byName.Suggest(st.Name))
	case st.Name == "":
		if site, ok := f.byPosition[[2]float64{st.X, st.Y}]; ok {
			return site, nil
		}
	}
	return NewSite, nil
}

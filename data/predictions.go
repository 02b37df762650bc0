package data

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/covlab/covlab/data/table"
)

// PredictionRow is one row of a file of predictions that were made elsewhere.
type PredictionRow struct {
	Index    int     // of the observation in All
	Mean, SD float64 // NaN when blank
	Line     int
}

// ReadPredictions reads a file of predictions, and matches each to an observation. No observation may come twice.
func (s *Set) ReadPredictions(path string) ([]PredictionRow, error) {
	rows, err := s.Table.ReadPredictions(path, s.clock)
	if err != nil {
		return nil, err
	}
	name, find := filepath.Base(path), s.observationFinder()
	predictions, firstLine := make([]PredictionRow, len(rows)), make([]int32, s.All.Len())
	for k, row := range rows {
		i, ok := find(row)
		if !ok {
			return nil, fmt.Errorf("%s line %d: the data have no observation with this %s", name, row.Line, table.Listed(s.LabelNames()))
		}
		if firstLine[i] != 0 {
			return nil, fmt.Errorf("%s lines %d and %d predict the same observation", name, firstLine[i], row.Line)
		}
		predictions[k], firstLine[i] = PredictionRow{i, row.Mean, row.SD, row.Line}, int32(row.Line)
	}
	return predictions, nil
}

// observationFinder returns a function that finds the observation of All to which a prediction refers.
func (s *Set) observationFinder() func(table.Prediction) (int, bool) {
	if !s.All.Timed {
		byRow := make(map[int]int, len(s.Table.RowNumbers))
		for i, row := range s.Table.RowNumbers {
			byRow[int(row)] = i
		}
		return func(p table.Prediction) (int, bool) {
			i, ok := byRow[p.Row]
			return i, ok
		}
	}
	byName := table.IndexNames(s.Names)
	return func(p table.Prediction) (int, bool) {
		site, ok := byName.Find(p.Station)
		if !ok || p.Step != math.Trunc(p.Step) {
			return 0, false
		}
		low, high := s.All.Span(int(p.Step), int(p.Step)+1)
		k, ok := slices.BinarySearch(s.All.Site[low:high], int32(site))
		return low + k, ok
	}
}

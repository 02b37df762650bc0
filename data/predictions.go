package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Prediction is one row of a file of predictions that were made elsewhere.
type Prediction struct {
	Index    int     // of the observation in All
	Mean, SD float64 // NaN when blank
	Line     int
}

// ReadPredictions reads the columns of LabelNames, mean, and sd if there is one. No observation may come twice.
// The file is UTF-8, like the exported targets that it answers, whatever the data's own encoding.
func (s *Set) ReadPredictions(path string) ([]Prediction, error) {
	wanted := append(s.LabelNames(), "mean", "sd")
	sh, err := s.openSheet(path, "", wanted)
	if doubt, ok := errors.AsType[*SettingError](err); ok && doubt.Key == "encoding" {
		return nil, fmt.Errorf("%s; save it as UTF-8, as covlab export writes it", doubt.Problem)
	} else if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(sh.header, func(name string) bool { return bareKey(name) == "sd" }) {
		wanted = wanted[:len(wanted)-1]
	}
	columns := make([]int, len(wanted))
	for k, name := range wanted {
		if columns[k], err = sh.column(name); err != nil {
			return nil, err
		}
	}
	labels, numbers := columns[:len(s.LabelNames())], columns[len(s.LabelNames()):]
	var predictions []Prediction
	var names []string
	var timeOf []int32
	times := &timeColumn{sheet: sh, columns: labels[1:]}
	err = sh.readNumbers(func() error {
		predictions, names, timeOf = nil, nil, nil
		return sh.rows(func(line int, cells []string) error {
			pair := [2]float64{1: math.NaN()}
			if err := sh.numberRow(pair[:], line, cells, numbers); err != nil {
				return err
			}
			if pair[1] < 0 {
				return sh.fault(line, "the sd is negative")
			}
			predictions, names = append(predictions, Prediction{Mean: pair[0], SD: pair[1], Line: line}), append(names, cells[labels[0]])
			if s.All.Timed {
				timeOf = append(timeOf, times.add(line, cells))
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	find := s.rowFinder(names)
	if s.All.Timed {
		steps, err := s.stepsOf(times)
		if err != nil {
			return nil, err
		}
		index := indexNames(s.Names)
		find = func(k int) (int, bool) { return s.observation(index, names[k], steps[timeOf[k]]) }
	}
	firstLine := make([]int32, s.All.Len())
	for k := range predictions {
		p := &predictions[k]
		var ok bool
		if p.Index, ok = find(k); !ok {
			return nil, sh.fault(p.Line, "the data have no observation with this %s", Listed(s.LabelNames()))
		}
		if firstLine[p.Index] != 0 {
			return nil, fmt.Errorf("%s lines %d and %d predict the same observation", sh.name, firstLine[p.Index], p.Line)
		}
		firstLine[p.Index] = int32(p.Line)
	}
	return predictions, nil
}

// rowFinder finds the observation for each row number of a plain regression.
func (s *Set) rowFinder(numbers []string) func(k int) (int, bool) {
	index := make(map[int]int, len(s.Table.row))
	for i, row := range s.Table.row {
		index[int(row)] = i
	}
	return func(k int) (int, bool) {
		row, _ := strconv.Atoi(wholeNumber(numbers[k]))
		i, ok := index[row]
		return i, ok
	}
}

func (s *Set) observation(index nameIndex, name string, step float64) (int, bool) {
	site, ok := index.find(name)
	if !ok || step != math.Trunc(step) {
		return 0, false
	}
	low, high := s.All.Span(int(step), int(step)+1)
	k, ok := slices.BinarySearch(s.All.Site[low:high], int32(site))
	return low + k, ok
}

package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Prediction is one row of a file of predictions that were made elsewhere.
type Prediction struct {
	Station  string  // of station data
	Step     float64 // of station data
	Row      int     // of a plain regression; 0 if the cell is no row number
	Mean, SD float64 // NaN when blank
	Line     int
}

// ReadPredictions reads the columns of LabelNames, mean, and sd if there is one, with times as steps of the clock.
// The file is UTF-8, like the exported targets that it answers, whatever the data's own encoding.
func (t *Table) ReadPredictions(path string, c Clock) ([]Prediction, error) {
	wanted := append(t.LabelNames(), "mean", "sd")
	f, err := t.openReferring(path, "", wanted)
	if doubt, ok := errors.AsType[*SettingError](err); ok && doubt.Key == "encoding" {
		return nil, fmt.Errorf("%s; save it as UTF-8, as covlab export writes it", doubt.Problem)
	} else if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(f.header, func(name string) bool { return bareKey(name) == "sd" }) {
		wanted = wanted[:len(wanted)-1]
	}
	columns := make([]int, len(wanted))
	for k, name := range wanted {
		if columns[k], err = f.column(name); err != nil {
			return nil, err
		}
	}
	labels, numbers := columns[:len(t.LabelNames())], columns[len(t.LabelNames()):]
	var predictions []Prediction
	var timeOf []int32
	times := &timeColumn{file: f, columns: labels[1:]}
	err = f.readNumbers(func() error {
		predictions, timeOf = nil, nil
		return f.rows(func(line int, cells []string) error {
			pair := [2]float64{1: math.NaN()}
			if err := f.numberRow(pair[:], line, cells, numbers); err != nil {
				return err
			}
			if pair[1] < 0 {
				return f.errorAt(line, "the sd is negative")
			}
			p := Prediction{Mean: pair[0], SD: pair[1], Line: line}
			if t.Timed() {
				p.Station, timeOf = cells[labels[0]], append(timeOf, times.add(line, cells))
			} else {
				p.Row, _ = strconv.Atoi(wholeNumber(cells[labels[0]]))
			}
			predictions = append(predictions, p)
			return nil
		})
	})
	if err != nil || !t.Timed() {
		return predictions, err
	}
	steps, err := t.stepsOf(times, c)
	if err != nil {
		return nil, err
	}
	for i, k := range timeOf {
		predictions[i].Step = steps[k]
	}
	return predictions, nil
}

// Package data holds observations in memory, splits and prepares them, and draws subsamples. Package table reads the files.
package data

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/covlab/covlab/data/table"
)

// Set is a table after splitting and preparation: what models are fitted to and scored on.
type Set struct {
	All, Train, Test *Observations // prepared values; Test is Train when nothing is held out
	Names            []string      // of the stations; nil in plain regression
	Digest           string        // covers all that a fit or a score can see
	// OriginalDigest covers the values as they were read, and their split: what a score in the data's own units is of.
	OriginalDigest func() string

	Warnings []string // sentences that a user must see

	Table       *Table
	Preparation Preparation
	SplitKind   SplitKind
	Dropped     []string // what preparation left out, a phrase each

	original   table.Records // in the order of All
	covariates [][]float64   // likewise: the values of the table's
	stations   []table.Station
	clock      table.Clock
	projection projection
}

// Axis names one coordinate of a point.
type Axis struct {
	Name string // east, north, time, or the name of an input
	Unit string // km, degrees, days, 6 hours; empty when unknown
}

// Time writes the time of a step as the reader takes it.
func (s *Set) Time(step int) string {
	return s.Table.TimeText(s.clock, step)
}

// TimeNumber returns the time of a step in days from 1970, or as the plain number that it is.
func (s *Set) TimeNumber(step int) (time float64, dated bool) {
	if time = s.clock.Time(float64(step)); s.clock.Scale == table.Numbers {
		return time, false
	}
	return time / table.Day, true
}

// StepLength writes the time step: 1 day, 6 hours, or a plain number.
func (s *Set) StepLength() string { return s.clock.StepText() }

// LabelNames names the columns that identify an observation: station and time, or row.
func (s *Set) LabelNames() []string {
	return s.Table.LabelNames()
}

// Label identifies observation i of All, in the columns of LabelNames.
func (s *Set) Label(i int) []string {
	if s.All.Timed {
		return []string{s.Names[s.All.Site[i]], s.Time(int(s.All.Step[i]))}
	}
	return []string{strconv.Itoa(int(s.Table.RowNumbers[i]))}
}

// Season returns the season of all stations pooled, or nil if none was subtracted.
func (s *Set) Season() *Season { return s.All.Pipeline.season }

// Original returns observation i of All in the data's own units.
func (s *Set) Original(i int) float64 { return s.original.Values[i] }

// Originals returns the values of a part of All in the data's own units.
func (s *Set) Originals(part *Observations) []float64 {
	return Pick(nil, s.original.Values, s.All.IndexOf(part))
}

// CovariateText returns the table's covariate k at observation i of All: a number, or a category.
func (s *Set) CovariateText(k, i int) string {
	if categories := s.Table.Covariates[k].Categories; categories != nil {
		return categories[int(s.covariates[k][i])]
	}
	return strconv.FormatFloat(s.covariates[k][i], 'g', -1, 64)
}

// Positions returns the names and the values of the inputs or the positions, as the files give them.
func (s *Set) Positions() (names []string, axes [][]float64) {
	if !s.All.Timed {
		return s.Table.Inputs, s.Table.InputValues
	}
	names, axes = []string{"x", "y"}, make([][]float64, 2)
	if s.Table.Geographic {
		names = []string{"longitude", "latitude"}
	}
	for _, st := range s.stations {
		axes[0], axes[1] = append(axes[0], s.projection.unwrap(st.X)), append(axes[1], st.Y)
	}
	return names, axes
}

// Bounds returns the names and ranges of the positions or inputs, as the files give them.
func (s *Set) Bounds() (names []string, ranges [][2]float64) {
	names, axes := s.Positions()
	for _, axis := range axes {
		ranges = append(ranges, [2]float64{slices.Min(axis), slices.Max(axis)})
	}
	return names, ranges
}

// SharedPosition names two stations that stand at one position, which only a positive nugget
// can tell apart. It returns "" when there are none.
func (s *Set) SharedPosition() string {
	seen := map[[2]float64]string{}
	for site, name := range s.Names {
		position := [2]float64{s.All.Sites[0][site], s.All.Sites[1][site]}
		if other, ok := seen[position]; ok {
			return fmt.Sprintf("stations %q and %q stand at one position", other, name)
		}
		seen[position] = name
	}
	return ""
}

func (s *Set) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// Package describe turns a prepared data set into the record that reports and `covlab data` show.
package describe

import (
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/result"
)

// The most that a description holds, however large the data.
const (
	mostStations    = 2000
	mostCurvePoints = 400
)

// Of describes a set. Of more than 2,000 stations it describes that many, evenly spread through their names.
func Of(set *data.Set) result.Data {
	d := result.Data{
		Digest: set.Digest, Unsplit: set.Train == set.Test, Source: set.Table.Name, Credit: set.Table.Credit, Value: set.Table.Value,
		Timed: set.All.Timed, Facts: facts(set), Notes: slices.Clone(set.Warnings),
	}
	d.RandomSplit, d.TableDigest = set.SplitKind == data.RandomSplit, tableDigest(set.Table)
	d.Transformed, d.Standardised = transformed(d.Value, set.Preparation), set.Preparation.Scaling == "zscore"
	for _, axis := range set.All.Axes {
		d.Axes = append(d.Axes, result.Axis(axis))
	}
	if !d.Timed {
		return d
	}
	if unit := set.Table.PlaneUnit; unit != "" {
		d.Axes[0].Unit, d.Axes[1].Unit = unit, unit
	}
	if shared := set.SharedPosition(); shared != "" {
		d.Notes = append(d.Notes, fmt.Sprintf("Models need a positive nugget, because %s.", shared))
	}
	sites := spread(len(set.Names), mostStations)
	observed := make([]int, len(set.Names))
	for _, site := range set.All.Site {
		observed[site]++
	}
	for _, site := range sites {
		d.Stations = append(d.Stations, result.Station{
			Name: set.Names[site], East: set.All.Sites[0][site], North: set.All.Sites[1][site], Observed: observed[site],
		})
	}
	if len(sites) < len(set.Names) {
		d.Notes = append(d.Notes, fmt.Sprintf("The map and the correlations show %d of the %d stations.", len(sites), len(set.Names)))
	}
	first, dated := set.TimeNumber(0)
	end, _ := set.TimeNumber(set.All.To)
	d.Clock = result.Clock{First: first, Step: (end - first) / float64(set.All.To), Dated: dated}
	d.Coverage = coverage(set)
	if season := set.Season(); season != nil {
		d.Season, d.Seasonal = cycle(season.Slot, season.Fitted), cycle(season.Slot, season.Mean)
	}
	correlate(&d, set, sites)
	return d
}

// transformed names a value after the preparation's factor, offset and transform.
func transformed(value string, p data.Preparation) string {
	if p.Multiply != 1 {
		value = number(p.Multiply, 4) + " × " + value
	}
	if p.Offset != 0 {
		value += " + " + number(p.Offset, 4)
	}
	if p.Transform == "sqrt" || p.Transform == "log" {
		value = p.Transform + "(" + value + ")"
	}
	return value
}

// spread returns at most so many of the numbers below n, evenly spaced.
func spread(n, most int) []int {
	chosen := make([]int, min(n, most))
	for k := range chosen {
		chosen[k] = k * n / len(chosen)
	}
	return chosen
}

func coverage(set *data.Set) result.Series {
	all := set.All
	series := result.Series{Label: fmt.Sprintf("%s from %s", set.All.Axes[2].Unit, set.Time(0))}
	if set.All.Axes[2].Unit[0] <= '9' {
		series.Label = "steps of " + series.Label
	}
	edges := append(spread(all.To, mostCurvePoints), all.To)
	for k, to := range edges[1:] {
		from := edges[k]
		low, high := all.Span(from, to)
		series.X = append(series.X, float64(from+to-1)/2)
		series.Y = append(series.Y, float64(high-low)/float64((to-from)*len(set.Names)))
	}
	return series
}

func cycle(label string, values []float64) result.Series {
	series := result.Series{Label: label}
	for _, slot := range spread(len(values), mostCurvePoints) {
		if !math.IsNaN(values[slot]) {
			series.X, series.Y = append(series.X, float64(slot+1)), append(series.Y, values[slot])
		}
	}
	return series
}

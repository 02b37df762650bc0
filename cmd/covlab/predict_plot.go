package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/experiments"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// The points along a band, and the most samples that it shows.
const bandPoints, drawnSamples = 400, 5

// drawing predicts where a figure needs it.
type drawing func(context.Context, *experiments.Answer) (*result.Plot, error)

func chooseDrawing(q *experiments.Query) (drawing, error) {
	at := q.Places.Points
	switch {
	case !at.Timed && len(at.Axes) == 1:
		return drawInput, nil
	case !at.Timed && len(at.Axes) == 2:
		return drawMaps, nil
	case !at.Timed:
		return nil, fmt.Errorf("a plot shows one input or two, and the data have %d", len(at.Axes))
	case constant(at.Axes[2]):
		return drawMaps, nil
	case constant(at.Axes[0]) && constant(at.Axes[1]):
		return drawSeries, nil
	}
	return nil, errors.New("the points must share one time, for maps, or one place, for a band over time")
}

func constant(x []float64) bool { return slices.Min(x) == slices.Max(x) }

// drawInput draws the band along the one input, over the data and the points. Few data join the grid, so that
// the band is seen at its narrowest. Covariates are known only at the points, so with any the band keeps to those.
func drawInput(ctx context.Context, a *experiments.Answer) (*result.Plot, error) {
	all, points := a.Data.All, a.Places.Points
	band := &result.Band{Axis: result.Axis(all.Axes[0]), DataX: all.Points().Axes[0], DataY: a.Data.Originals(all)}
	at := inOrder(points, 0)
	if points.Covariates == nil {
		both := slices.Concat(band.DataX, points.Axes[0])
		low, high := slices.Min(both), slices.Max(both)
		margin := cmp.Or(0.04*(high-low), 1)
		x := floats.Span(make([]float64, bandPoints), low-margin, high+margin)
		if all.Len() <= bandPoints {
			x = append(x, band.DataX...)
		}
		at = inOrder(data.Points{Axes: [][]float64{x}}, 0)
	}
	band.X = at.Axes[0]
	return finishBand(ctx, a, band, at)
}

// drawSeries draws the band over the points' times, with what was observed at their place.
func drawSeries(ctx context.Context, a *experiments.Answer) (*result.Plot, error) {
	all, at := a.Data.All, inOrder(a.Places.Points, 2)
	steps := at.Times()
	first := int(math.Floor(steps[0]))
	band := &result.Band{Axis: result.Axis{Name: "time from " + a.Data.Time(first), Unit: all.Axes[2].Unit}, X: slices.Clone(steps)}
	floats.AddConst(-float64(first), band.X)
	for i, site := range all.Site {
		if step := float64(all.Step[i]); site == at.SiteOf(0) && step >= steps[0] && step <= steps[len(steps)-1] {
			band.DataX, band.DataY = append(band.DataX, step-float64(first)), append(band.DataY, a.Data.Original(i))
		}
	}
	return finishBand(ctx, a, band, at)
}

// inOrder returns the first of the points at each coordinate along an axis, in ascending order.
func inOrder(points data.Points, axis int) (sorted data.Points) {
	x, order := slices.Clone(points.Axes[axis]), make([]int, points.Len())
	floats.ArgsortStable(x, order)
	points.Gather(&sorted, slices.CompactFunc(order, func(i, j int) bool { return points.Axes[axis][i] == points.Axes[axis][j] }))
	return sorted
}

func finishBand(ctx context.Context, a *experiments.Answer, band *result.Band, at data.Points) (*result.Plot, error) {
	estimates, err := a.Predict(ctx, at)
	if err != nil {
		return nil, err
	}
	for _, e := range estimates {
		band.Mean = append(band.Mean, e.Mean)
		if !math.IsNaN(e.SD) {
			band.Low, band.High = append(band.Low, e.Low), append(band.High, e.High)
		}
	}
	band.Latent = a.Of == gp.Latent
	band.Samples, err = a.Sample(ctx, at, min(a.Samples, drawnSamples))
	return &result.Plot{Value: a.Data.Table.Value, Band: band}, err
}

// drawMaps draws the mean and the sd at the points, in the coordinates that their file gives.
func drawMaps(_ context.Context, a *experiments.Answer) (*result.Plot, error) {
	names, sites := a.Data.Positions()
	maps := &result.Maps{
		Axes: [2]result.Axis{{Name: names[0]}, {Name: names[1]}},
		X:    a.Places.Positions[0], Y: a.Places.Positions[1], SiteX: sites[0], SiteY: sites[1],
	}
	if steps := a.Places.Points.Times(); steps != nil {
		maps.Time = a.Data.Time(int(math.Round(steps[0])))
	}
	for _, e := range a.Estimates {
		maps.Mean = append(maps.Mean, e.Mean)
		if !math.IsNaN(e.SD) {
			maps.SD = append(maps.SD, e.SD)
		}
	}
	return &result.Plot{Value: a.Data.Table.Value, Maps: maps}, nil
}

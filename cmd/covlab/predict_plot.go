package main

import (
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

// The points along a band, and along a side of a map; and the most samples that a band shows.
const bandPoints, mapSide, drawnSamples = 400, 80, 5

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
	case constant(at.Axes[2]) && !q.Run.Variant.Kernel.Traits().NewSites:
		return nil, fmt.Errorf("there can be no map: %w", gp.ErrNewSite)
	case constant(at.Axes[2]):
		return drawMaps, nil
	case constant(at.Axes[0]) && constant(at.Axes[1]):
		return drawSeries, nil
	}
	return nil, errors.New("the points must share one time, for maps, or one place, for a band over time")
}

func constant(x []float64) bool { return slices.Min(x) == slices.Max(x) }

// across returns n even steps over the data and the points along an axis, and a little beyond.
func across(a *experiments.Answer, axis, n int) []float64 {
	both := slices.Concat(a.Data.All.Sites[axis], a.Places.Points.Axes[axis])
	low, high := slices.Min(both), slices.Max(both)
	margin := 0.04 * (high - low)
	if margin == 0 {
		margin = 1
	}
	return floats.Span(make([]float64, n), low-margin, high+margin)
}

// drawInput draws the band along the one input. Few data join the grid, so that the band is seen at its narrowest.
func drawInput(ctx context.Context, a *experiments.Answer) (*result.Plot, error) {
	all, x := a.Data.All, across(a, 0, bandPoints)
	band := &result.Band{Axis: result.Axis(a.Data.All.Axes[0])}
	for i, site := range all.Site {
		band.DataX, band.DataY = append(band.DataX, all.Sites[0][site]), append(band.DataY, a.Data.Original(i))
	}
	if all.Len() <= bandPoints {
		x = append(x, band.DataX...)
		slices.Sort(x)
	}
	band.X = slices.Compact(x)
	return finishBand(ctx, a, band, data.Points{Axes: [][]float64{band.X}})
}

// drawSeries draws the band over the points' times, with what was observed at their place.
func drawSeries(ctx context.Context, a *experiments.Answer) (*result.Plot, error) {
	all, points := a.Data.All, a.Places.Points
	steps := slices.Compact(slices.Sorted(slices.Values(points.Axes[2])))
	first := int(math.Floor(steps[0]))
	at := onePlace(points, steps)
	band := &result.Band{Axis: result.Axis{Name: "time from " + a.Data.Time(first), Unit: a.Data.All.Axes[2].Unit}, X: slices.Clone(steps)}
	floats.AddConst(-float64(first), band.X)
	for i, site := range all.Site {
		if step := float64(all.Step[i]); site == at.Site[0] && step >= steps[0] && step <= steps[len(steps)-1] {
			band.DataX, band.DataY = append(band.DataX, step-float64(first)), append(band.DataY, a.Data.Original(i))
		}
	}
	return finishBand(ctx, a, band, at)
}

// onePlace returns the place of the first of the points, at each of the steps.
func onePlace(points data.Points, steps []float64) data.Points {
	n, site := len(steps), []int32{data.NewSite}
	if points.Site != nil {
		site = points.Site[:1]
	}
	return data.Points{
		Axes: [][]float64{slices.Repeat(points.Axes[0][:1], n), slices.Repeat(points.Axes[1][:1], n), steps},
		Site: slices.Repeat(site, n), Timed: true,
	}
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

// drawMaps draws the mean and the sd over two inputs, or over the stations' region at the points' time.
func drawMaps(ctx context.Context, a *experiments.Answer) (*result.Plot, error) {
	all := a.Data.All
	maps := &result.Maps{
		Axes: [2]result.Axis{result.Axis(a.Data.All.Axes[0]), result.Axis(a.Data.All.Axes[1])},
		X:    across(a, 0, mapSide), Y: across(a, 1, mapSide), SiteX: all.Sites[0], SiteY: all.Sites[1],
	}
	grid := data.Points{Axes: [][]float64{slices.Repeat(maps.X, mapSide), nil}, Timed: all.Timed}
	for _, y := range maps.Y {
		grid.Axes[1] = append(grid.Axes[1], slices.Repeat([]float64{y}, mapSide)...)
	}
	if all.Timed {
		step := a.Places.Points.Axes[2][:1]
		grid.Axes = append(grid.Axes, slices.Repeat(step, mapSide*mapSide))
		maps.Time = a.Data.Time(int(math.Round(step[0])))
	}
	estimates, err := a.Predict(ctx, grid)
	for _, e := range estimates {
		maps.Mean = append(maps.Mean, e.Mean)
		if !math.IsNaN(e.SD) {
			maps.SD = append(maps.SD, e.SD)
		}
	}
	return &result.Plot{Value: a.Data.Table.Value, Maps: maps}, err
}

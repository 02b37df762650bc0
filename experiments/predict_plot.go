package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/models/gp"
	"github.com/covlab/covlab/result"
)

// The points along a band, and along a side of a map; and the most samples that a band shows.
const bandPoints, mapSide, drawnSamples = 400, 80, 5

// drawing predicts where a figure needs it.
type drawing func(context.Context, *oracle) (*result.Plot, error)

func (q *Query) chooseDrawing() (drawing, error) {
	at := q.places.Points
	switch {
	case !at.Timed && len(at.Axes) == 1:
		return drawInput, nil
	case !at.Timed && len(at.Axes) == 2:
		return drawMaps, nil
	case !at.Timed:
		return nil, fmt.Errorf("a plot shows one input or two, and the data have %d", len(at.Axes))
	case constant(at.Axes[2]) && !q.run.Variant.Kernel.Traits().NewSites:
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
func (o *oracle) across(axis, n int) []float64 {
	both := slices.Concat(o.set.All.Sites[axis], o.places.Points.Axes[axis])
	low, high := slices.Min(both), slices.Max(both)
	margin := 0.04 * (high - low)
	if margin == 0 {
		margin = 1
	}
	return floats.Span(make([]float64, n), low-margin, high+margin)
}

// drawInput draws the band along the one input. Few data join the grid, so that the band is seen at its narrowest.
func drawInput(ctx context.Context, o *oracle) (*result.Plot, error) {
	all, x := o.set.All, o.across(0, bandPoints)
	band := &result.Band{Axis: result.Axis(o.set.Axes[0])}
	for i, site := range all.Site {
		band.DataX, band.DataY = append(band.DataX, all.Sites[0][site]), append(band.DataY, o.set.Original(i))
	}
	if all.Len() <= bandPoints {
		x = append(x, band.DataX...)
		slices.Sort(x)
	}
	band.X = slices.Compact(x)
	return o.finishBand(ctx, band, data.Points{Axes: [][]float64{band.X}})
}

// drawSeries draws the band over the points' times, with what was observed at their place.
func drawSeries(ctx context.Context, o *oracle) (*result.Plot, error) {
	all, points := o.set.All, o.places.Points
	steps := slices.Compact(slices.Sorted(slices.Values(points.Axes[2])))
	first := int(math.Floor(steps[0]))
	at := onePlace(points, steps)
	band := &result.Band{Axis: result.Axis{Name: "time from " + o.set.Time(first), Unit: o.set.Axes[2].Unit}, X: slices.Clone(steps)}
	floats.AddConst(-float64(first), band.X)
	for i, site := range all.Site {
		if step := float64(all.Step[i]); site == at.Site[0] && step >= steps[0] && step <= steps[len(steps)-1] {
			band.DataX, band.DataY = append(band.DataX, step-float64(first)), append(band.DataY, o.set.Original(i))
		}
	}
	return o.finishBand(ctx, band, at)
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

func (o *oracle) finishBand(ctx context.Context, band *result.Band, at data.Points) (*result.Plot, error) {
	estimates, err := o.estimate(ctx, at)
	if err != nil {
		return nil, err
	}
	for _, e := range estimates {
		if band.Mean = append(band.Mean, e.Mean); !math.IsNaN(e.SD) {
			band.Low, band.High = append(band.Low, e.Low), append(band.High, e.High)
		}
	}
	band.Latent = o.question.Of == gp.Latent
	band.Samples, err = o.sample(ctx, at, min(o.question.Samples, drawnSamples))
	return &result.Plot{Value: o.set.Table.Value, Band: band}, err
}

// drawMaps draws the mean and the sd over two inputs, or over the stations' region at the points' time.
func drawMaps(ctx context.Context, o *oracle) (*result.Plot, error) {
	all := o.set.All
	maps := &result.Maps{
		Axes: [2]result.Axis{result.Axis(o.set.Axes[0]), result.Axis(o.set.Axes[1])},
		X:    o.across(0, mapSide), Y: o.across(1, mapSide), SiteX: all.Sites[0], SiteY: all.Sites[1],
	}
	grid := data.Points{Axes: [][]float64{slices.Repeat(maps.X, mapSide), nil}, Timed: all.Timed}
	for _, y := range maps.Y {
		grid.Axes[1] = append(grid.Axes[1], slices.Repeat([]float64{y}, mapSide)...)
	}
	if all.Timed {
		step := o.places.Points.Axes[2][:1]
		grid.Axes = append(grid.Axes, slices.Repeat(step, mapSide*mapSide))
		maps.Time = o.set.Time(int(math.Round(step[0])))
	}
	estimates, err := o.estimate(ctx, grid)
	for _, e := range estimates {
		if maps.Mean = append(maps.Mean, e.Mean); !math.IsNaN(e.SD) {
			maps.SD = append(maps.SD, e.SD)
		}
	}
	return &result.Plot{Value: o.set.Table.Value, Maps: maps}, err
}

package eval

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/result"
)

// viewpoint looks at a kernel from the middle of the sites.
type viewpoint struct {
	model   *models.Model
	centre  []float64
	extent  []float64
	spacing float64 // of the stations
}

func newViewpoint(m *models.Model, scales models.Scales) viewpoint {
	return viewpoint{m, scales.Centre, scales.Extent, scales.Spacing[0]}
}

// points returns n points at the centre.
func (v viewpoint) points(n int, timed bool) data.Points {
	p := data.Points{Timed: timed}
	for a, x := range v.centre {
		if timed && a == len(v.centre)-1 {
			x = math.Floor(x)
		}
		p.Axes = append(p.Axes, slices.Repeat([]float64{x}, n))
	}
	return p
}

// along returns the kernel at lags along one axis.
func (v viewpoint) along(axis int, lags []float64, timed bool) []float64 {
	to := v.points(len(lags), timed)
	vec.AddTo(to.Axes[axis], to.Axes[axis], lags)
	return crossOf(v.model, v.points(1, timed), to).RawRowView(0)
}

// over returns the symmetrised kernel on a grid of spatial lags, row by row from the south.
func (v viewpoint) over(east, north []float64, timeLag int) []float64 {
	from, to := v.points(1, true), v.points(len(east)*len(north), true)
	for i := range to.Len() {
		to.Axes[0][i] += east[i%len(east)]
		to.Axes[1][i] += north[i/len(east)]
		to.Axes[2][i] += float64(timeLag)
	}
	values := crossOf(v.model, from, to).RawRowView(0)
	if !v.model.Traits.Definite {
		vec.AddTo(values, values, crossOf(v.model, to, from).RawMatrix().Data)
		vec.ScaleTo(values, 0.5, values)
	}
	return values
}

// around returns 2 half + 1 evenly spaced numbers within reach of the middle.
func around(middle, reach float64, half int) []float64 {
	x := make([]float64, 2*half+1)
	for i := range x {
		x[i] = middle + reach*float64(i-half)/float64(half)
	}
	return x
}

// Picture samples a kernel for figures. It is nil where the kernel has no values away from its sites.
func Picture(m *models.Model, c models.Context) *result.KernelProfile {
	if !m.Traits.NewSites {
		return nil
	}
	v, timed := newViewpoint(m, c.Scales), c.Train.Timed
	atZero, usable := v.along(0, []float64{0}, timed)[0], true
	relative := func(values []float64) []float64 {
		vec.ScaleTo(values, 1/atZero, values)
		usable = usable && vec.Finite(vec.Sum(values))
		return values
	}
	picture := new(result.KernelProfile)
	for a, extent := range v.extent {
		lags := around(0, extent, 100)
		if timed && a == len(v.extent)-1 {
			lags = around(0, basinLag, basinLag)
		} else if timed {
			lags = around(0, 2.5*extent, 100)
		}
		picture.Profiles = append(picture.Profiles, result.Profile{Lags: lags, Values: relative(v.along(a, lags, timed))})
	}
	for timeLag := 0; timed && timeLag < 2; timeLag++ {
		lags := around(0, v.driftReach(), 32)
		picture.Maps = append(picture.Maps, result.LagMap{TimeLag: timeLag, Lags: lags, Values: relative(v.over(lags, lags, timeLag))})
	}
	if !usable {
		return nil
	}
	return picture
}

package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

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

func newViewpoint(m *models.Model, train *data.Observations) viewpoint {
	scales := models.ScalesOf(train)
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
	return v.model.Matrix(v.points(1, timed), to).RawRowView(0)
}

// over returns the symmetrised kernel on a grid of spatial lags, row by row from the south.
func (v viewpoint) over(east, north []float64, timeLag int) []float64 {
	from, to := v.points(1, true), v.points(len(east)*len(north), true)
	for row, y := range north {
		easts, norths := to.Axes[0][row*len(east):][:len(east)], to.Axes[1][row*len(east):][:len(east)]
		vec.AddTo(easts, easts, east)
		vec.AddConstTo(norths, y, norths)
	}
	vec.AddConstTo(to.Axes[2], float64(timeLag), to.Axes[2])
	values := mat.NewDense(1, to.Len(), nil)
	v.model.SymmetricCross(values, from, to)
	return values.RawRowView(0)
}

// around returns 2 half + 1 evenly spaced numbers within radius of the middle.
func around(middle, radius float64, half int) []float64 {
	x := make([]float64, 2*half+1)
	for i := range x {
		x[i] = middle + radius*float64(i-half)/float64(half)
	}
	return x
}

// Profile samples a kernel for figures. It is nil where the kernel has no values away from its sites.
func Profile(m *models.Model, train *data.Observations) *result.KernelProfile {
	if !m.Traits.NewSites {
		return nil
	}
	v, timed := newViewpoint(m, train), train.Timed
	atZero, usable := v.along(0, []float64{0}, timed)[0], true
	relative := func(values []float64) []float64 {
		vec.ScaleTo(values, 1/atZero, values)
		usable = usable && vec.Finite(vec.Sum(values))
		return values
	}
	profile := new(result.KernelProfile)
	for a, extent := range v.extent {
		lags := around(0, extent, 100)
		if timed && a == len(v.extent)-1 {
			lags = around(0, basinLag, basinLag)
		} else if timed {
			lags = around(0, extent, 60)
		}
		profile.Profiles = append(profile.Profiles, result.Profile{Lags: lags, Values: relative(v.along(a, lags, timed))})
	}
	for timeLag := 0; timed && timeLag < 2; timeLag++ {
		lags := around(0, v.extent[0], 24)
		profile.Maps = append(profile.Maps, result.LagMap{TimeLag: timeLag, Lags: lags, Values: relative(v.over(lags, lags, timeLag))})
	}
	if !usable {
		return nil
	}
	return profile
}

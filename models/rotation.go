package models

import (
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

const radiansPerDegree = math.Pi / 180

// rotation is the Transform from east and north to the axes along and across a bearing:
//
//	along = east sin(angle) + north cos(angle),  across = north sin(angle) - east cos(angle).
//
// So an angle of 90 degrees leaves the axes as they are. Positions are measured from the data's centre.
type rotation struct {
	angle  []Parameter
	centre []float64
}

// rotate returns the rotation, and the training data as it shows them at its starting angle.
func rotate(c Context, setting Value) (Transform, Context, error) {
	if n := len(c.Train.Sites); n != spaceAxes || c.timeOnly {
		return nil, c, fmt.Errorf(`angle needs two space axes or two inputs, not %d; axes = ["a", "b"] chooses two`, n)
	}
	angle, err := setting.Resolve("angle", Parameter{Name: "angle", Unit: "degrees from north", Start: 90, Size: 1 / radiansPerDegree})
	if err != nil {
		return nil, c, err
	}
	t := rotation{angle, c.Scales.Centre}
	sites, _ := t.Apply([]float64{angle[0].Start}, data.Points{Axes: c.Train.Sites}, new(Scratch))

	inner, train := c, *c.Train
	train.Sites = sites.Axes
	inner.Train, inner.Axes, inner.angleFitted = &train, slices.Clone(c.Axes), c.angleFitted || !angle[0].Held
	inner.Axes[eastAxis].Name, inner.Axes[northAxis].Name = "along", "across"
	train.Axes = inner.Axes
	shared := func(x []float64) []float64 {
		larger := max(x[eastAxis], x[northAxis])
		return slices.Concat([]float64{larger, larger}, x[spaceAxes:])
	}
	centre := slices.Concat(make([]float64, spaceAxes), c.Scales.Centre[spaceAxes:])
	inner.Scales = Scales{c.Scales.Variance, centre, shared(c.Scales.Extent), shared(c.Scales.Spacing)}
	return t, inner, nil
}

func (t rotation) Parameters() []Parameter { return t.angle }

func (t rotation) Apply(theta []float64, points data.Points, s *Scratch) (data.Points, TransformPullback) {
	radians := float64(theta[0] * radiansPerDegree)
	sin, cos, n := vec.Sin(radians), vec.Cos(radians), points.Len()
	east, north, along, across := s.Floats(n), s.Floats(n), s.Floats(n), s.Floats(n)
	vec.AddConstTo(east, -t.centre[eastAxis], points.Axes[eastAxis])
	vec.AddConstTo(north, -t.centre[northAxis], points.Axes[northAxis])
	vec.ScaleTo(along, sin, east)
	vec.Axpy(along, cos, north)
	vec.ScaleTo(across, sin, north)
	vec.Axpy(across, -cos, east)
	points.Axes = slices.Concat([][]float64{along, across}, points.Axes[spaceAxes:])
	return points, func(grad []float64, byPoints, byMapped [][]float64) {
		// In radians, d along/d angle = -across and d across/d angle = along.
		byAlong, byAcross := byMapped[0], byMapped[1]
		grad[0] += float64(radiansPerDegree * (vec.Dot(byAcross, along) - vec.Dot(byAlong, across)))
		addToAxis(byPoints, eastAxis, sin, byAlong)
		addToAxis(byPoints, eastAxis, -cos, byAcross)
		addToAxis(byPoints, northAxis, cos, byAlong)
		addToAxis(byPoints, northAxis, sin, byAcross)
		for a := spaceAxes; a < len(byMapped); a++ {
			addToAxis(byPoints, a, 1, byMapped[a])
		}
	}
}

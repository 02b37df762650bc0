package models

import (
	"slices"

	"github.com/covlab/covlab/data"
)

// axisChoice is the Transform that keeps some axes.
type axisChoice struct {
	indexes []int
	timed   bool // space and time are both kept
	sited   bool // the points still belong to the data's sites
}

// chooseAxes returns the choice of the named axes, and the training data as it shows them.
// Space alone or time alone looks like a plain regression.
func chooseAxes(c Context, names []string) (Transform, Context, error) {
	indexes, err := axisIndexes(c, names)
	if err != nil {
		return nil, c, err
	}
	time := len(c.Train.Sites)
	space := slices.DeleteFunc(slices.Clone(indexes), func(a int) bool { return a == time })
	t := axisChoice{indexes: indexes, sited: len(space) > 0, timed: len(space) > 0 && len(space) < len(indexes)}

	inner, train := c, *c.Train
	inner.Train, inner.Axes = &train, pick(c.Axes, indexes)
	inner.Scales = Scales{c.Scales.Variance, pick(c.Scales.Centre, indexes), pick(c.Scales.Extent, indexes), pick(c.Scales.Spacing, indexes)}
	train.Sites, train.Axes, train.Timed = pick(train.Sites, space), inner.Axes, t.timed
	if !t.sited {
		inner.timeOnly, inner.Degrees = true, false
		train.Sites, train.Site = stepsAsSites(c.Train)
	}
	if !t.timed {
		train.From, train.To, train.Step = 0, 1, make([]int32, train.Len())
	}
	if !c.Train.Timed {
		// The same rows lie closer together in fewer inputs.
		rows := len(c.Train.ObservedSites())
		for a := range inner.Scales.Spacing {
			inner.Scales.Spacing[a] *= sitesAcross(rows, len(c.Axes)) / sitesAcross(rows, len(indexes))
		}
	}
	return t, inner, nil
}

// stepsAsSites returns the observed time steps as the sites of one axis, and each observation's site.
func stepsAsSites(o *data.Observations) (sites [][]float64, site []int32) {
	var steps []float64
	for i, step := range o.Step {
		if i == 0 || step != o.Step[i-1] {
			steps = append(steps, float64(step))
		}
		site = append(site, int32(len(steps)-1))
	}
	return [][]float64{steps}, site
}

func pick[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

func (axisChoice) Parameters() []Parameter { return nil }

func (t axisChoice) Apply(_ []float64, points data.Points, _ *Scratch) (data.Points, TransformPullback) {
	chosen := data.Points{Axes: pick(points.Axes, t.indexes), Timed: t.timed}
	if t.sited {
		chosen.Site = points.Site
	}
	return chosen, func(_ []float64, byPoints, byMapped [][]float64) {
		for i, a := range t.indexes {
			addToAxis(byPoints, a, 1, byMapped[i])
		}
	}
}

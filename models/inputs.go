package models

import (
	"errors"
	"fmt"
	"slices"

	"github.com/covlab/covlab/internal/settings"
)

// Inputs are the settings that every kernel takes. They choose and rotate the axes that it sees.
type Inputs struct {
	Axes  []string `toml:"axes" help:"the axes or inputs that the kernel sees; all by default"`
	Angle *Value   `toml:"angle" help:"the bearing of the first axis, in degrees clockwise from north; the second lies across it"`
}

// Traits are the kernel's, and stationarity if it does not see the time.
func (s Spec) Traits() Traits {
	t := s.Builder.Traits()
	t.Stationary = t.Stationary || len(s.Inputs.Axes) > 0 && !slices.Contains(s.Inputs.Axes, "time")
	return t
}

// Build makes the kernel, on the axes that its Inputs choose and then rotate.
func (s Spec) Build(c Context) (Kernel, error) {
	var t Transform
	var inner Context
	var err error
	rest := s
	switch {
	case len(s.Inputs.Axes) > 0:
		rest.Inputs.Axes = nil
		t, inner, err = chooseAxes(c, s.Inputs.Axes)
	case s.Inputs.Angle != nil:
		rest.Inputs.Angle = nil
		t, inner, err = rotate(c, *s.Inputs.Angle)
	default:
		return s.Builder.Build(c)
	}
	if err != nil {
		return nil, err
	}
	if !s.Traits().NewSites {
		return nil, errors.New("a kernel that has values only at the stations takes neither axes nor angle")
	}
	k, err := rest.Build(inner)
	if err != nil {
		return nil, err
	}
	return Transformed(k, t, c, inner.Scales), nil
}

// axisIndexes finds named axes among those of a context.
func axisIndexes(c Context, names []string) ([]int, error) {
	var known []string
	for _, axis := range c.Axes {
		known = append(known, axis.Name)
	}
	indexes := make([]int, len(names))
	for i, name := range names {
		indexes[i] = slices.Index(known, name)
		switch {
		case indexes[i] < 0:
			return nil, fmt.Errorf("axes names %q, which is no axis here%s", name, settings.Suggest(name, known))
		case slices.Contains(names[:i], name):
			return nil, fmt.Errorf("axes names %q twice", name)
		case c.Train.Timed && indexes[i] == len(known)-1 && i < len(names)-1:
			return nil, fmt.Errorf("axes must list %q last", name)
		}
	}
	return indexes, nil
}

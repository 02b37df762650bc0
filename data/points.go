package data

import (
	"errors"
	"slices"
)

// NewSite marks a point that is not at one of the data's sites.
const NewSite = -1

// Points is a list of places, stored by axis. Station data have the axes
// east, north and time step; plain regression has one axis an input.
type Points struct {
	Axes  [][]float64 // Axes[a][i] is coordinate a of point i
	Site  []int32     // each point's index in the data's sites, or NewSite; nil when all are new
	Timed bool        // the last axis is time

	Covariates []Covariate
}

// Len returns the number of points.
func (p Points) Len() int {
	if len(p.Axes) == 0 {
		return 0
	}
	return len(p.Axes[0])
}

// Slice returns a view of points [from, to).
func (p Points) Slice(from, to int) Points {
	view := Points{Axes: make([][]float64, len(p.Axes)), Timed: p.Timed}
	for a, axis := range p.Axes {
		view.Axes[a] = axis[from:to]
	}
	if p.Site != nil {
		view.Site = p.Site[from:to]
	}
	view.Covariates = mapCovariates(p.Covariates, func(values []float64) []float64 { return values[from:to] })
	return view
}

// Check refuses points whose fields differ in length, or whose coordinates are not finite.
func (p Points) Check() error {
	for _, axis := range append(slices.Clip(p.Axes), covariateValues(p.Covariates)...) {
		if len(axis) != p.Len() || p.Site != nil && len(p.Site) != p.Len() || slices.ContainsFunc(axis, notFinite) {
			return errors.New("each point needs a finite coordinate on every axis, and a finite value of every covariate")
		}
	}
	return nil
}

package data

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/covlab/covlab/data/internal/field"
	"github.com/covlab/covlab/data/table"
)

// Pipeline is a fitted preparation: a transform of the values, and then a list of steps.
type Pipeline struct {
	Transform Transform

	steps  []step
	notes  []string
	season *Season // of all stations pooled
	levels bool    // the stations' levels are taken out, with what the covariates explain
}

// HasLevels reports whether each of several stations has lost its own level, and with it whatever the covariates explain.
// If not, a model needs a mean of its own.
func (p *Pipeline) HasLevels() bool { return p.levels }

// step is one stage of preparation. At each point it subtracts a number and divides by another,
// so a normal prediction stays normal. All its methods work in place.
type step interface {
	apply(o *Observations) error
	invert(at Points, n Normals) error
	invertDraws(at Points, draws [][]float64, seed int64) error
}

// stepFitters fit the steps in order, each to the training values as the earlier ones leave them.
// One that the settings do not ask for returns nil.
var stepFitters = []func(train *Observations, p Preparation, f *fitting) (step, error){fitSlopes, fitSeason, fitScaling}

// origin is what a table says of its observations, beside their numbers.
type origin struct {
	clock    table.Clock
	names    []string // of the stations
	version1 bool     // they are prepared as for a model file of version 1
}

func (o origin) name(site int) string {
	if o.names == nil {
		return strconv.Itoa(site)
	}
	return o.names[site]
}

// fitting is what a step may know and say while it is fitted.
type fitting struct {
	origin
	*Pipeline
	sites          []field.Site // where the stations' levels are taken out; otherwise nil
	siteCovariates []int        // the covariates that describe a site, and so inform its level
	ownSeasons     *cycle       // the curves that each station's season is a sum of; nil for a pooled season, or none
}

func (f *fitting) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// valueError is a fault in one observation.
type valueError struct {
	index   int
	problem string
}

func (e *valueError) Error() string { return fmt.Sprintf("observation %d: %s", e.index+1, e.problem) }

// prepare fits a pipeline to the training part of observations in their own units, and returns them all prepared.
func (p Preparation) prepare(raw, train *Observations, o origin) (*Observations, error) {
	all := raw.WithValues(slices.Clone(raw.Value))
	all.Pipeline = &Pipeline{Transform: p.transform()}
	if err := all.Pipeline.Transform.apply(all); err != nil {
		return nil, err
	}
	if err := checkVariation(raw, train, o); err != nil {
		return nil, err
	}
	f := &fitting{origin: o, Pipeline: all.Pipeline}
	f.findSites(all, train, p)
	for _, fit := range stepFitters {
		next, err := fit(all.Matching(train), p, f)
		if err != nil {
			return nil, err
		}
		if next == nil {
			continue
		}
		if err := next.apply(all); err != nil {
			return nil, err
		}
		all.Pipeline.steps = append(all.Pipeline.steps, next)
	}
	return all, nil
}

// checkVariation refuses training values that never change: they have no correlation with anything.
func checkVariation(raw, part *Observations, o origin) error {
	train := raw.Matching(part)
	if !train.Timed {
		if train.Len() > 1 && slices.Min(train.Value) == slices.Max(train.Value) {
			return &valueError{raw.IndexOf(train)[0], fmt.Sprintf("every training value is %v; check data.value", train.Value[0])}
		}
		return nil
	}
	first, count, varies := make([]int, train.SiteCount()), make([]int, train.SiteCount()), make([]bool, train.SiteCount())
	for i, site := range train.Site {
		if count[site] == 0 {
			first[site] = i
		}
		count[site]++
		varies[site] = varies[site] || train.Value[i] != train.Value[first[site]]
	}
	for site, i := range first {
		if count[site] >= fewestForScale && !varies[site] {
			return &valueError{raw.IndexOf(train)[i], fmt.Sprintf(
				"the station is constant, at %v in all the training period; leave it out with data.exclude = [%q]", train.Value[i], o.name(site))}
		}
	}
	return nil
}

// Invert takes predictions at the points from the prepared scale to the transformed one, in place.
func (p *Pipeline) Invert(at Points, n Normals) (Normals, error) {
	for _, s := range slices.Backward(p.steps) {
		if err := s.invert(at, n); err != nil {
			return n, err
		}
	}
	n.Transform = p.Transform
	return n, nil
}

// InvertDraws takes joint samples at the points from the prepared scale to the data's own units, in place.
// What the preparation leaves uncertain at a point is drawn too, from the seed.
func (p *Pipeline) InvertDraws(at Points, draws [][]float64, seed int64) error {
	for _, s := range slices.Backward(p.steps) {
		if err := s.invertDraws(at, draws, seed); err != nil {
			return err
		}
	}
	for _, draw := range draws {
		for i, z := range draw {
			draw[i] = p.Transform.Inverse(z)
		}
	}
	return nil
}

// Standardise takes predictions of observations from the transformed scale to the prepared one.
func (p *Pipeline) Standardise(of *Observations, n Normals) (Normals, error) {
	prepared := Normals{Mean: slices.Clone(n.Mean), SD: slices.Clone(n.SD)}
	for i := range prepared.SD {
		prepared.SD[i] += n.Mean[i]
	}
	for _, s := range p.steps {
		for _, values := range [][]float64{prepared.Mean, prepared.SD} {
			if values == nil {
				continue
			}
			if err := s.apply(of.WithValues(values)); err != nil {
				return prepared, err
			}
		}
	}
	for i := range prepared.SD {
		prepared.SD[i] -= prepared.Mean[i]
	}
	return prepared, nil
}

// Unstandardise is the inverse of Standardise. Unlike Invert, it adds no uncertainty.
func (p *Pipeline) Unstandardise(of *Observations, n Normals) (Normals, error) {
	zeros, ones := make([]float64, of.Len()), slices.Repeat([]float64{1}, of.Len())
	unit, err := p.Standardise(of, Normals{Mean: zeros, SD: ones})
	transformed := Normals{Mean: slices.Clone(n.Mean), SD: slices.Clone(n.SD), Transform: p.Transform}
	for i, slope := range unit.SD {
		transformed.Mean[i] = (n.Mean[i] - unit.Mean[i]) / slope
		if n.SD != nil {
			transformed.SD[i] /= slope
		}
	}
	return transformed, err
}

package models

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/settings"
)

// Range is the set of values that a parameter may take.
type Range int

// Fitting works on an unbounded scale: value/Size, log(value), logit(value), or the phase that a period gives over Most.
const (
	Real Range = iota
	Positive
	Unit   // between 0 and 1
	Period // positive, and fitted between Least and Most
)

// Parameter describes one entry of a kernel's parameter vector, in the user's units.
type Parameter struct {
	Name  string // as it appears in results and claims; empty for a network's weights
	Unit  string // for reports; empty for a pure number, and for a variance
	Start float64
	Held  bool // not estimated
	Range Range
	Size  float64 // a typical magnitude of a Real parameter; 0 means 1
	Least float64 // what a Positive parameter stays above while it is fitted
	Most  float64 // what a Period stays below

	// The rest guide the search for the best start. A Positive parameter that sets none is tried far either side of Start.

	Given    bool             // the user chose Start, so no other is tried
	Variance bool             // multiplying all such parameters by a number multiplies the kernel by it
	Span     [2]float64       // the least and the most of a length's likely values. Adjacent lengths are tried together
	Peaks    func() []float64 // lists the likely values of a Period
}

// lengthUnit is the unit of a length along an axis.
func lengthUnit(axis data.Axis) string {
	switch {
	case axis.Unit == "":
		return "units of " + axis.Name
	case axis.Unit[0] <= '9': // a step such as 6 hours
		return "steps of " + axis.Unit
	}
	return axis.Unit
}

// Scalable reports whether some parameters are variances, and the user has given none of those.
func Scalable(parameters []Parameter) bool {
	return slices.ContainsFunc(parameters, func(p Parameter) bool { return p.Variance }) &&
		!slices.ContainsFunc(parameters, func(p Parameter) bool { return p.Variance && (p.Given || p.Held) })
}

// Value is a setting that stands for parameters. A number, or a list with one for each axis,
// is held fixed. "fit" is estimated from a start that suits the data, and is the zero value.
// { start = number or list } is estimated from there.
type Value struct {
	Numbers []float64
	Held    bool
}

// Fixed returns a Value that is held at the given numbers.
func Fixed(numbers ...float64) Value { return Value{Numbers: numbers, Held: true} }

// UnmarshalTOML reads any of a Value's forms.
func (v *Value) UnmarshalTOML(raw any) error {
	*v = Value{}
	switch form := raw.(type) {
	case string:
		if form == "fit" {
			return nil
		}
		return fmt.Errorf(`must be a number, a list, "fit" or { start = ... }, not %q`, form)
	case map[string]any:
		raw = form["start"]
		if raw == nil || len(form) != 1 {
			return errors.New("as a table, takes only the key start")
		}
	default:
		v.Held = true
	}
	if reflect.ValueOf(raw).Kind() != reflect.Slice {
		raw = []any{raw}
	}
	if err := settings.Assign(&v.Numbers, raw); err != nil {
		return err
	}
	if len(v.Numbers) == 0 {
		return errors.New("must not be an empty list")
	}
	return nil
}

// Setting returns the form that UnmarshalTOML reads.
func (v Value) Setting() any {
	var numbers any = v.Numbers
	switch len(v.Numbers) {
	case 0:
		return "fit"
	case 1:
		numbers = v.Numbers[0]
	}
	if v.Held {
		return numbers
	}
	return map[string]any{"start": numbers}
}

// Resolve applies the setting to the default parameters that it stands for.
// One number serves for all of them. key names the setting in errors.
func (v Value) Resolve(key string, defaults ...Parameter) ([]Parameter, error) {
	if len(v.Numbers) > 1 && len(v.Numbers) != len(defaults) {
		return nil, fmt.Errorf("%s has %d numbers, but takes %d", key, len(v.Numbers), len(defaults))
	}
	if len(v.Numbers) == 0 {
		return defaults, nil
	}
	resolved := make([]Parameter, len(defaults))
	for i, p := range defaults {
		p.Start, p.Held, p.Given = v.Numbers[i%len(v.Numbers)], v.Held, true
		p.admitStart()
		if err := p.check(); err != nil {
			return nil, fmt.Errorf("%s %w, not %v", key, err, p.Start)
		}
		resolved[i] = p
	}
	return resolved, nil
}

// admitStart widens the bounds, if the start lies outside them.
func (p *Parameter) admitStart() {
	if p.Range != Period || p.Start <= p.Least {
		p.Least = min(p.Least, float64(p.Start/2))
	}
	if p.Range == Period && p.Start >= p.Most {
		p.Most = 2 * p.Start
	}
}

// resolveVariance applies the setting variance to the one parameter of that name.
func resolveVariance(v Value, start float64) ([]Parameter, error) {
	return v.Resolve("variance", Parameter{Name: "variance", Range: Positive, Start: start, Variance: true})
}

func (p Parameter) check() error {
	switch {
	case (p.Range == Positive || p.Range == Period) && p.Start <= 0:
		return errors.New("must be above 0")
	case p.Range == Unit && (p.Start < 0 || p.Start > 1):
		return errors.New("must be from 0 to 1")
	case p.Range == Unit && !p.Held && (p.Start == 0 || p.Start == 1):
		return errors.New("must start strictly between 0 and 1")
	}
	return nil
}

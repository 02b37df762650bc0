package models

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/covlab/covlab/internal/settings"
)

// Definition makes a kernel available to experiment files under a name.
type Definition struct {
	Name    string
	Formula string         // one line of plain text
	New     func() Builder // the kernel's settings, at their defaults

	// Training overrides the defaults of a model's other settings, such as fit, steps and nugget.
	Training map[string]any

	// NoisyRows makes the nugget in Training a default for station data alone. In plain regression it is fitted.
	NoisyRows bool
}

var registry = map[string]Definition{}

// Register adds a kernel. Call it from an init function; a name used twice panics.
func Register(d Definition) {
	if _, taken := registry[d.Name]; taken {
		panic("models: kernel " + d.Name + " is registered twice")
	}
	registry[d.Name] = d
}

// Definitions returns the registered kernels in order of name.
func Definitions() []Definition {
	var all []Definition
	for _, name := range slices.Sorted(maps.Keys(registry)) {
		all = append(all, registry[name])
	}
	return all
}

// BuiltIn reports whether the kernel is one of covlab's own.
func (d Definition) BuiltIn() bool {
	return reflect.Indirect(reflect.ValueOf(d.New())).Type().PkgPath() == reflect.TypeFor[Definition]().PkgPath()
}

// Spec is a kernel chosen by name, with its settings.
type Spec struct {
	Definition Definition
	Builder
	Inputs Inputs
}

// Settings returns the structs that hold the kernel's settings. A key of the kernel's own comes last, and so hides one of Inputs.
func (s *Spec) Settings() []any { return []any{&s.Inputs, s.Builder} }

// NewSpec reads a table that holds the key kernel and that kernel's settings.
func NewSpec(table map[string]any) (Spec, error) {
	d, err := Lookup(table["kernel"])
	if err != nil {
		return Spec{}, err
	}
	own := maps.Clone(table)
	delete(own, "kernel")
	spec := Spec{Definition: d, Builder: d.New()}
	err = settings.Bind(own, spec.Settings()...)
	return spec, err
}

// Lookup finds the kernel that the value of a kernel key names.
func Lookup(name any) (Definition, error) {
	if name == nil {
		return Definition{}, errors.New("the key kernel is missing; `covlab kernels` lists the choices")
	}
	var text string
	if err := settings.Assign(&text, name); err != nil {
		return Definition{}, fmt.Errorf("kernel %w", err)
	}
	d, ok := registry[text]
	if !ok {
		return d, fmt.Errorf("unknown kernel %q%s", text, cmp.Or(otherNameHint(text), settings.Suggest(text, slices.Sorted(maps.Keys(registry)))))
	}
	return d, nil
}

// UnmarshalTOML lets a kernel's settings hold other kernels.
func (s *Spec) UnmarshalTOML(raw any) (err error) {
	var table map[string]any
	if err := settings.Assign(&table, raw); err != nil {
		return err
	}
	*s, err = NewSpec(table)
	return err
}

// Setting returns the table that NewSpec reads, with every default filled in.
func (s Spec) Setting() any {
	table := settings.Table(s.Settings()...)
	table["kernel"] = s.Definition.Name
	return table
}

// Used lists the kernel and any parts that it has.
func (s Spec) Used() []Definition {
	if combination, ok := s.Builder.(interface{ Definitions() []Definition }); ok {
		return append(combination.Definitions(), s.Definition)
	}
	return []Definition{s.Definition}
}

// BuiltIn reports whether the kernel, with any parts that it has, is covlab's own.
func (s Spec) BuiltIn() bool {
	return !slices.ContainsFunc(s.Used(), func(d Definition) bool { return !d.BuiltIn() })
}

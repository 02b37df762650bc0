// Package registry keeps named values, such as fitters and metrics, that files add from their init functions.
package registry

import (
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/settings"
)

// Registry holds the values of one kind.
type Registry[T any] struct {
	Kind string // names it in messages

	values  map[string]T
	outside map[string]bool
}

// Add is for a package's Register function to call. A name that is empty or used twice panics.
func (r *Registry[T]) Add(name string, value T) {
	if _, taken := r.values[name]; taken || name == "" {
		panic(fmt.Sprintf("a %s needs a name of its own, and %q is not one", r.Kind, name))
	}
	if r.values == nil {
		r.values, r.outside = map[string]T{}, map[string]bool{}
	}
	r.values[name], r.outside[name] = value, !calledFromModule()
}

// calledFromModule reports whether the caller of the Register function is part of covlab.
func calledFromModule() bool {
	module := strings.TrimSuffix(reflect.TypeFor[settings.Field]().PkgPath(), "internal/settings")
	var callers [1]uintptr
	runtime.Callers(4, callers[:]) // past Callers, this function, Add and Register
	frame, _ := runtime.CallersFrames(callers[:]).Next()
	return strings.HasPrefix(frame.Function, module)
}

// Lookup returns the value of a name, or an error that suggests another.
func (r *Registry[T]) Lookup(name string) (T, error) {
	value, ok := r.values[name]
	if !ok {
		return value, fmt.Errorf("unknown %s %q%s", r.Kind, name, settings.Suggest(name, r.Names()))
	}
	return value, nil
}

// Names lists the names in order.
func (r *Registry[T]) Names() []string { return slices.Sorted(maps.Keys(r.values)) }

// All lists the values in order of name.
func (r *Registry[T]) All() []T {
	var all []T
	for _, name := range r.Names() {
		all = append(all, r.values[name])
	}
	return all
}

// Outside reports whether any of the names was registered from another module, whose code can change while covlab's version does not.
func (r *Registry[T]) Outside(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return r.outside[name] })
}

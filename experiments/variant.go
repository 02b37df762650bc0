package experiments

import (
	"fmt"
	"slices"

	"github.com/covlab/covlab/internal/program"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/models"
	"github.com/covlab/covlab/models/gp"
)

// newVariant reads a model's settings.
func newVariant(name string, given table) (v *Variant, err error) {
	v = &Variant{Name: name}
	if v.Data, err = takeData(given); err != nil {
		return nil, err
	}
	if given["command"] != nil {
		if v.Program, err = program.NewSpec(given); err != nil {
			return nil, fmt.Errorf("with a command: %w", err)
		}
		return v, nil
	}
	if given["predictions"] != nil || given["cv_predictions"] != nil {
		if err := settings.Bind(given, &v.Outside); err != nil {
			return nil, fmt.Errorf("with predictions made elsewhere: %w", err)
		}
		if v.IsOutside() {
			return v, nil
		}
	}
	v.Spec, err = gp.NewSpec(given)
	return v, err
}

// table returns the settings that have an effect, in the form that newVariant reads.
func (v *Variant) table() (t table) {
	switch {
	case v.Program != nil:
		t = v.Program.Keys()
	case v.IsOutside():
		t = settings.Table(&v.Outside)
	default:
		t = v.Keys()
	}
	if len(v.Data) > 0 {
		t["data"] = v.Data
	}
	return t
}

// Defaults lists a kernel's settings, and optionally those of its training, as key, default and meaning.
func Defaults(d models.Definition, training bool) ([][]string, error) {
	spec, err := gp.NewSpec(table{"kernel": d.Name})
	if err != nil {
		return nil, err
	}
	fields := settings.Fields(spec.Kernel.Builder)
	if training {
		fields = slices.Concat(fields, settings.Fields(&spec.Common), settings.Fields(spec.Fitter))
	}
	var rows [][]string
	resolved := settings.Table(spec.Kernel.Builder, &spec.Common, spec.Fitter)
	for _, f := range fields {
		value := ""
		if resolved[f.Key] != nil {
			value = display(resolved[f.Key])
		}
		rows = append(rows, []string{f.Key, value, f.Tag.Get("help")})
	}
	return rows, nil
}

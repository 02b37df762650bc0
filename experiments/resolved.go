package experiments

import (
	"maps"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"
)

// Resolved returns the experiment as TOML with its overrides applied and its defaults
// written out. It decodes to the same runs; a study's claims and prose are left out.
func (e *Experiment) Resolved() (string, error) {
	root := table{"name": e.Name, "seeds": e.Seeds}
	e.top.writeTo(root)
	for _, section := range sections {
		var all agreement
		for _, setup := range e.Setups {
			all.add(setup.tables()[section])
		}
		root[section] = all.over(e.top.tables()[section])
	}
	if e.top.Datasets != nil {
		root["dataset"] = e.top.Datasets
	}
	var entries []table
	for _, entry := range e.top.Models {
		var all agreement
		for _, v := range e.Variants {
			if v.Name == modelName(entry) {
				all.add(v.table())
			}
		}
		resolved := all.over(entry)
		resolved["name"] = modelName(entry)
		entries = append(entries, resolved)
	}
	root["model"] = entries
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	err := encoder.Encode(root)
	return text.String(), err
}

// agreement holds the resolved settings on which some choices all agree.
type agreement struct{ agreed table }

func (a *agreement) add(choice table) {
	if a.agreed == nil {
		a.agreed = choice
	}
	maps.DeleteFunc(a.agreed, func(key string, value any) bool { return !reflect.DeepEqual(value, choice[key]) })
}

// over returns what was given, with the agreed settings.
func (a *agreement) over(given table) table {
	merged := maps.Clone(given)
	maps.Copy(merged, a.agreed)
	return merged
}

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
		var all []table
		for _, setup := range e.Setups {
			all = append(all, setup.tables()[section])
		}
		root[section] = common(e.top.tables()[section], all)
	}
	if e.top.Datasets != nil {
		root["dataset"] = e.top.Datasets
	}
	var entries []table
	for _, entry := range e.top.Models {
		var all []table
		for _, v := range e.Variants {
			if v.Name == modelName(entry) {
				all = append(all, v.table())
			}
		}
		resolved := common(entry, all)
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

// common returns what was given, and every resolved setting that all choices agree on.
func common(given table, choices []table) table {
	agreed := maps.Clone(choices[0])
	for _, choice := range choices[1:] {
		maps.DeleteFunc(agreed, func(key string, value any) bool { return !reflect.DeepEqual(value, choice[key]) })
	}
	merged := maps.Clone(given)
	maps.Copy(merged, agreed)
	return merged
}

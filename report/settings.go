package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/covlab/covlab/result"
)

// experiment is the resolved experiment of some results.
type experiment map[string]any

func experimentOf(r *result.Results) experiment {
	var e map[string]any
	_, _ = toml.Decode(r.Experiment, &e) // a record with no experiment has no values
	return e
}

// model returns the table of a model, or nil.
func (e experiment) model(name string) map[string]any {
	models := tablesOf(e["model"])
	if i := slices.IndexFunc(models, func(m map[string]any) bool { return cmp.Or(m["name"], m["kernel"]) == name }); i >= 0 {
		return models[i]
	}
	return nil
}

// tablesOf reads a list of tables, whether it was written inline or not.
func tablesOf(value any) []map[string]any {
	tables, _ := value.([]map[string]any)
	inline, _ := value.([]any)
	for _, item := range inline {
		if table, ok := item.(map[string]any); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

// held returns the value of a key that is not swept: a shared one such as sampling.window, or one of the model's.
func (e experiment) held(model, key string) (any, bool) {
	section, inner, _ := strings.Cut(key, ".")
	table, _ := e[section].(map[string]any)
	if !result.IsShared(key) {
		table, inner = e.model(model), key
	}
	names := strings.Split(inner, ".") // an option lies in a table within
	for _, name := range names[:len(names)-1] {
		table, _ = table[name].(map[string]any)
	}
	value, ok := table[names[len(names)-1]]
	return value, ok
}

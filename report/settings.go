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

// held returns the value of a key that is not swept: a shared one such as sampling.window, or one of the model's.
func (e experiment) held(model, key string) (any, bool) {
	section, inner, _ := strings.Cut(key, ".")
	table, _ := e[section].(map[string]any)
	if !result.IsShared(key) {
		models, _ := e["model"].([]map[string]any)
		i := slices.IndexFunc(models, func(m map[string]any) bool { return cmp.Or(m["name"], m["kernel"]) == model })
		if i < 0 {
			return nil, false
		}
		table, inner = models[i], key
	}
	names := strings.Split(inner, ".") // an option lies in a table within
	for _, name := range names[:len(names)-1] {
		table, _ = table[name].(map[string]any)
	}
	value, ok := table[names[len(names)-1]]
	return value, ok
}

package experiments

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/internal/program"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/result"
)

// maxRuns is the most runs that an experiment may have.
const maxRuns = 100000

var errTooManyRuns = fmt.Errorf("the sweeps, splits and seeds make more than the limit of %d runs", maxRuns)

// sweeps holds a grid, and cases whose settings go together. Each case is crossed with the grid.
type sweeps struct {
	Sweep table   `toml:"sweep"`
	Cases []table `toml:"case"`
}

// expand returns every choice of settings, and the keys among them in alphabetical order.
func (s sweeps) expand(limit int) (choices []table, keys []string, err error) {
	if s.Sweep != nil && len(s.Sweep) == 0 || s.Cases != nil && len(s.Cases) == 0 {
		return nil, nil, errors.New("the sweep is empty; give it a key with a list of values, or remove it")
	}
	grid := dotted(s.Sweep)
	for _, c := range s.Cases {
		choices = append(choices, dotted(c))
		keys = slices.AppendSeq(keys, maps.Keys(dotted(c)))
	}
	if choices == nil {
		choices = []table{{}}
	}
	for _, key := range slices.Sorted(maps.Keys(grid)) {
		values := reflect.ValueOf(grid[key])
		switch {
		case slices.Contains(keys, key):
			return nil, nil, fmt.Errorf("%s is in both a sweep and a case", key)
		case values.Kind() != reflect.Slice || values.Len() == 0:
			return nil, nil, fmt.Errorf("the sweep of %s must be a list of at least one value", key)
		case len(choices)*values.Len() > limit:
			return nil, nil, errTooManyRuns
		}
		var crossed []table
		for _, choice := range choices {
			for i := range values.Len() {
				next := maps.Clone(choice)
				next[key] = values.Index(i).Interface()
				crossed = append(crossed, next)
			}
		}
		choices, keys = crossed, append(keys, key)
	}
	slices.Sort(keys)
	return choices, slices.Compact(keys), nil
}

// dotted lets sampling.window or options.depth be written without quotes, which TOML reads as a table within a table.
func dotted(t table) table {
	flat := table{}
	for key, value := range t {
		inner, ok := value.(table)
		isOptions := strings.HasPrefix(key+".", program.OptionsKey+".")
		if !ok || !isOptions && !slices.Contains(sections, key) {
			flat[key] = value
			continue
		}
		for name, value := range inner {
			maps.Copy(flat, dotted(table{key + "." + name: value}))
		}
	}
	return flat
}

// sweptValues gives each key's value in one choice. A case that leaves a key out has its resolved value.
func sweptValues(keys []string, choice, resolved table) []result.Setting {
	var swept []result.Setting
	for _, key := range keys {
		if value, ok := resolved[key]; ok {
			swept = append(swept, result.Setting{Key: key, Value: display(value)})
		} else if value, ok := choice[key]; ok {
			swept = append(swept, result.Setting{Key: key, Value: display(value)})
		}
	}
	return swept
}

// distinct refuses a sweep in which two choices come to the same settings.
func distinct[T any](choices []T, identity func(T) any) error {
	seen := map[store.Key]int{}
	for i, choice := range choices {
		id := store.KeyOf(fmt.Sprint(identity(choice)))
		if first, ok := seen[id]; ok {
			return fmt.Errorf("choices %d and %d of the sweep have the same settings; is a value there twice?", first+1, i+1)
		}
		seen[id] = i
	}
	return nil
}

// display writes a value as TOML does, but without quotes.
func display(value any) string {
	var parts []string
	switch v := value.(type) {
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case []any:
		for _, entry := range v {
			parts = append(parts, display(entry))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case table:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+" = "+display(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(value)
}

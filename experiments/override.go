package experiments

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/tomlfile"
	"github.com/covlab/covlab/result"
)

// override applies one key=value. Setting a swept key takes it out of its sweep.
func (e *Experiment) override(assignment string) error {
	if !utf8.ValidString(assignment) {
		return errors.New("is not UTF-8, as the text of an experiment must be")
	}
	key, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return errors.New("must have the form key=value, such as eval.subsamples=500")
	}
	key = strings.TrimSpace(key)
	var value any = strings.TrimSpace(text) // text needs no quotes
	if parsed, err := tomlfile.Parse([]byte("value = " + text)); err == nil && len(parsed) == 1 {
		value = parsed["value"]
	}
	section, rest, _ := strings.Cut(key, ".")
	base := e.top.tables()[section]
	switch {
	case rest == "" && (section == "name" || section == "seeds"):
		return settings.Bind(table{key: value}, &e.top)
	case rest != "" && base != nil:
		base[rest] = value
		e.top.drop(key)
		for _, own := range e.top.Datasets {
			if section == "data" && rest != "name" {
				delete(own, rest)
			}
		}
	case rest == "" && section == "dataset":
		return e.chooseDatasets(value)
	case section == "dataset":
		return e.overrideDataset(rest, value)
	case rest != "" && section == "sweep":
		e.top.put(rest, value)
	case rest != "" && section == "model":
		return e.overrideModel(rest, value)
	default:
		return errors.New("the key must be name, seeds, data.KEY, sampling.KEY, eval.KEY, sweep.KEY, dataset, dataset.NAME.KEY or model.NAME.KEY")
	}
	return nil
}

// overrideModel applies NAME.key or NAME.sweep.key.
func (e *Experiment) overrideModel(path string, value any) error {
	name, key, found := result.CutModelKey(path)
	if !found {
		return errors.New("a model's key has the form model.NAME.key")
	}
	var names []string
	for _, entry := range e.top.Models {
		names = append(names, modelName(entry))
	}
	swept := false
	if !slices.Contains(names, name) {
		name, swept = strings.CutSuffix(name, ".sweep")
	}
	i := slices.Index(names, name)
	if i < 0 {
		return fmt.Errorf("no model is named %q%s", name, settings.Suggest(name, names))
	}
	head, entry, err := splitModel(e.top.Models[i])
	if err != nil {
		return err
	}
	entry["name"] = name
	if swept {
		head.put(key, value)
	} else {
		entry[key] = value
		head.drop(key)
	}
	head.writeTo(entry)
	e.top.Models[i] = entry
	return nil
}

// put sweeps a key over the values, in place of any earlier sweep of it.
func (s *sweeps) put(key string, values any) {
	s.drop(key)
	s.Sweep = dotted(s.Sweep)
	s.Sweep[key] = values
}

// drop stops sweeping a key. Cases that differed only in it become one.
func (s *sweeps) drop(key string) {
	if grid := dotted(s.Sweep); grid[key] != nil {
		delete(grid, key)
		s.Sweep = grid
		if len(grid) == 0 {
			s.Sweep = nil
		}
	}
	var kept []table
	for _, c := range s.Cases {
		c = dotted(c)
		delete(c, key)
		if !slices.ContainsFunc(kept, func(other table) bool { return display(other) == display(c) }) {
			kept = append(kept, c)
		}
	}
	s.Cases = kept
}

// writeTo puts the sweeps into a table, as a file has them.
func (s sweeps) writeTo(t table) {
	if s.Sweep != nil {
		t["sweep"] = s.Sweep
	}
	if s.Cases != nil {
		t["case"] = s.Cases
	}
}

package experiments

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/result"
)

// rivalKeys lists the sets of [data] keys of which only one can hold.
var rivalKeys = [][]string{{"file", "builtin"}, {"split", "test_file", "fold", "splits", "test_from"}}

// datasetNames checks the names of the [[dataset]] tables, and returns them.
func (t *topLevel) datasetNames() ([]string, error) {
	if t.Datasets != nil && len(t.Datasets) == 0 {
		return nil, errors.New("dataset is empty; give it a [[dataset]] table, or remove it")
	}
	var names []string
	for i, entry := range t.Datasets {
		name, _ := entry["name"].(string)
		switch {
		case strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl):
			return nil, fmt.Errorf("[[dataset]] number %d needs a name, as one line of text in quotes", i+1)
		case slices.ContainsFunc(names, result.Literal(name).Matches):
			return nil, fmt.Errorf("two data sets are named %q; give one another name", name)
		}
		names = append(names, name)
	}
	return names, nil
}

// datasetTable returns the [data] table of a data set: its own keys, and those of [data] that they do not rival.
func (t *topLevel) datasetTable(own table) table {
	merged := maps.Clone(t.Data)
	for _, rivals := range rivalKeys {
		if slices.ContainsFunc(rivals, func(key string) bool { return own[key] != nil }) {
			maps.DeleteFunc(merged, func(key string, _ any) bool { return slices.Contains(rivals, key) })
		}
	}
	maps.Copy(merged, own)
	delete(merged, "name")
	return merged
}

// Dataset returns the name of the setup's data set in a suite, or "".
func (s *Setup) Dataset() string {
	name, _ := result.Lookup(s.Swept, result.DatasetKey)
	return name
}

// inDataset names the setup's data set in an error.
func (s *Setup) inDataset(err error) error {
	if err == nil || s.Dataset() == "" {
		return err
	}
	return fmt.Errorf("data set %q: %w", s.Dataset(), err)
}

// overrideDataset applies NAME.key. A name may hold dots; a key may not.
func (e *Experiment) overrideDataset(path string, value any) error {
	name, key, found := strings.CutLast(path, ".")
	if !found {
		return errors.New("a data set's key has the form dataset.NAME.key")
	}
	i, err := e.findDataset(name)
	if err == nil {
		e.top.Datasets[i][key] = value
	}
	return err
}

func (e *Experiment) findDataset(name string) (int, error) {
	names, err := e.top.datasetNames()
	i := slices.Index(names, name)
	if err == nil && i < 0 {
		err = fmt.Errorf("no [[dataset]] is named %q%s", name, settings.Suggest(name, names))
	}
	return i, err
}

// chooseDatasets keeps one data set of a suite or a list of them, and the parts of the study that are about those.
func (e *Experiment) chooseDatasets(value any) error {
	chosen, isList := value.([]any)
	if !isList {
		chosen = []any{value}
	}
	kept := []table{}
	for _, name := range chosen {
		i, err := e.findDataset(display(name))
		if err != nil {
			return err
		}
		kept = append(kept, e.top.Datasets[i])
	}
	for _, entry := range e.top.Datasets {
		if !slices.ContainsFunc(kept, func(other table) bool { return other["name"] == entry["name"] }) {
			e.Study = e.Study.WithoutDataset(display(entry["name"]))
		}
	}
	e.top.Datasets = kept
	return nil
}

package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/tomlfile"
	"github.com/covlab/covlab/result"
)

// table is a decoded TOML table.
type table = map[string]any

// topLevel holds an experiment file's keys, other than a study's, before its sweeps are expanded.
type topLevel struct {
	Name     string  `toml:"name"`
	Seeds    []int64 `toml:"seeds" min:"0"`
	Data     table   `toml:"data"`
	Datasets []table `toml:"dataset"`
	Sampling table   `toml:"sampling"`
	Eval     table   `toml:"eval"`
	sweeps
	Models []table `toml:"model"`
}

// tables returns the sections as they were given.
func (t *topLevel) tables() map[string]table {
	return map[string]table{"data": t.Data, "sampling": t.Sampling, "eval": t.Eval}
}

// Decode checks every key of the file, and expands its sweeps. It reads no data.
func (f File) Decode() (*Experiment, error) {
	e := &Experiment{Dir: f.Dir, Command: f.command(), file: f}
	if err := e.decode(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return e, nil
}

func (e *Experiment) decode() error {
	if len(e.file.Text) > maxFileSize {
		return fmt.Errorf("is larger than the limit of %d bytes; is it an experiment file?", maxFileSize)
	}
	root, err := tomlfile.Parse(e.file.Text)
	if err != nil {
		return err
	}
	e.top = topLevel{Seeds: []int64{1}, Data: table{}, Sampling: table{}, Eval: table{}}
	if err := settings.Bind(root, &e.top, &e.Study); err != nil {
		return err
	}
	for _, override := range e.file.Overrides {
		if err := e.override(override); err != nil {
			return fmt.Errorf("--set %s: %w", override, err)
		}
	}
	e.Name, e.Seeds = cmp.Or(e.top.Name, e.file.Stem()), e.top.Seeds
	if len(e.Seeds) == 0 {
		return errors.New("seeds must not be empty")
	}
	if seed, found := repeated(e.Seeds); found {
		return fmt.Errorf("seeds has %d twice", seed)
	}
	if err := e.decodeSetups(); err != nil {
		return err
	}
	if err := e.decodeModels(); err != nil {
		return err
	}
	if e.Commands() != nil {
		e.Command += " --allow-commands"
	}
	for _, setup := range e.Setups {
		if baseline := setup.Eval.Baseline; baseline != "" && !slices.Contains(e.modelNames(), baseline) {
			return fmt.Errorf("[eval] baseline %q is not a model%s", baseline, settings.Suggest(baseline, e.modelNames()))
		}
	}
	return nil
}

// decodeSetups crosses the data sets of a suite, or the only one, with the top-level sweep.
func (e *Experiment) decodeSetups() (err error) {
	names, err := e.top.datasetNames()
	if err != nil {
		return err
	}
	choices, keys, err := e.top.expand(maxRuns / max(1, len(names)))
	if err != nil {
		return err
	}
	if names == nil {
		e.Setups, err = e.top.setupsOn(e.top.Data, choices, keys)
	}
	for i, name := range names {
		setups, err := e.top.setupsOn(e.top.datasetTable(e.top.Datasets[i]), choices, keys)
		if err != nil {
			return fmt.Errorf("data set %q: %w", name, err)
		}
		for _, setup := range setups {
			setup.Swept = slices.Insert(setup.Swept, 0, result.Setting{Key: result.DatasetKey, Value: name})
		}
		e.Setups = append(e.Setups, setups...)
	}
	return err
}

// setupsOn returns a setup for each choice of the swept keys, with one [data] table.
func (t *topLevel) setupsOn(dataTable table, choices []table, keys []string) (setups []*Setup, err error) {
	for _, choice := range choices {
		tables := t.tables()
		tables["data"] = dataTable
		for section, given := range tables {
			tables[section] = maps.Clone(given)
		}
		for _, key := range slices.Sorted(maps.Keys(choice)) {
			section, name, _ := strings.Cut(key, ".")
			if tables[section] == nil || key == "eval.metrics" || key == "eval.baseline" {
				return nil, fmt.Errorf("%q cannot be swept here: the top level takes data, sampling and eval settings such as "+
					"\"sampling.window\" (not metrics or baseline), and [model.sweep] takes a model's", key)
			}
			tables[section][name] = choice[key]
		}
		setup, err := newSetup(tables)
		if err != nil {
			return nil, err
		}
		setup.Swept = sweptValues(keys, choice, setup.resolved())
		setups = append(setups, setup)
	}
	return setups, distinct(setups, func(s *Setup) any { return s.resolved() })
}

func newSetup(tables map[string]table) (*Setup, error) {
	s := &Setup{
		Source: data.DefaultSource(), Preparation: data.DefaultPreparation(),
		Sampling: data.DefaultSampling(), Eval: eval.DefaultSettings(),
	}
	for _, section := range sections {
		if err := settings.Bind(tables[section], s.targets(section)...); err != nil {
			return nil, fmt.Errorf("[%s] %w", section, err)
		}
	}
	if _, err := s.Preparation.Kind(s.Source); err != nil {
		return nil, err
	}
	if tables["eval"]["metrics"] == nil && len(s.Source.Inputs) > 0 {
		s.Eval.Metrics = eval.RegressionMetrics()
	}
	if points := s.Sampling.Points; points[0] > points[1] {
		return nil, fmt.Errorf("[sampling] points must go from the least to the most, not from %d to %d", points[0], points[1])
	}
	if len(s.Eval.Metrics) == 0 {
		return nil, errors.New("[eval] metrics must not be empty")
	}
	if metric, found := repeated(s.Eval.Metrics); found {
		return nil, fmt.Errorf("[eval] metrics has %q twice", metric)
	}
	for _, metric := range s.Eval.Metrics {
		if _, err := eval.ProtocolOf(metric); err != nil {
			return nil, fmt.Errorf("[eval] %w", err)
		}
	}
	return s, nil
}

// resolved returns every setting, by dotted key.
func (s *Setup) resolved() table {
	resolved := table{}
	for section, entries := range s.tables() {
		for key, value := range entries {
			resolved[section+"."+key] = value
		}
	}
	return resolved
}

// sections are the tables that make up a setup.
var sections = []string{"data", "sampling", "eval"}

func (s *Setup) targets(section string) []any {
	return map[string][]any{"data": {&s.Source, &s.Preparation}, "sampling": {&s.Sampling}, "eval": {&s.Eval}}[section]
}

// tables returns the resolved settings in the form that newSetup reads.
func (s *Setup) tables() map[string]table {
	tables := map[string]table{}
	for _, section := range sections {
		tables[section] = settings.Table(s.targets(section)...)
	}
	return tables
}

func (e *Experiment) decodeModels() error {
	if len(e.top.Models) == 0 {
		return errors.New("there is no [[model]]; add one, such as\n  [[model]]\n  kernel = \"exponential\"")
	}
	runs := 0
	for i, entry := range e.top.Models {
		name := modelName(entry)
		if slices.Contains(e.modelNames(), name) {
			return fmt.Errorf("two models are named %q; give one another name", name)
		}
		variants, err := e.decodeModel(entry, (maxRuns-runs)/len(e.Setups))
		if err != nil && name == "" {
			return fmt.Errorf("[[model]] number %d: %w", i+1, err)
		} else if err != nil {
			return fmt.Errorf("model %q: %w", name, err)
		}
		for _, v := range variants {
			runs += len(e.Setups)
			if v.random() {
				runs += len(e.Setups) * (len(e.Seeds) - 1)
			}
		}
		if runs > maxRuns {
			return errTooManyRuns
		}
		e.Variants = append(e.Variants, variants...)
	}
	return nil
}

// modelName is the name key, or else the kernel's name, or the stem of a file of predictions.
func modelName(entry table) string {
	text := func(key string) string {
		value, _ := entry[key].(string)
		return value
	}
	if file := cmp.Or(text("predictions"), text("cv_predictions")); file != "" {
		return cmp.Or(text("name"), stem(file))
	}
	return cmp.Or(text("name"), text("kernel"))
}

func (e *Experiment) modelNames() []string {
	var names []string
	for _, v := range e.Variants {
		if len(names) == 0 || names[len(names)-1] != v.Name {
			names = append(names, v.Name)
		}
	}
	return names
}

// modelHead holds the keys of a [[model]] that are not settings of its runs.
type modelHead struct {
	Name string `toml:"name"`
	sweeps
}

// splitModel parts a [[model]] into its head and the rest.
func splitModel(entry table) (head modelHead, rest table, err error) {
	own := table{}
	rest = maps.Clone(entry)
	for _, f := range settings.Fields(&head) {
		if value, ok := rest[f.Key]; ok {
			own[f.Key] = value
			delete(rest, f.Key)
		}
	}
	return head, rest, settings.Bind(own, &head)
}

func (e *Experiment) decodeModel(entry table, room int) ([]*Variant, error) {
	head, base, err := splitModel(entry)
	if err != nil {
		return nil, err
	}
	choices, keys, err := head.expand(room)
	if err != nil {
		return nil, err
	}
	name := modelName(entry)
	if strings.ContainsFunc(name, unicode.IsControl) {
		return nil, errors.New("name must be one line of text")
	}
	var variants []*Variant
	used := table{}
	for _, choice := range choices {
		given := maps.Clone(base)
		maps.Copy(given, choice)
		v, err := newVariant(name, given)
		if err != nil {
			return nil, err
		}
		resolved := v.table()
		maps.Copy(used, resolved)
		v.Swept = sweptValues(keys, choice, dotted(resolved))
		variants = append(variants, v)
	}
	if name == "" {
		return nil, errors.New("a model that is a program, or whose kernel is swept, needs a name")
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(base)), keys) {
		if used[key] == nil && slices.ContainsFunc(variants, func(v *Variant) bool { return slices.Contains(v.Ignored, key) }) {
			e.Warnings = append(e.Warnings, fmt.Sprintf("model %q: %s has no effect with fit = %q", name, key, variants[0].Fit))
		}
	}
	return variants, distinct(variants, func(v *Variant) any { return v.Swept })
}

// repeated returns the first value that occurs a second time.
func repeated[T comparable](values []T) (value T, found bool) {
	seen := map[T]bool{}
	for _, v := range values {
		if seen[v] {
			return v, true
		}
		seen[v] = true
	}
	return value, false
}

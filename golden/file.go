package golden

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/covlab/covlab/internal/settings"
	"github.com/covlab/covlab/internal/tomlfile"
)

const version = 2

// heading opens a new file. After that it is a comment like any other.
var heading = []comment{
	{key: "version", text: `# Expected results, written by "covlab golden update". A value passes when it is within`},
	{key: "version", text: "# absolute + relative * |expected|; relative_lbfgs applies to models fitted by L-BFGS."},
	{key: "version", text: "# Tolerances and comments may be edited, and an update keeps them."},
}

// Write writes the file as TOML, in the present version.
func (f *File) Write(w io.Writer) error {
	var text bytes.Buffer
	var err error
	// table writes a header, unless it is empty, and the entries of some maps.
	table := func(header string, entries ...any) {
		if header != "" {
			fmt.Fprintf(&text, "\n%s\n", header)
		}
		for _, part := range entries {
			lines, failure := toml.Marshal(part)
			text.Write(lines)
			err = cmp.Or(err, failure)
		}
	}
	table("", map[string]int{"version": version})
	if f.Experiment != "" {
		table("", map[string]string{"experiment": f.Experiment})
	}
	table("", map[string][]string{"data": f.Data})
	table("[tolerance]", f.Tolerances)
	if len(f.ParameterTolerances) > 0 {
		table("[parameter_tolerance]", f.ParameterTolerances)
	}
	if len(f.Verdicts) > 0 {
		table("[verdicts]", f.Verdicts)
	}
	for _, run := range f.Runs {
		table("[[run]]", map[string]string{"name": run.Name, "status": run.Status}, run.Tags, run.Metrics, map[string][]string{"undetermined": run.Undetermined})
		if len(run.Parameters) > 0 {
			table("[run.parameters]", run.Parameters)
		}
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, withComments(text.String(), f.Runs, f.comments))
	return err
}

// MarshalTOML writes a tolerance as an inline table.
func (t Tolerance) MarshalTOML() ([]byte, error) {
	return fmt.Appendf(nil, "{ absolute = %g, relative = %g, relative_lbfgs = %g }", t.Absolute, t.Relative, t.LBFGS), nil
}

// Read reads a golden file.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func decode(text []byte) (*File, error) {
	root, err := tomlfile.Parse(text)
	if err != nil {
		return nil, err
	}
	found, ok := root["version"].(int64)
	if !ok || found < 1 {
		return nil, errors.New("is not a golden file: it has no version number")
	}
	if found > version {
		return nil, fmt.Errorf("has format version %d; it needs a newer covlab", found)
	}
	var stored struct {
		Version             int                  `toml:"version"`
		Experiment          string               `toml:"experiment"`
		Data                []string             `toml:"data"`
		Tolerances          map[string]Tolerance `toml:"tolerance"`
		ParameterTolerances map[string]Tolerance `toml:"parameter_tolerance"`
		Verdicts            map[string]string    `toml:"verdicts"`
		Runs                []map[string]any     `toml:"run"`
	}
	if err := settings.Bind(root, &stored); err != nil {
		return nil, err
	}
	f := &File{
		Version: stored.Version, Experiment: stored.Experiment, Data: stored.Data,
		Tolerances: stored.Tolerances, ParameterTolerances: stored.ParameterTolerances, Verdicts: stored.Verdicts,
	}
	for i, entry := range stored.Runs {
		run := Outcome{Tags: map[string]string{}, Metrics: map[string]float64{}, Parameters: map[string]float64{}}
		for _, key := range slices.Sorted(maps.Keys(entry)) {
			if err := run.set(key, entry[key]); err != nil {
				return nil, fmt.Errorf("run %d: %s %w", i+1, key, err)
			}
		}
		f.Runs = append(f.Runs, run)
	}
	plain, err := tomlfile.Text(text)
	f.comments = commentsOf(string(plain), f.Runs)
	return f, err
}

// set stores one entry of a [[run]] table. Any other text is a tag, and any other number a metric.
func (o *Outcome) set(key string, raw any) error {
	fields := map[string]any{"name": &o.Name, "status": &o.Status, "parameters": &o.Parameters, "undetermined": &o.Undetermined}
	if field, ok := fields[key]; ok {
		return settings.Assign(field, raw)
	}
	switch value := raw.(type) {
	case string:
		o.Tags[key] = value
	case float64:
		o.Metrics[key] = value // even NaN, which then matches nothing
	case int64:
		o.Metrics[key] = float64(value)
	default:
		return errors.New("must be a number, or text in quotes")
	}
	return nil
}

package golden

import (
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

const version = 1

const header = `# Expected results, written by "covlab golden update". A value passes when it is within
# absolute + relative * |expected|; relative_lbfgs applies to models fitted by L-BFGS.
# Tolerances may be edited, and an update keeps them.
version = %d

[tolerance]
`

// Write writes the file as TOML.
func (f *File) Write(w io.Writer) error {
	text := fmt.Appendf(nil, header, version)
	for _, metric := range slices.Sorted(maps.Keys(f.Tolerances)) {
		t := f.Tolerances[metric]
		text = fmt.Appendf(text, "%s = { absolute = %g, relative = %g, relative_lbfgs = %g }\n", metric, t.Absolute, t.Relative, t.LBFGS)
	}
	for _, run := range f.Runs {
		text = append(text, "\n[[run]]\n"...)
		for _, part := range []any{map[string]string{"name": run.Name, "status": run.Status}, run.Tags, run.Metrics} {
			lines, err := toml.Marshal(part)
			if err != nil {
				return err
			}
			text = append(text, lines...)
		}
	}
	_, err := w.Write(text)
	return err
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
	if found, ok := root["version"].(int64); !ok {
		return nil, errors.New("is not a golden file: it has no version number")
	} else if found != version {
		return nil, fmt.Errorf("has format version %d; it needs a newer covlab", found)
	}
	var stored struct {
		Version    int                  `toml:"version"`
		Tolerances map[string]Tolerance `toml:"tolerance"`
		Runs       []map[string]any     `toml:"run"`
	}
	if err := settings.Bind(root, &stored); err != nil {
		return nil, err
	}
	f := &File{Tolerances: stored.Tolerances}
	for i, entry := range stored.Runs {
		run := Outcome{Tags: map[string]string{}, Metrics: map[string]float64{}}
		for _, key := range slices.Sorted(maps.Keys(entry)) {
			if label := map[string]*string{"name": &run.Name, "status": &run.Status}[key]; label != nil {
				err = settings.Assign(label, entry[key])
			} else if tag, ok := entry[key].(string); ok {
				run.Tags[key] = tag
			} else if value, ok := entry[key].(float64); ok {
				run.Metrics[key] = value // even NaN, which then matches nothing
			} else {
				err = settings.Assign(&value, entry[key])
				run.Metrics[key] = value
			}
			if err != nil {
				return nil, fmt.Errorf("run %d: %s %w", i+1, key, err)
			}
		}
		f.Runs = append(f.Runs, run)
	}
	return f, nil
}

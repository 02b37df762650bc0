// Package program runs a model that is a program: one process for each task, with the task's files in a fresh folder.
package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/covlab/covlab/internal/settings"
)

// Spec is the keys of a [[model]] that is a program.
type Spec struct {
	Command []string       `toml:"command" help:"the program and its arguments; no shell reads them"`
	Depends []string       `toml:"depends" help:"more files, or patterns of them, whose contents decide the predictions"`
	Options map[string]any `toml:"options" help:"given to the program in task.json"`
	Timeout string         `toml:"timeout" help:"for each task, such as 90s, 10m or 1h"`
	Random  bool           `toml:"random" help:"whether the predictions differ by seed"`
	Threads int            `toml:"threads" min:"1" max:"4096" help:"cores that each task uses"`

	limit time.Duration
}

// OptionsKey is the key of the options. A key such as options.depth sets one of them.
const OptionsKey = "options"

// NewSpec reads a model's keys.
func NewSpec(keys map[string]any) (*Spec, error) {
	s, plain, single := &Spec{Timeout: "24h", Random: true, Threads: 1}, map[string]any{}, map[string]any{}
	for key, value := range keys {
		if name, isOption := strings.CutPrefix(key, OptionsKey+"."); isOption {
			single[name] = value
		} else {
			plain[key] = value
		}
	}
	if _, isLine := plain["command"].(string); isLine {
		return nil, errors.New(`command must be a list of words, such as ["python3", "model.py"], since no shell reads it`)
	}
	if err := settings.Bind(plain, s); err != nil {
		return nil, err
	}
	if len(s.Command) == 0 || s.Command[0] == "" {
		return nil, errors.New("command must start with a program")
	}
	if s.Options == nil {
		s.Options = map[string]any{}
	}
	for _, name := range slices.Sorted(maps.Keys(single)) {
		s.Options = withOption(s.Options, name, single[name])
	}
	if _, err := json.Marshal(s.JSONOptions()); err != nil {
		return nil, errors.New("options must not hold nan or inf, which JSON lacks")
	}
	s.limit, _ = time.ParseDuration(s.Timeout) // 0 on an error
	if s.limit <= 0 {
		return nil, fmt.Errorf(`timeout must be a time such as "90s", "10m" or "1h", not %q`, s.Timeout)
	}
	return s, nil
}

// withOption returns a copy of a table with one entry set. A dot in its name leads into a table within.
func withOption(options map[string]any, name string, value any) map[string]any {
	changed := map[string]any{}
	maps.Copy(changed, options)
	name, rest, nested := strings.Cut(name, ".")
	if nested {
		inner, _ := options[name].(map[string]any)
		value = withOption(inner, rest, value)
	}
	changed[name] = value
	return changed
}

// Keys returns the settings in the form that NewSpec reads.
func (s *Spec) Keys() map[string]any {
	keys := settings.Table(s)
	if len(s.Options) == 0 {
		delete(keys, OptionsKey)
	}
	return keys
}

// String writes the command as a list of quoted words, in which nothing can hide.
func (s *Spec) String() string {
	var words []string
	for _, word := range s.Command {
		words = append(words, strconv.Quote(word))
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// JSONOptions returns the options for encoding/json.
func (s *Spec) JSONOptions() any { return withPoints(s.Options) }

// withPoints keeps the point of a number such as 1.0, which Python would otherwise read as an integer.
func withPoints(value any) any {
	switch v := value.(type) {
	case float64:
		text := strconv.FormatFloat(v, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return json.Number(text)
	case map[string]any:
		table := map[string]any{}
		for key, entry := range v {
			table[key] = withPoints(entry)
		}
		return table
	case []any:
		return listWithPoints(v)
	case []map[string]any:
		return listWithPoints(v)
	}
	return value
}

func listWithPoints[T any](entries []T) []any {
	list := make([]any, len(entries))
	for i, entry := range entries {
		list[i] = withPoints(entry)
	}
	return list
}

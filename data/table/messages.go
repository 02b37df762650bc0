package table

import (
	"fmt"
	"strconv"
	"strings"
)

// SettingError is an ambiguity in a file that one key of the [data] table resolves.
type SettingError struct {
	Problem    string
	Key        string
	Example    string   // a value for the key, in TOML
	Candidates []string // columns that the key could name
}

func (e *SettingError) Error() string {
	return fmt.Sprintf("%s; under [data], set %s = %s", e.Problem, e.Key, e.Example)
}

// ask returns an error that asks the user to set a key.
func ask(key, example, format string, args ...any) *SettingError {
	return &SettingError{Problem: fmt.Sprintf(format, args...), Key: key, Example: example}
}

// Listed joins names for a message, and counts those past the first dozen.
func Listed(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Counted writes a number with its noun.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func shortened(cell string) string {
	const longest = 60
	if len(cell) > longest {
		return strings.ToValidUTF8(cell[:longest], "") + "..."
	}
	return cell
}

func quoted(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = fmt.Sprintf("%q", shortened(name))
	}
	return Listed(list)
}

// Package tomlfile parses the TOML files that people edit.
package tomlfile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxNesting bounds brackets and dotted keys: the TOML parser's time grows with the square of their depth.
const maxNesting = 200

// Text returns the bytes of a file as UTF-8, with no byte order mark.
func Text(file []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), file)
	return text, err
}

// Parse turns the bytes of a file into its top table. Dates and times become text.
func Parse(text []byte) (map[string]any, error) {
	text, err := Text(text)
	if err != nil {
		return nil, err
	}
	if nesting(text) > maxNesting {
		return nil, fmt.Errorf("nests brackets or dotted keys more than %d deep", maxNesting)
	}
	root := map[string]any{}
	var syntax toml.ParseError
	if err := toml.Unmarshal(text, &root); errors.As(err, &syntax) {
		lines := strings.Split(string(text), "\n")
		line := strings.TrimSpace(lines[min(max(syntax.Position.Line, 1), len(lines))-1])
		return nil, fmt.Errorf("line %d: %s\n  %.120s", syntax.Position.Line, syntax.Message, strings.ToValidUTF8(line, "?"))
	} else if err != nil {
		return nil, err
	}
	datesToText(root)
	return root, nil
}

// localLayouts are those of TOML's times without an offset, by the name of the zone that the parser gives them.
var localLayouts = map[string]string{
	"date-local":     time.DateOnly,
	"datetime-local": time.DateTime + ".999999999",
	"time-local":     time.TimeOnly + ".999999999",
}

// datesToText replaces every time within a value by its text. The parser puts a time without an offset
// in the machine's zone, and the encoder would write it back in UTC.
func datesToText(value any) any {
	switch v := value.(type) {
	case time.Time:
		return v.Format(cmp.Or(localLayouts[v.Location().String()], time.RFC3339Nano))
	case map[string]any:
		for key, entry := range v {
			v[key] = datesToText(entry)
		}
	case []any:
		for i, entry := range v {
			v[i] = datesToText(entry)
		}
	case []map[string]any:
		for _, table := range v {
			datesToText(table)
		}
	}
	return value
}

// nesting returns an upper bound on the depth of well-formed brackets and keys.
func nesting(text []byte) int {
	deepest, brackets, dots := 0, 0, 0
	for _, c := range text {
		switch c {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets = max(brackets-1, 0)
		case '.':
			dots++
		case '\n', ',':
			dots = 0
		}
		deepest = max(deepest, brackets+dots)
	}
	return deepest
}

// Package tomlfile parses the TOML files that people edit.
package tomlfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxNesting bounds brackets and dotted keys: the TOML parser's time grows with the square of their depth.
const maxNesting = 200

// Parse turns the bytes of a file into its top table.
func Parse(text []byte) (map[string]any, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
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
	return root, nil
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

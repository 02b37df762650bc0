package data

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// tidyName returns a copy of a name with its accents composed, and with no control characters.
func tidyName(name string) string {
	return strings.Clone(norm.NFC.String(strings.Join(strings.FieldsFunc(name, unicode.IsControl), " ")))
}

// nameIndex finds a station by its name: exactly, or else in any case if only one station fits.
type nameIndex struct {
	names         []string
	exact, folded map[string]int
}

func indexNames(names []string) nameIndex {
	index := nameIndex{names, make(map[string]int, len(names)), make(map[string]int, len(names))}
	for i, name := range names {
		index.exact[name] = i
		key := strings.ToLower(name)
		if other, ok := index.folded[key]; ok && (other < 0 || names[other] != name) {
			i = -1
		}
		index.folded[key] = i
	}
	return index
}

func indexStations(stations []station) nameIndex {
	names := make([]string, len(stations))
	for i, st := range stations {
		names[i] = st.name
	}
	return indexNames(names)
}

func (x nameIndex) find(name string) (int, bool) {
	if i, ok := x.exact[name]; ok {
		return i, true
	}
	name = tidyName(name)
	// An apostrophe is how a spreadsheet, and covlab's own CSV, keeps a name such as =A from being a formula.
	if i, ok := x.exact[strings.TrimPrefix(name, "'")]; ok {
		return i, true
	}
	i, ok := x.folded[strings.ToLower(name)]
	return i, ok && i >= 0
}

// nearby returns few enough names to offer in a message.
func (x nameIndex) nearby() []string { return x.names[:min(len(x.names), 40)] }

// compareNames orders stations so that a change of case does not reorder them.
func compareNames(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}

func cloned(texts []string) []string {
	for k, text := range texts {
		texts[k] = strings.Clone(text)
	}
	return texts
}

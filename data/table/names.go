package table

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/covlab/covlab/internal/settings"
)

// tidyName returns a copy of a name with its accents composed, and with no control characters.
func tidyName(name string) string {
	return strings.Clone(norm.NFC.String(strings.Join(strings.FieldsFunc(name, unicode.IsControl), " ")))
}

// NameIndex finds a station by its name: exactly, or else in any case if only one station fits.
type NameIndex struct {
	names         []string
	exact, folded map[string]int
}

// IndexNames indexes a list of names.
func IndexNames(names []string) NameIndex {
	index := NameIndex{names, make(map[string]int, len(names)), make(map[string]int, len(names))}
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

// IndexStations indexes stations by name.
func IndexStations(stations []Station) NameIndex {
	names := make([]string, len(stations))
	for i, st := range stations {
		names[i] = st.Name
	}
	return IndexNames(names)
}

// Find returns the place of a name in the list.
func (x NameIndex) Find(name string) (int, bool) {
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

// Suggest returns the end of a message about a name that Find did not find.
func (x NameIndex) Suggest(name string) string {
	return settings.Suggest(name, x.names[:min(len(x.names), 40)])
}

// compareNames orders stations so that a change of case does not reorder them.
func compareNames(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}

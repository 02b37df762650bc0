package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/result"
)

// distinct drops empty and repeated texts.
func distinct(all []string) []string {
	var kept []string
	for _, same := range result.Partition(all, func(s string) string { return s }) {
		if same[0] != "" {
			kept = append(kept, same[0])
		}
	}
	return kept
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func ofRuns(n, all int) string {
	switch {
	case all == 1:
		return "the only run"
	case n == all:
		return "all " + count(all, "run")
	}
	return fmt.Sprintf("%d of %d runs", n, all)
}

// listed joins names as a sentence does, and cuts a long list short.
func listed(names []string) string {
	if len(names) > mostNotes {
		names = append(slices.Clone(names[:mostNotes-1]), fmt.Sprintf("%d more", len(names)-mostNotes+1))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func sentence(s string) string { return strings.TrimRight(s, ". ") + "." }

// fileName makes a figure's or a table's name from words that may be a user's.
func fileName(words ...string) string {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(words, " ")), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
	return name[:min(len(name), 60)]
}

// bracketed adds a note to a name, if there is one: "east (km)".
func bracketed(name, note string) string {
	if note == "" {
		return name
	}
	return name + " (" + note + ")"
}

func capitalised(s string) string {
	letters := []rune(s)
	return strings.ToUpper(string(first(letters, 1))) + string(letters[min(1, len(letters)):])
}

// prose joins sentences, without the empty and the repeated ones.
func prose(sentences ...string) string { return strings.Join(distinct(sentences), " ") }

// only returns a sentence if it applies, and otherwise nothing.
func only(applies bool, sentence string) string {
	if applies {
		return sentence
	}
	return ""
}

package golden

import (
	"regexp"
	"strings"
)

// place identifies a line of a golden file from one update to the next. A table's header has no key.
type place struct{ run, table, key string }

// comment stands above the line at its place, or at the end of it.
type comment struct {
	place
	text     string // from its #
	trailing bool
}

// line is a line of a golden file, split at its comment.
type line struct {
	place
	code, comment string
}

// linesOf splits the text of a file that has the given runs.
func linesOf(text string, runs []Outcome) []line {
	var lines []line
	var at place
	for whole := range strings.Lines(text) {
		code, comment := splitComment(strings.TrimSpace(whole))
		switch {
		case strings.HasPrefix(code, "["):
			at.table, at.key = strings.Trim(code, "[] "), ""
			if at.table == "run" && len(runs) > 0 {
				at.run, runs = runs[0].Name, runs[1:]
			} else if !strings.HasPrefix(at.table, "run.") {
				at.run = ""
			}
		case code != "":
			at.key = keyPattern.FindString(code)
		}
		lines = append(lines, line{at, code, comment})
	}
	return lines
}

const quoted = `"(?:[^"\\]|\\.)*"|'[^']*'`

var (
	keyPattern  = regexp.MustCompile(`^(?:` + quoted + `|[^\s=]*)`)
	codePattern = regexp.MustCompile(`^(?:` + quoted + `|[^#])*`) // up to the first # outside quotes
)

func splitComment(text string) (code, comment string) {
	code = codePattern.FindString(text)
	return strings.TrimSpace(code), text[len(code):]
}

// commentsOf collects the comments of a file. Those after its last entry have no place.
func commentsOf(text string, runs []Outcome) []comment {
	var placed, waiting []comment
	for _, l := range linesOf(text, runs) {
		if l.comment != "" {
			waiting = append(waiting, comment{text: l.comment, trailing: l.code != ""})
		}
		if l.code == "" {
			continue
		}
		for _, c := range waiting {
			c.place = l.place
			placed = append(placed, c)
		}
		waiting = nil
	}
	return append(placed, waiting...)
}

// withComments puts comments in their places in a text that has none. Those whose place is gone go at the end.
func withComments(text string, runs []Outcome, comments []comment) string {
	byPlace := map[place][]comment{}
	for _, c := range comments {
		byPlace[c.place] = append(byPlace[c.place], c)
	}
	var out strings.Builder
	for _, l := range linesOf(text, runs) {
		if l.code != "" {
			for _, c := range byPlace[l.place] {
				if c.trailing {
					l.code += " " + c.text
				} else {
					out.WriteString(c.text + "\n")
				}
			}
			delete(byPlace, l.place)
		}
		out.WriteString(l.code + "\n")
	}
	gap := "\n"
	for _, c := range comments {
		if byPlace[c.place] != nil {
			out.WriteString(gap + c.text + "\n")
			gap = ""
		}
	}
	return out.String()
}

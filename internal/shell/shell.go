// Package shell writes commands for people to copy and for batch scripts to run.
package shell

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Join quotes words so that a POSIX shell reads back the same words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plain.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Comment makes each line of text a comment, even one that begins inside a quoted word.
func Comment(text string) string { return "# " + strings.ReplaceAll(text, "\n", "\n# ") + "\n" }

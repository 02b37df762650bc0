package doc

import (
	"html"
	"regexp"
)

// Formula is a displayed equation in a small part of TeX: letters, operators, _{} and ^{}
// (holding at most a \mathrm{}), \mathrm{} and the symbols below. It is never a user's text.
type Formula string

var (
	formulaToken = regexp.MustCompile(`\\mathrm\{[^}]*\}|\\[a-zA-Z]+|[_^]\{(?:\\mathrm\{[^}]*\}|[^}]*)\}|[a-zA-Z]|[-=+<>&]`)

	formulaSymbols = map[string]string{
		`\log`: "log", `\det`: "det", `\max`: "max", `\pi`: "<i>π</i>", `\lambda`: "<i>λ</i>",
		`\top`: "T", `\pm`: "±", "-": "−",
	}
)

// markup sets the formula in HTML: variables in italics, with real subscripts and superscripts.
func (f Formula) markup() string {
	return formulaToken.ReplaceAllStringFunc(string(f), func(token string) string {
		switch {
		case formulaSymbols[token] != "":
			return formulaSymbols[token]
		case token[0] == '_':
			return "<sub>" + Formula(token[2:len(token)-1]).markup() + "</sub>"
		case token[0] == '^':
			return "<sup>" + Formula(token[2:len(token)-1]).markup() + "</sup>"
		case token[len(token)-1] == '}':
			return token[len(`\mathrm{`) : len(token)-1]
		case len(token) == 1 && token[0] >= 'A':
			return "<i>" + token + "</i>"
		}
		return html.EscapeString(token)
	})
}

package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/result"
)

// rounded writes x to the last digit that its uncertainty supports: the uncertainty's second digit when it
// starts with 1 to 4, and otherwise its first. With no uncertainty it keeps four digits, and all whole ones.
// Every measured number in a report comes through here.
func rounded(x, uncertainty float64) string {
	const mostDigits = 10
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return "not finite"
	}
	if x == 0 && uncertainty == 0 {
		return "0"
	}
	size := magnitude(max(math.Abs(x), uncertainty))
	last := size - 3 // the power of ten of the last digit
	if uncertainty > 0 {
		last = max(magnitude(uncertainty/5), size+1-mostDigits)
	} else if size < 9 {
		last = min(last, 0)
	}
	if size >= 9 || size < -5 {
		return strconv.FormatFloat(x, 'e', max(0, size-last), 64)
	}
	if last > 0 {
		x = math.Round(x/math.Pow10(last)) * math.Pow10(last)
	}
	text := strconv.FormatFloat(x, 'f', max(0, -last), 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// magnitude is the power of ten of a number's first digit.
func magnitude(x float64) int {
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 12, 64), "e")
	n, _ := strconv.Atoi(exponent)
	return n
}

// brief writes a number that describes, such as a length or a share, to three digits, or to fewer if they are exact.
// It keeps all the whole digits.
func brief(x float64) string {
	last := magnitude(x) - 2
	if last < 7 {
		last = min(last, 0)
	}
	if three := rounded(x, 6*math.Pow10(last)); x != 0 && len(three) <= len(stated(x)) {
		return three
	}
	return stated(x)
}

// stated writes a number that a user gave, as it was given.
func stated(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }

func halfWidth(e result.Estimate) float64 { return (e.High - e.Low) / 2 }

// finely is the uncertainty that keeps two digits of an interval's half-width. Means need them, since they are
// read side by side, and most of their uncertainty is shared.
func finely(e result.Estimate) float64 { return finest(halfWidth(e)) }

// finest is the uncertainty that keeps two digits of x.
func finest(x float64) float64 { return min(x, math.Pow10(magnitude(x))) }

// withInterval writes an estimate with the half-width of its interval, or with both ends if they are unequally far.
func withInterval(e result.Estimate) string {
	half := halfWidth(e)
	switch {
	case half == 0:
		return rounded(e.Value, 0)
	case approx.Rel(e.High-e.Value, half, 0.01):
		return rounded(e.Value, finely(e)) + " ± " + rounded(half, finely(e))
	}
	// An end near zero keeps a digit, so that its sign shows.
	write := func(x float64) string { return rounded(x, min(finely(e), math.Abs(x))) }
	texts := inOneNotation(write(e.Value), write(e.Low), write(e.High))
	return texts[0] + " (" + texts[1] + " to " + texts[2] + ")"
}

// inOneNotation gives an exponent to each small number, if one of the numbers has a negative exponent.
func inOneNotation(texts ...string) []string {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "e-") }) {
		for i, text := range texts {
			if x, _ := strconv.ParseFloat(text, 64); x != 0 && strings.Contains(text, "0.000") {
				texts[i] = strconv.FormatFloat(x, 'e', -1, 64)
			}
		}
	}
	return texts
}

// signed writes a difference. One that is not zero keeps a digit, however wide its interval.
func signed(e result.Estimate) string {
	text := withInterval(e)
	if value, rest, _ := strings.Cut(text, " "); e.Value != 0 && strings.Trim(value, "0.") == "" {
		text = strings.TrimSpace(rounded(e.Value, 6*math.Pow10(magnitude(e.Value))) + " " + rest)
	}
	if e.Value > 0 {
		return "+" + text
	}
	return text
}

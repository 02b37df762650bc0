package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var gapWords = []string{"", "na", "n/a", "nan", "-nan", "null", "none", "missing", "#n/a", "#na", "<na>", `\n`, "-", "--", "–", "—", ".", "?"}

func isGap(cell string) bool {
	return len(cell) <= len("missing") && slices.ContainsFunc(gapWords, func(word string) bool { return strings.EqualFold(word, cell) })
}

// gapCodes are numbers that loggers and archives write for a gap. One of them is suspect even if it comes once.
var gapCodes = []float64{
	-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999, -32767, -32768,
	999, 999.9, 9999, 9999.9, 99999, 999999, 1e20, 1e30, 9.96921e36, -9.99e8, -1e30, -9.99e33,
}

// smallGapCodes are usual codes too, but lie among plausible measurements.
var smallGapCodes = []float64{-9.9, -9.99, -9.999, 99.9, 99.99}

// checkGapCodes refuses a number that looks like a code for a gap, unless the setting measured lists it.
// The inputs of a regression are often chosen levels, so only the plainest signs count against them.
func (t *Table) checkGapCodes(values []float64, isInput bool, where func(i int) string) error {
	all := values
	if slices.ContainsFunc(values, math.IsNaN) {
		values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	}
	if len(values) == 0 {
		return nil
	}
	measured := numbersAmong(t.Source.Measured)
	code, found := farUsualCode(values, measured)
	if !found && !t.Source.AsVersion1 {
		code, found = farRepeatedValue(values, measured, isInput)
	}
	if !found {
		return nil
	}
	var listed []string
	for _, word := range t.Source.Missing {
		if _, isNumber := plainNumber(word); !isNumber {
			word = strconv.Quote(word)
		}
		listed = append(listed, word)
	}
	return ask("missing", "["+strings.Join(append(listed, strconv.FormatFloat(code, 'g', -1, 64)), ", ")+"], or list it in measured if it is data",
		"%s: %v lies far from the other values, and looks like a code for a gap", where(slices.Index(all, code)), code)
}

// farUsualCode finds one of gapCodes that lies far outside the other values.
func farUsualCode(values, measured []float64) (code float64, found bool) {
	low, high := math.Inf(1), math.Inf(-1)
	present := make([]bool, len(gapCodes))
	for _, x := range values {
		if x <= -99 || x >= 999 {
			if k := slices.Index(gapCodes, x); k >= 0 {
				present[k] = true
				continue
			}
		}
		if x < low || x > high {
			low, high = min(low, x), max(high, x)
		}
	}
	for k, code := range gapCodes {
		far := code < 0 && (low >= 0 || low-code > (high-low)/2) || code > 0 && code-high > 2*(high-low)
		if present[k] && far && !slices.Contains(measured, code) {
			return code, true
		}
	}
	return 0, false
}

// tally is a value, with how often it comes.
type tally struct {
	value float64
	count int
}

// tailLength is how many distinct values are kept at each end of the data.
const tailLength = 32

// tail returns the most extreme distinct values, outermost first: the lowest for sign 1, and the highest for -1.
func tail(values, ignored []float64, sign float64) []tally {
	found := make([]tally, 0, tailLength+1)
	for _, x := range values {
		if len(found) == tailLength && sign*x > sign*found[tailLength-1].value || slices.Contains(ignored, x) {
			continue
		}
		k, seen := slices.BinarySearchFunc(found, x, func(t tally, x float64) int { return cmp.Compare(sign*t.value, sign*x) })
		if !seen {
			found = slices.Insert(found, k, tally{value: x})
			found = found[:min(len(found), tailLength)]
		}
		found[k].count++
	}
	return found
}

// farRepeatedValue finds a repeated value that stands apart from all the rest. Up to three such values may share an end.
func farRepeatedValue(values, measured []float64, isInput bool) (code float64, found bool) {
	ends := [2][]tally{tail(values, measured, 1), tail(values, measured, -1)}
	for side, end := range ends {
		for k := 0; k < min(3, len(end)-1) && end[k].count > 1; k++ {
			if standsApart(end[k], end[k+1:], ends[1-side][0].value, isInput) {
				return end[k].value, true
			}
		}
	}
	return 0, false
}

// codeLike matches the negative numbers that people choose as codes: nines, or round hundreds.
var codeLike = regexp.MustCompile(`^-(9+(\.9+)?|[1-9]00+)$`)

// standsApart reports whether a repeated value is too far from the rest to be one of them. The rest are given by
// their nearest distinct values, and the far end of their range.
func standsApart(x tally, rest []tally, farEnd float64, isInput bool) bool {
	if len(rest) < 2 || isInput && (len(rest) < 10 || x.value == 0) {
		return false
	}
	nearest := rest[0]
	gap, extent := math.Abs(x.value-nearest.value), math.Abs(farEnd-nearest.value)
	onlyNegative := x.value < 0 && nearest.value >= 0
	if onlyNegative && codeLike.MatchString(strconv.FormatFloat(x.value, 'f', -1, 64)) {
		return true
	}
	if len(rest) < 10 {
		return gap > 10*extent && x.value != 0 && (len(rest) > 2 || onlyNegative)
	}
	tailWidth := math.Abs(rest[9].value - nearest.value)
	switch {
	case onlyNegative:
		return gap > tailWidth
	case gap > 2*extent: // a heavy tail can do that, but its end is repeated only if all rows are
		return x.value <= 0 || x.count > nearest.count || gap > 10*tailWidth || gap > 10*extent
	case isInput || x.value == 0:
		return false
	case slices.Contains(smallGapCodes, x.value):
		return gap > tailWidth
	}
	// Within that distance, only a spike beyond a tail that ends sharply.
	return len(rest) >= 29 && x.count > max(2, nearest.count) && gap > 3*tailWidth && gap > extent/5
}

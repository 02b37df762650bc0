package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var gapWords = []string{"", "na", "n/a", "nan", "-nan", "null", "none", "missing", "#n/a", "#na", "<na>", `\n`, "-", "--", "–", "—", ".", "?"}

func isGap(cell string) bool {
	return len(cell) <= len("missing") && slices.ContainsFunc(gapWords, func(word string) bool { return strings.EqualFold(word, cell) })
}

// gapCodes are numbers that loggers and archives write for a gap.
var gapCodes = []float64{
	-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999, -32767, -32768,
	999, 999.9, 9999, 9999.9, 99999, 999999, 1e20, 1e30, 9.96921e36, -9.99e8, -1e30, -9.99e33,
}

// checkGapCodes refuses a usual code for a gap that lies far outside the other values.
func checkGapCodes(file string, values []float64, lines []int32, source Source) error {
	low, high := math.Inf(1), math.Inf(-1)
	first := make([]int32, len(gapCodes))
	for i, x := range values {
		if x <= -99 || x >= 999 {
			if k := slices.Index(gapCodes, x); k >= 0 {
				if first[k] == 0 {
					first[k] = lines[i]
				}
				continue
			}
		}
		if x < low {
			low = x
		}
		if x > high {
			high = x
		}
	}
	for k, code := range gapCodes {
		far := code < 0 && (low >= 0 || low-code > (high-low)/2) || code > 0 && code-high > 2*(high-low)
		if first[k] > 0 && far && !slices.Contains(numbersAmong(source.Measured), code) {
			var listed []string
			for _, word := range source.Missing {
				if _, isNumber := plainNumber(word); !isNumber {
					word = strconv.Quote(word)
				}
				listed = append(listed, word)
			}
			return ask("missing", "["+strings.Join(append(listed, strconv.FormatFloat(code, 'g', -1, 64)), ", ")+"], or list it in measured if it is data",
				"%s line %d: %v lies far from the other values, and looks like a code for a gap", file, first[k], code)
		}
	}
	return nil
}

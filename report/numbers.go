package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/report/doc"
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

// statedAlike writes numbers that a user gave, all with as many decimals as any has.
func statedAlike(xs []float64) []doc.Cell {
	decimals := 0
	for _, x := range xs {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
		decimals = max(decimals, len(fraction))
	}
	cells := make([]doc.Cell, len(xs))
	for i, x := range xs {
		cells[i] = numeric(strconv.FormatFloat(x, 'f', decimals, 64), x)
	}
	return cells
}

func halfWidth(e result.Estimate) float64 { return (e.High - e.Low) / 2 }

// finely is the uncertainty that keeps two digits of an interval's half-width. Means need them, since they are
// read side by side, and most of their uncertainty is shared.
func finely(e result.Estimate) float64 { return min(halfWidth(e), math.Pow10(magnitude(halfWidth(e)))) }

// plusMinus writes an estimate with the half-width of its interval.
func plusMinus(e result.Estimate) string {
	half := halfWidth(e)
	if half == 0 {
		return rounded(e.Value, 0)
	}
	return rounded(e.Value, finely(e)) + " ± " + rounded(half, finely(e))
}

func signed(e result.Estimate) string {
	if e.Value > 0 {
		return "+" + plusMinus(e)
	}
	return plusMinus(e)
}

func text(s string) doc.Cell { return doc.Cell{Text: s} }

func texts(ss ...string) []doc.Cell {
	cells := make([]doc.Cell, len(ss))
	for i, s := range ss {
		cells[i] = text(s)
	}
	return cells
}

func numeric(s string, value float64) doc.Cell { return doc.Cell{Text: s, Numeric: true, Value: value} }

// tally is a count, left blank at zero.
func tally(n int) doc.Cell {
	if n == 0 {
		return doc.Cell{}
	}
	return whole(n)
}

func whole(n int) doc.Cell { return numeric(strconv.Itoa(n), float64(n)) }

func outOf(n, all int) doc.Cell {
	return numeric(fmt.Sprintf("%d of %d", n, all), float64(n)/float64(max(1, all)))
}

// meanCell is a sample's mean with its interval, or blank.
func meanCell(s result.Sample) doc.Cell {
	if len(s) == 0 {
		return doc.Cell{}
	}
	e := s.Mean(result.OtherPeriods)
	return numeric(plusMinus(e), e.Value)
}

func scoreCell(s result.Score) doc.Cell { return numeric(rounded(s.Value, s.SE), s.Value) }

// spreadCell is the median of some values, with their range if they differ.
func spreadCell(values []float64) doc.Cell {
	if len(values) == 0 {
		return doc.Cell{}
	}
	values = slices.Sorted(slices.Values(values))
	middle, low, high := median(values), brief(values[0]), brief(values[len(values)-1])
	if low == high {
		return numeric(low, middle)
	}
	return numeric(fmt.Sprintf("%s (%s to %s)", brief(middle), low, high), middle)
}

func median(sorted []float64) float64 {
	return stat.Mean(sorted[(len(sorted)-1)/2:len(sorted)/2+1], nil)
}

// chanceCell is a probability, with its interval if it has one.
func chanceCell(e result.Estimate) doc.Cell {
	const resolution = 0.06
	if e.Low == e.High {
		return numeric(rounded(e.Value, resolution), e.Value)
	}
	return numeric(fmt.Sprintf("%s (%s to %s)", rounded(e.Value, resolution), rounded(e.Low, resolution), rounded(e.High, resolution)), e.Value)
}

// averageCell is the mean of some values, to three digits, or blank.
func averageCell(values []float64) doc.Cell {
	if len(values) == 0 {
		return doc.Cell{}
	}
	mean := stat.Mean(values, nil)
	return numeric(brief(mean), mean)
}

package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/covlab/covlab/internal/approx"
	"github.com/covlab/covlab/report/doc"
	"github.com/covlab/covlab/result"
	"github.com/covlab/covlab/result/stats"
)

func text(s string) doc.Cell { return doc.Cell{Text: s} }

func texts(ss ...string) []doc.Cell {
	cells := make([]doc.Cell, len(ss))
	for i, s := range ss {
		cells[i] = text(s)
	}
	return cells
}

func numeric(s string, value float64) doc.Cell { return doc.Cell{Text: s, Numeric: true, Value: value} }

// countCell is a count, left blank at zero.
func countCell(n int) doc.Cell {
	if n == 0 {
		return doc.Cell{}
	}
	return whole(n)
}

func whole(n int) doc.Cell { return numeric(strconv.Itoa(n), float64(n)) }

func outOf(n, all int) doc.Cell {
	return numeric(fmt.Sprintf("%d of %d", n, all), float64(n)/float64(max(1, all)))
}

// meanCell is a sample's mean with its interval, or blank. It adds the interval to those that the table's note describes.
func meanCell(s result.Sample, metric result.Metric, over *resampling) doc.Cell {
	if len(s) == 0 {
		return doc.Cell{}
	}
	e := stats.Mean(s, metric)
	over.add(e)
	return numeric(apartLabel(withInterval(e), s.Apart()), e.Value)
}

// apartLabel marks the text of a score that is set apart for a reason. apartNote gives the reason.
func apartLabel(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + " (apart)"
}

func apartNote(model, metric, reason string) string {
	if reason == "" {
		return ""
	}
	return fmt.Sprintf("The %s of %s is set apart, and is not ranked or paired with others: %s", metric, model, sentence(reason))
}

func outcomeCell(outcome stats.Outcome) doc.Cell {
	tones := map[stats.Outcome]doc.Tone{stats.Better: doc.Good, stats.Worse: doc.Bad, stats.LessStable: doc.Unsure}
	return doc.Cell{Text: string(outcome), Tone: tones[outcome]}
}

// comparisonCells are the paired difference, its outcome, and the probability of improvement.
func comparisonCells(c stats.Comparison, metric result.Metric) []doc.Cell {
	cells := []doc.Cell{numeric(signed(c.Difference), c.Difference.Value), outcomeCell(c.Outcome(1)), {}}
	if c.Improvement.Seeds+c.Improvement.Splits > 0 && metric.Direction != result.OnTarget {
		cells[2] = chanceCell(c.Improvement)
	}
	return cells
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

func valueSpread(runs []*result.Run, name string) doc.Cell {
	return spreadCell(result.SampleOf(runs, name).Sorted())
}

// column returns the cells under the last heading of a name.
func column(t doc.Table, heading string) (cells []*doc.Cell) {
	for i, name := range slices.Backward(t.Header) {
		if name == heading {
			for _, row := range t.Rows {
				cells = append(cells, &row[i])
			}
			break
		}
	}
	return cells
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

// tellApart gives more digits to the numbers that cells start with, until those that differ are not written alike.
func tellApart(cells []*doc.Cell) {
	number := func(c *doc.Cell) string {
		written, _, _ := strings.Cut(c.Text, " ")
		return strings.TrimSuffix(strings.TrimPrefix(written, "+"), "*")
	}
	cells = slices.DeleteFunc(slices.Clone(cells), func(c *doc.Cell) bool { return !c.Numeric })
	for _, alike := range result.Partition(cells, number) {
		var values []float64
		for _, c := range alike {
			values = append(values, c.Value)
		}
		values = slices.CompactFunc(slices.Sorted(slices.Values(values)), func(x, y float64) bool { return approx.Rel(x, y, stats.FitRounding) })
		if len(values) == 1 {
			continue
		}
		_, decimals, _ := strings.Cut(number(alike[0]), ".")
		coarsest := magnitude(values[len(values)-1]-values[0]) + 1
		if !strings.Contains(decimals, "e") {
			coarsest = min(coarsest, -len(decimals))
		}
		for last := coarsest; last > magnitude(values[0])-12; last-- {
			write := func(x float64) string { return rounded(x, 6*math.Pow10(last)) }
			if written := result.Partition(values, write); len(written) == len(values) {
				for _, c := range alike {
					c.Text = strings.Replace(c.Text, number(c), write(c.Value), 1)
				}
				break
			}
		}
	}
}

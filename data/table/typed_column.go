package table

import (
	"math"
	"slices"
	"strings"
)

// isGapAmongWords reports whether a cell of a column of words is a gap. There, "none" is a word like any other.
func (f *file) isGapAmongWords(cell string) bool {
	listed := slices.ContainsFunc(f.numbers.missingText, func(word string) bool { return strings.EqualFold(word, cell) })
	return listed || isGap(cell) && !strings.EqualFold(cell, "none")
}

// numberColumn reads a column of numbers, with an entry for each row and NaN for a gap.
func (f *file) numberColumn(c int) (values []float64, err error) {
	number := make([]float64, 1)
	err = f.readNumbers(func() error {
		values = nil
		return f.rows(func(line int, cells []string) error {
			err := f.numberRow(number, line, cells, []int{c})
			values = append(values, number[0])
			return err
		})
	})
	return values, err
}

// wordColumn reads a column as text. It returns the distinct words in order, and each row's place among them, or NaN for a gap.
func (f *file) wordColumn(c int) (words []string, places []float64, err error) {
	var cellsRead []string
	err = f.rows(func(_ int, cells []string) error {
		cellsRead = append(cellsRead, tidyName(cells[c]))
		return nil
	})
	words = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(cellsRead))), f.isGapAmongWords)
	places = make([]float64, len(cellsRead))
	for i, cell := range cellsRead {
		places[i] = math.NaN()
		if k, ok := slices.BinarySearch(words, cell); ok {
			places[i] = float64(k)
		}
	}
	return words, places, err
}

// holdsWords reports whether most of a column's first distinct cells are no numbers.
// A few words among numbers are slips of the pen, which reading the numbers will name.
func (f *file) holdsWords(c int) bool { return mostlyWords(f.first(sampleRows, c)[0]) }

func mostlyWords(cells []string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values(cells)))
	numbers := 0
	for _, cell := range distinct {
		_, isNumber := plainNumber(cell)
		numbers += count(isNumber)
	}
	return 2*numbers < len(distinct)
}

// rowIndex finds a row of a file by its line.
type rowIndex []int32

func (f *file) rowIndex() (lines rowIndex) {
	f.scan(func(line int, _ []string) bool { lines = append(lines, int32(line)); return true })
	return lines
}

// pick returns the entries of a column that stand on the lines.
func (x rowIndex) pick(column []float64, lines []int32) []float64 {
	picked := make([]float64, len(lines))
	for i, line := range lines {
		row, _ := slices.BinarySearch(x, line)
		picked[i] = column[row]
	}
	return picked
}

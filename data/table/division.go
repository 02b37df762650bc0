package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Division is what the files of a plain regression say about splitting its rows. Its lists are by record.
type Division struct {
	Part      []int32  // of a given split, Train or Test; of given folds, an index in FoldNames; otherwise nil
	FoldNames []string // in order

	Replicates []int32 // rows with the same inputs and covariates share a number
	Group      []int32 // rows that no random split or fold may part share a number: by the column of groups, or else Replicates
}

// The parts of a given split.
const (
	Train int32 = iota
	Test
	unused
)

// partWords are the cells that a split column may hold, in lower case.
var partWords = map[string]int32{
	"train": Train, "training": Train, "test": Test, "testing": Test,
	"validation": unused, "validate": unused, "valid": unused, "val": unused, "dev": unused,
	"unused": unused, "none": unused, "other": unused, "skip": unused, "ignore": unused, "exclude": unused,
}

// partOf returns the part that a cell names, or unused for any other word.
func partOf(cell string) int32 {
	if part, known := partWords[strings.ToLower(cell)]; known {
		return part
	}
	return unused
}

// marksParts reports whether most of a column's cells say train or test.
func marksParts(cells []string) bool {
	marked := 0
	for _, cell := range cells {
		if partOf(cell) != unused {
			marked++
		}
	}
	return 2*marked > len(cells)
}

// splitColumns lists the columns, other than those that skip accepts, that mark rows as train or test.
func (f *file) splitColumns(skip func(c int) bool) (columns []int) {
	for c, cells := range f.firstCells(skip) {
		if marksParts(cells) {
			columns = append(columns, c)
		}
	}
	return columns
}

// markedTestFrom returns the time from which a column of station data says test, if it says train at all the times before.
func (t *Table) markedTestFrom(f *file, column int) string {
	var partAt []int32 // by line
	f.scan(func(line int, cells []string) bool {
		partAt = append(partAt, make([]int32, line+1-len(partAt))...)
		partAt[line] = partOf(cells[column])
		return true
	})
	first := slices.IndexFunc(t.Lines, func(line int32) bool { return partAt[line] != Train })
	if first <= 0 || t.Steps[first-1] == t.Steps[first] || slices.ContainsFunc(t.Lines[first:], func(line int32) bool { return partAt[line] != Test }) {
		return ""
	}
	return t.TimeText(t.Clock, int(t.Steps[first]))
}

// divisionKeys returns the columns that the keys split, fold and group name, in that order.
func (s Source) divisionKeys() []string { return []string{s.Split, s.Fold, s.Group} }

// readDivision reads the given split or folds, and the groups. The columns that are taken hold the inputs and the value.
func (t *Table) readDivision(f *file, taken []int) error {
	if t.Source.TestFile != "" {
		return t.divideByFile(f)
	}
	if err := t.readLabels(f, "split", t.Source.Split, taken, t.readSplit); err != nil {
		return err
	}
	if err := t.readLabels(f, "fold", t.Source.Fold, taken, t.readFolds); err != nil {
		return err
	}
	return t.readLabels(f, "group", t.Source.Group, f.measured, t.readGroups)
}

// readLabels finds the column that a key names, if it is set, and reads it.
func (t *Table) readLabels(f *file, key, name string, taken []int, read func(f *file, c int) error) error {
	if name == "" {
		return nil
	}
	c, err := f.column(name)
	switch {
	case err != nil:
	case slices.Contains(taken, c):
		err = fmt.Errorf("column %q is also an input or the value", f.header[c])
	default:
		if err = f.require(c); err == nil {
			err = read(f, c)
		}
	}
	if err != nil {
		return fmt.Errorf("data.%s: %w", key, err)
	}
	return nil
}

// divideByFile makes the rows of the last file the test rows.
func (t *Table) divideByFile(f *file) error {
	last := len(f.parts) - 1
	for _, line := range t.Lines {
		t.Part = append(t.Part, int32(count(int(line) > f.before[last])))
	}
	if !slices.Contains(t.Part, Test) {
		return fmt.Errorf("data.test_file: %s has no row without a gap; it needs the inputs and the values", f.fileNames[last])
	}
	if !slices.Contains(t.Part, Train) {
		return fmt.Errorf("data.file: %s has no row without a gap", f.fileNames[0])
	}
	return t.readLabels(f, "group", t.Source.Group, f.measured, t.readGroups)
}

func (t *Table) readSplit(f *file, c int) error {
	words, places, err := f.wordColumn(c)
	if err != nil {
		return err
	}
	rows, parts := f.rowIndex(), make([]int32, len(words))
	var others []string
	for k, word := range words {
		part, known := partWords[strings.ToLower(word)]
		if !known {
			first := slices.Index(places, float64(k))
			if isMistyped(word) || !slices.Contains(places[first+1:], float64(k)) {
				return f.errorAt(int(rows[first]), "%q in column %q is neither train nor test; correct it, or empty the cell to leave the row unused", shortened(word), f.header[c])
			}
			part, others = unused, append(others, word)
		}
		parts[k] = part
	}
	var kept []int
	var sides []int32
	for i, place := range rows.pick(places, t.Lines) {
		if !math.IsNaN(place) && parts[int(place)] != unused {
			kept, sides = append(kept, i), append(sides, parts[int(place)])
		}
	}
	for side, word := range []string{Train: "train", Test: "test"} {
		if !slices.Contains(sides, int32(side)) {
			return fmt.Errorf("no complete row of %s has %q in column %q, which holds %s", f.name, word, f.header[c], quoted(words))
		}
	}
	if others != nil {
		t.Warnings = append(t.Warnings, fmt.Sprintf("Rows with %s in column %q are neither train nor test, and are unused.", quoted(others), f.header[c]))
	}
	t.dropped(len(t.Values)-len(kept), "row", "in neither train nor test")
	t.selectRecords(kept)
	t.Part = sides
	return nil
}

// isMistyped reports whether a word is nearly train or test, or starts as one of them.
func isMistyped(word string) bool {
	word = strings.ToLower(word)
	return slices.ContainsFunc([]string{"train", "test"}, func(right string) bool {
		return levenshtein.ComputeDistance(word, right) <= 2 && len(word) > 2 || strings.HasPrefix(word, right)
	})
}

func (t *Table) readFolds(f *file, c int) error {
	names, places, err := f.foldColumn(c)
	if err != nil {
		return err
	}
	if len(names) < 2 || len(names) > MaxSplits {
		return fmt.Errorf("column %q of %s names %s, and there must be from 2 to %d", f.header[c], f.name, Counted(len(names), "fold"), MaxSplits)
	}
	if t.Part, err = t.labelsOf(f, c, places); err != nil {
		return err
	}
	t.FoldNames = names
	for k, name := range names {
		if !slices.Contains(t.Part, int32(k)) {
			return fmt.Errorf("fold %q of %s is empty, since each of its rows has a gap", name, f.name)
		}
	}
	if skipped, ok := skippedNumber(names); ok && len(t.Source.Rows) == 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("Fold %d is empty: column %q goes from %s to %s without it.", skipped, f.header[c], names[0], names[len(names)-1]))
	}
	return nil
}

// foldColumn is wordColumn for a column that may hold numbers: those are in numerical order, and 1.0 is 1.
func (f *file) foldColumn(c int) (names []string, places []float64, err error) {
	if f.holdsWords(c) {
		return f.wordColumn(c)
	}
	if places, err = f.numberColumn(c); err != nil {
		return nil, nil, err
	}
	numbers := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(places), math.IsNaN))))
	for i, x := range places {
		if k, ok := slices.BinarySearch(numbers, x); ok {
			places[i] = float64(k)
		}
	}
	for _, x := range numbers {
		names = append(names, strconv.FormatFloat(x, 'f', -1, 64))
	}
	return names, places, nil
}

// skippedNumber returns the first number that folds counted from 0 or 1 pass over.
func skippedNumber(names []string) (int, bool) {
	if names[0] != "0" && names[0] != "1" {
		return 0, false
	}
	next := count(names[0] == "1")
	for _, name := range names {
		if name != strconv.Itoa(next) {
			return next, isDigits(name)
		}
		next++
	}
	return 0, false
}

func (t *Table) readGroups(f *file, c int) error {
	_, places, err := f.wordColumn(c)
	if err == nil {
		t.Group, err = t.labelsOf(f, c, places)
	}
	return err
}

// labelsOf returns each record's entry in a column of places, which may have no gap there.
func (t *Table) labelsOf(f *file, c int, places []float64) ([]int32, error) {
	labels := make([]int32, len(t.Lines))
	for i, place := range f.rowIndex().pick(places, t.Lines) {
		if math.IsNaN(place) {
			return nil, f.errorAt(int(t.Lines[i]), "the row has nothing in column %q; fill the cell, or remove the row", f.header[c])
		}
		labels[i] = int32(place)
	}
	return labels, nil
}

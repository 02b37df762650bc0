package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/vec"
)

// Labels of rows that summarise other rows. Those of otherSummaries count only beside one of totalLabels.
var (
	totalLabels    = strings.Fields("total totals subtotal sum average avg mean median gesamt summe totaal totale")
	otherSummaries = strings.Fields("min max minimum maximum count sd std stdev")
)

// label returns a row's first cell that is not empty.
func label(cells []string) string {
	for _, cell := range cells {
		if cell != "" {
			return cell
		}
	}
	return ""
}

// hasWord reports whether a label starts or ends with one of the words, as "Total:" and "Grand Total" do.
func hasWord(label string, words []string) bool {
	if len(label) < 2 || isDigit(label[len(label)-1]) {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimSuffix(label, ":"), " ")
	last := strings.TrimSuffix(label[strings.LastIndexByte(label, ' ')+1:], ":")
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(first) && strings.EqualFold(word, first) || len(word) == len(last) && strings.EqualFold(word, last)
	})
}

// totalRows recognises the rows that a spreadsheet adds to summarise the others.
type totalRows struct {
	time    int             // the first column of the time, or absent
	isData  map[string]bool // labels that stand among the data
	dropped map[int]string  // labels, by line
}

func newTotalRows() *totalRows {
	return &totalRows{time: absent, isData: map[string]bool{}, dropped: map[int]string{}}
}

// drops reports whether a row is a summary: it is labelled as one, and either has no time or stands below the table.
// A label that also stands among the data, as a station or a category named Total does, is data throughout.
func (t *totalRows) drops(f *file, row cursor, cells []string) bool {
	if t == nil {
		return false
	}
	name := label(cells)
	isTotal := hasWord(name, totalLabels)
	if !isTotal && !hasWord(name, otherSummaries) {
		return false
	}
	_, afterTotal := t.dropped[row.line-1]
	timeless := t.time != absent && (cells[t.time] == "" || cells[t.time] == name)
	isSummary := isTotal && timeless || !t.isData[name] && endsWithTotals(row, f.parts[f.part].named, afterTotal)
	if !isSummary {
		t.isData[name] = true
		return false
	}
	t.dropped[row.line] = name
	return true
}

// endsWithTotals reports whether the rows from start on are a few summaries, each with its own label, and then only notes.
func endsWithTotals(start cursor, width int, hasTotal bool) bool {
	var labels []string
	rows := start.reader()
	for len(labels) < maxNotes && rows.next() {
		name := label(rows.cells)
		switch {
		case slices.Contains(labels, name):
			return false
		case hasWord(name, totalLabels):
			hasTotal = true
		case !hasWord(name, otherSummaries):
			return hasTotal && onlyNotesFrom(rows.row, width)
		}
		labels = append(labels, name)
	}
	return hasTotal && len(labels) < maxNotes
}

// describe lists the rows that were dropped.
func (t *totalRows) describe(f *file) string {
	var rows []string
	for _, line := range slices.Sorted(maps.Keys(t.dropped)) {
		rows = append(rows, fmt.Sprintf("%q (%s)", shortened(t.dropped[line]), f.lineText(line)))
	}
	return Listed(rows)
}

// checkSubtotals refuses a row, labelled as a total, whose value is the sum of the rows above it
// or below it as far as the next such row, or of all the other rows. Labelled holds the places of those rows.
func (t *Table) checkSubtotals(labelled []int) error {
	if len(labelled) == 0 {
		return nil
	}
	edges := slices.Concat([]int{-1}, labelled, []int{len(t.Values)})
	blocks := make([][]float64, len(edges)-1)
	for k := range blocks {
		blocks[k] = t.Values[edges[k]+1 : edges[k+1]]
	}
	others := slices.Concat(blocks...)
	all := vec.Sum(others)
	for k, i := range labelled {
		isSum := func(sum float64, n int) bool {
			return n > 2 && sum != 0 && math.Abs(t.Values[i]-sum) <= 1e-4*math.Abs(sum)
		}
		if isSum(vec.Sum(blocks[k]), len(blocks[k])) || isSum(vec.Sum(blocks[k+1]), len(blocks[k+1])) || isSum(all, len(others)) {
			return fmt.Errorf("%s: the row is a total of other rows, and no observation; remove it, or choose the rows with data.rows", t.Where(t.Lines[i]))
		}
	}
	return nil
}

package table

import (
	"cmp"
	"slices"

	"github.com/covlab/covlab/internal/rng"
)

// sortRows puts plain rows in an order that does not depend on the file's, and numbers their groups.
// Rows are sorted by their inputs. Rows with the same inputs are sorted by their other cells and then shuffled
// in a fixed way, so that the first few of them, which a search for neighbours finds, are a fair sample.
func (t *Table) sortRows() {
	byInputs := byColumns(t.InputValues...)
	explanatory := slices.Clone(t.InputValues)
	for _, covariate := range t.Covariates {
		explanatory = append(explanatory, covariate.Values)
	}
	alike, byLabels, byValue := byColumns(explanatory...), byColumns(t.Group, t.Part), byColumns(t.Values)
	order := sortedOrder(len(t.Values), func(a, b int) int {
		if c := alike(a, b); c != 0 {
			return c
		}
		return cmp.Or(byLabels(a, b), byValue(a, b), a-b)
	})
	t.Replicates = numberRuns(order, func(a, b int) bool { return alike(a, b) == 0 && !t.Source.AsVersion1 })
	if t.Group == nil {
		t.Group = slices.Clone(t.Replicates)
	}
	for low, high := 0, 0; low < len(order) && !t.Source.AsVersion1; low = high {
		for high < len(order) && byInputs(order[low], order[high]) == 0 {
			high++
		}
		if tied := order[low:high]; len(tied) > 1 {
			copy(tied, permuted(tied, rng.New(0, rng.Ties, low).Perm(len(tied))))
		}
	}
	t.selectRecords(order)
	t.RowNumbers = slices.Clone(t.Sites)
	for i := range t.Sites {
		t.Sites[i] = int32(i)
	}
}

// byColumns compares two rows by each column in turn. A nil column plays no part.
func byColumns[T cmp.Ordered](columns ...[]T) func(a, b int) int {
	return func(a, b int) int {
		for _, column := range columns {
			if column != nil && column[a] != column[b] {
				return cmp.Compare(column[a], column[b])
			}
		}
		return 0
	}
}

// numberRuns gives each row the number of its run of like rows in an order.
func numberRuns(order []int, alike func(a, b int) bool) []int32 {
	numbers := make([]int32, len(order))
	for k := 1; k < len(order); k++ {
		numbers[order[k]] = numbers[order[k-1]] + int32(count(!alike(order[k-1], order[k])))
	}
	return numbers
}

package data

import (
	"fmt"
	"math"
	"slices"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/rng"
)

// splitRows divides the rows of a plain regression. No value plays a part, nor does the order of the file.
func (s *Set) splitRows() error {
	t := s.Table
	index, err := s.Preparation.splitIndex(t)
	if err != nil {
		return err
	}
	var key string
	var held func(i int) bool
	switch s.SplitKind {
	case GivenSplit:
		key, held = "the given split", func(i int) bool { return t.Part[i] == table.Test }
	case GivenFold:
		key, held = fmt.Sprintf("fold %q", t.FoldNames[index]), func(i int) bool { return int(t.Part[i]) == index }
	case LaterPart:
		key = "data.test_from"
		held, err = s.fromFirstInput()
	default:
		key = "data.test_share"
		held, err = s.atRandom(index)
	}
	if err != nil {
		return err
	}
	s.Train, s.Test = s.All.Filter(func(i int) bool { return !held(i) }), s.All.Filter(held)
	if s.Train.Len() < 2 {
		return fmt.Errorf("%s leaves fewer than 2 of the %s to train on", key, table.Counted(s.All.Len(), "row"))
	}
	if s.SplitKind != RandomSplit {
		s.warnOfLeaks()
	}
	return nil
}

// fromFirstInput holds out the rows whose first input is at least data.test_from.
func (s *Set) fromFirstInput() (held func(i int) bool, err error) {
	t := s.Table
	x := t.InputValues[0] // in rising order
	from, ok := t.ParseInput(0, string(s.Preparation.TestFrom))
	if !ok {
		return nil, fmt.Errorf("data.test_from must be a value of the first input, %q, such as %s, not %q", t.Inputs[0], t.InputText(0, x[len(x)/2]), s.Preparation.TestFrom)
	}
	if from <= x[0] || from > x[len(x)-1] {
		return nil, fmt.Errorf("data.test_from leaves nothing to train on or nothing to test on: %q runs from %s to %s",
			t.Inputs[0], t.InputText(0, x[0]), t.InputText(0, x[len(x)-1]))
	}
	return func(i int) bool { return x[i] >= from }, nil
}

// atRandom holds out groups in a random order, until the next would take the test rows further from their share.
func (s *Set) atRandom(index int) (held func(i int) bool, err error) {
	const fewGroups = 5
	p, source := s.Preparation, s.Table.Source
	of, sizes := s.Groups(s.All)
	what, advice := "distinct inputs", "Rows with the same inputs stay together, unless data.group names a column that tells them apart."
	if source.Group != "" {
		what, advice = fmt.Sprintf("groups in %q", source.Group), "The score of so few says little about others."
	}
	if len(sizes) == 1 && s.All.Len() > 1 {
		return nil, fmt.Errorf("data.test_share cannot split the rows, since they make one group: they need two or more %s", what)
	}
	rank, byRank := rng.New(p.SplitSeed, rng.Split, index).Perm(len(sizes)), make([]int, len(sizes))
	for group, size := range sizes {
		byRank[rank[group]] = size
	}
	wanted := int(math.Round(p.TestShare * float64(s.All.Len())))
	taken, rows := 1, byRank[0]
	for taken < len(byRank) && 2*rows+byRank[taken] <= 2*wanted && (byRank[taken] == 1 || taken < len(byRank)-1) {
		taken, rows = taken+1, rows+byRank[taken]
	}
	if taken < fewGroups && rows >= 2*fewGroups {
		s.warn("A random split holds out fewer than %d of the %d %s. %s", fewGroups, len(sizes), what, advice)
	}
	return func(i int) bool { return rank[of[i]] < taken }, nil
}

// Groups numbers from 0 the groups of some of the set's rows, which no random split or fold may part.
// It returns each row's group, and each group's number of rows.
func (s *Set) Groups(rows *Observations) (of, sizes []int) {
	labels := rows.Site
	if s.Table != nil && s.Table.Group != nil {
		labels = Pick(nil, s.Table.Group, rows.Site)
	}
	present := slices.Compact(slices.Sorted(slices.Values(labels)))
	of, sizes = make([]int, len(labels)), make([]int, len(present))
	for i, label := range labels {
		of[i], _ = slices.BinarySearch(present, label)
		sizes[of[i]]++
	}
	return of, sizes
}

// rowContent is equal for identical rows.
type rowContent struct {
	replicates int32
	value      float64
}

// Repeats counts the rows of a plain regression that are identical to an earlier one, and the test rows that are identical to a training row.
func (s *Set) Repeats() (all, acrossSplit int) {
	t := s.Table
	if t.Replicates == nil || int(slices.Max(t.Replicates)) == s.All.Len()-1 {
		return 0, 0
	}
	content := func(site int32) rowContent { return rowContent{t.Replicates[site], t.Values[site]} }
	distinct := map[rowContent]bool{}
	for _, site := range s.All.Site {
		distinct[content(site)] = true
	}
	if s.SplitKind != NoSplit {
		acrossSplit = countShared(s.Train, s.Test, content)
	}
	return s.All.Len() - len(distinct), acrossSplit
}

// countShared counts the test rows that share a key with a training row.
func countShared[K comparable](train, test *Observations, key func(site int32) K) (n int) {
	trained := map[K]bool{}
	for _, site := range train.Site {
		trained[key(site)] = true
	}
	for _, site := range test.Site {
		if trained[key(site)] {
			n++
		}
	}
	return n
}

// warnOfLeaks names what a split that covlab did not draw puts on both of its sides.
func (s *Set) warnOfLeaks() {
	t := s.Table
	if _, across := s.Repeats(); across > 0 {
		s.warn("In %s, some test rows are identical to training rows, which flatters every model. The split is kept as given; `covlab data` counts them.", t.Name)
	}
	if t.Source.Group != "" && countShared(s.Train, s.Test, func(site int32) int32 { return t.Group[site] }) > 0 {
		s.warn("In %s, some groups of %q have both training and test rows. The split is kept as given.", t.Name, t.Source.Group)
	}
}

package data

import (
	"errors"
	"fmt"
	"math"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/rng"
)

// split sets Train and Test to parts of All.
func (s *Set) split() error {
	p, all := s.Preparation, s.All
	switch {
	case p.TestFrom == "" && p.TestShare == 0:
		s.Train, s.Test = all, all
		return nil
	case !all.Timed:
		return s.splitAtRandom()
	}
	key, first := "data.test_share", float64(all.To)-max(1, math.Round(p.TestShare*float64(all.To)))
	if p.TestFrom != "" {
		from, err := s.Table.ParseTime(string(p.TestFrom))
		if err != nil {
			return fmt.Errorf("data.test_from must be a time such as %s, not %q", s.Time(all.To/2), p.TestFrom)
		}
		key, first = "data.test_from", math.Ceil(s.clock.Step(from)-1e-6)
	}
	if !(first > 0 && first < float64(all.To)) {
		return fmt.Errorf("%s leaves nothing to train on or nothing to test on: the data run from %s to %s",
			key, s.Time(0), s.Time(all.To-1))
	}
	// A share of the period that holds under a tenth of its share of the values usually comes of one wrong date.
	_, trained := all.Span(0, int(first))
	if share := float64(trained) / float64(all.Len()); p.TestFrom == "" && (share < (1-p.TestShare)/10 || 1-share < p.TestShare/10) {
		return fmt.Errorf("data.test_share puts %d of the %d values in the training period, since they run from %s (%s) to %s (%s); "+
			"check those two times, or set data.test_from", trained, all.Len(), s.Time(0), s.where(0), s.Time(all.To-1), s.where(all.Len()-1))
	}
	s.Train, s.Test = all.Period(0, int(first)), all.Period(int(first), all.To)
	return nil
}

// splitAtRandom holds out rows at random. The table is sorted, so the file's order plays no part.
func (s *Set) splitAtRandom() error {
	p, n := s.Preparation, s.All.Len()
	if p.TestFrom != "" {
		return errors.New("a plain regression has no time for data.test_from; use data.test_share")
	}
	held := max(1, int(math.Round(p.TestShare*float64(n))))
	if n-held < 2 {
		return fmt.Errorf("data.test_share leaves fewer than 2 of the %s to train on", table.Counted(n, "row"))
	}
	rank := rng.New(p.SplitSeed, rng.Split, 0).Perm(n)
	s.Train = s.All.Filter(func(i int) bool { return rank[i] >= held })
	s.Test = s.All.Filter(func(i int) bool { return rank[i] < held })
	return nil
}

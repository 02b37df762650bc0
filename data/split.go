package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/internal/settings"
)

// Splitting is the part of an experiment's [data] table that says what to hold out. Source names any given split or folds.
type Splitting struct {
	TestFrom  Word    `toml:"test_from" help:"the first time of the test period, or the least first input of the test rows; overrides test_share"`
	TestShare float64 `toml:"test_share" min:"0" max:"0.99" help:"the share held out for scoring; 0 scores on the training data"`
	SplitSeed int64   `toml:"split_seed" min:"0" help:"seed of a plain regression's random splits"`
	Splits    int     `toml:"splits" min:"1" max:"1000" help:"so many random splits of a plain regression"`
	OnlySplit Word    `toml:"only_split" help:"takes one of the folds, or one of the random splits by its number"`

	whole bool // nothing is held out, whatever the files say
}

// SplitKind says how the test data were chosen.
type SplitKind int

// The kinds of split.
const (
	NoSplit     SplitKind = iota // the test data are the training data
	LaterPart                    // from a time on, or from a value of the first input on
	RandomSplit                  // of groups of rows
	GivenSplit                   // by a column or a file
	GivenFold
)

// Unsplit returns the same preparation with nothing held out.
func (p Preparation) Unsplit() Preparation {
	p.Splitting = Splitting{whole: true}
	return p
}

// Kind says how the settings split the data of a source. It refuses settings that ask for two kinds.
func (p Splitting) Kind(source Source) (SplitKind, error) {
	if p.whole {
		return NoSplit, nil
	}
	var keys []string
	kind, plain := LaterPart, len(source.Inputs) > 0
	if plain {
		kind = RandomSplit
	}
	for _, choice := range []struct {
		key   string
		given bool
		kind  SplitKind
	}{
		{"data.split", source.Split != "", GivenSplit}, {"data.test_file", source.TestFile != "", GivenSplit}, {"data.fold", source.Fold != "", GivenFold},
		{"data.splits", p.Splits > 1, RandomSplit}, {"data.test_from", p.TestFrom != "", LaterPart},
	} {
		if choice.given {
			keys, kind = append(keys, choice.key), choice.kind
		}
	}
	switch {
	case len(keys) > 1:
		return kind, fmt.Errorf("%s each say what to hold out; keep one", strings.Join(keys, " and "))
	case !plain && (kind != LaterPart || source.Group != ""):
		return kind, fmt.Errorf("%s is for a plain regression, which data.inputs makes; station data are split in time", append(keys, "data.group")[0])
	case p.Splits > 1 && p.TestShare == 0:
		return kind, errors.New("data.splits needs a data.test_share above 0")
	case p.OnlySplit != "" && kind != GivenFold && p.Splits < 2:
		return kind, errors.New("data.only_split chooses among the splits of data.fold or data.splits, and neither is set")
	case keys == nil && p.TestShare == 0:
		return NoSplit, nil
	}
	return kind, nil
}

// Several reports whether the settings ask for several splits of a source, and do not choose one.
func (p Splitting) Several(source Source) bool {
	return (source.Fold != "" || p.Splits > 1) && p.OnlySplit == "" && !p.whole
}

// SplitNames lists the values that OnlySplit can take: the table's folds, or the numbers of the random splits.
func (p Splitting) SplitNames(t *Table) []string {
	names := slices.Clone(t.FoldNames)
	for k := range p.Splits {
		if t.FoldNames == nil {
			names = append(names, strconv.Itoa(k+1))
		}
	}
	return names
}

// splitIndex returns the place of OnlySplit among the splits, or else 0.
func (p Splitting) splitIndex(t *Table) (int, error) {
	if p.OnlySplit == "" {
		return 0, nil
	}
	names := p.SplitNames(t)
	k := slices.Index(names, string(p.OnlySplit))
	if k < 0 {
		return 0, fmt.Errorf("data.only_split: there is no split %q%s", p.OnlySplit, settings.Suggest(string(p.OnlySplit), names[:min(len(names), 20)]))
	}
	return k, nil
}

// split sets Train and Test to parts of All.
func (s *Set) split() (err error) {
	source := s.Table.Source
	source.Inputs = s.Table.Inputs
	if s.SplitKind, err = s.Preparation.Kind(source); err != nil {
		return err
	}
	switch {
	case s.SplitKind == NoSplit:
		s.Train, s.Test = s.All, s.All
		return nil
	case s.All.Timed:
		return s.splitInTime()
	}
	return s.splitRows()
}

func (s *Set) splitInTime() error {
	p, all := s.Preparation, s.All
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

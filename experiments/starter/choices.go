package starter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/experiments"
)

// chooseSplit takes the split that a column of the file gives, unless the user has said what to hold out.
func chooseSplit(s *experiments.Setup, set *data.Set, given func(key string) bool) (chosen *data.Set, said []string) {
	t := set.Table
	if slices.ContainsFunc([]string{"split", "test_file", "fold", "splits", "split_seed", "test_from", "test_share"}, given) {
		return set, nil
	}
	say := func(format string, args ...any) []string { return []string{printable(fmt.Sprintf(format, args...))} }
	if len(t.SplitColumns) == 0 {
		if fold := slices.IndexFunc(t.Candidates, func(name string) bool { return strings.EqualFold(name, "fold") }); fold >= 0 && !t.Timed() {
			return set, say("The split is random. To score each fold of column %q in turn, set fold = %[1]q.", t.Candidates[fold])
		}
		return set, nil
	}
	column, source, p := t.SplitColumns[0], s.Source, s.Preparation
	setting, otherwise := fmt.Sprintf("split = %q", column), "The split is random"
	if t.Timed() {
		p.TestFrom = data.Word(t.MarkedTestFrom)
		setting, otherwise = fmt.Sprintf("test_from = %q", p.TestFrom), "The end of the period is held out"
		if p.TestFrom == "" {
			return set, say("%s, since column %q does not mark a training period and then a test period. With --inputs, rows can be split as it says.", otherwise, column)
		}
	} else {
		source.Split = column
	}
	split, err := data.Load(source, "", p)
	if err != nil {
		return set, say("%s, since column %q does not give a split: %v.", otherwise, column, err)
	}
	s.Source = source
	return split, say("Column %q marks the rows as train or test, so %s.", column, setting)
}

// choose settles the transform and the season from the training values, unless the user has given them.
// It returns the data as they are then prepared, and a sentence for each choice.
func choose(set *data.Set, given func(key string) bool) (chosen *data.Set, said []string) {
	adopt := func(p data.Preparation, format string, args ...any) {
		// The test part may hold what a choice cannot take, such as a negative value.
		if prepared, err := data.Prepare(set.Table, p); err == nil {
			set, said = prepared, append(said, fmt.Sprintf(format, args...))
		}
	}
	values := set.Train.WithValues(set.Originals(set.Train))
	if transform, skew := chooseTransform(values); !given("transform") && transform != "none" {
		for _, transform := range slices.Compact([]string{transform, "sqrt"}) {
			if p := set.Preparation; p.Transform == "none" {
				p.Transform = transform
				adopt(p, "The training values are never negative, and are skewed (%.2g), so transform = %q.", skew, transform)
			}
		}
	}
	if !set.All.Timed || given("season") || given("season_period") || given("season_harmonics") {
		return set, said
	}
	for i, y := range values.Value {
		values.Value[i] = set.All.Pipeline.Transform.Of(y)
	}
	if s := chooseSeason(set.Table.Clock, values); s.harmonics > 0 {
		p := set.Preparation
		p.Season, p.SeasonHarmonics, p.SeasonPeriod = "harmonic", s.harmonics, s.period
		adopt(p, `A %s cycle of %s explains %.0f%% of the training values' variance, so season = "harmonic".`,
			s.name, table.Counted(s.harmonics, "harmonic"), 100*s.explained)
	}
	return set, said
}

// offeredCovariates returns the columns that could be covariates and are not, as a TOML list, or "".
func offeredCovariates(t *data.Table) string {
	var names []string
	for _, name := range t.Candidates {
		if !notInput.MatchString(name) && !slices.ContainsFunc(t.Covariates, func(c table.Covariate) bool { return c.Name == name }) {
			names = append(names, strconv.Quote(name))
		}
	}
	if names == nil {
		return ""
	}
	return "[" + strings.Join(names, ", ") + "]"
}

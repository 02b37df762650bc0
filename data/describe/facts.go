package describe

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
)

func facts(set *data.Set) (list []result.Fact) {
	add := func(name, format string, args ...any) {
		list = append(list, result.Fact{Name: name, Text: fmt.Sprintf(format, args...)})
	}
	all := set.All
	add("Columns", "%s", set.Table.Columns)
	if all.Timed {
		add("Stations", "%d: %s", len(set.Names), table.Listed(set.Names))
	}
	if hasPlaces := !all.Timed || set.Table.Headers.X != ""; hasPlaces {
		add("Extent", "%s", extent(set))
	}
	if all.Timed {
		add("Period", "%s to %s, %d steps", set.Time(0), set.Time(all.To-1), all.To)
		add("Step", "%s", set.StepLength())
	}
	low, high, sum := set.Original(0), set.Original(0), 0.0
	for i := range all.Len() {
		x := set.Original(i)
		if sum += x; x < low || x > high {
			low, high = min(low, x), max(high, x)
		}
	}
	add("Values", "%d, from %s to %s, with mean %s", all.Len(), number(low, 6), number(high, 6), number(sum/float64(all.Len()), 5))
	if all.Timed {
		add("Gaps", "%s", gaps(all))
	}
	dropped := strings.Join(slices.Concat(set.Table.Dropped, set.Dropped), "; ")
	if dropped == "" {
		dropped = "nothing"
	}
	add("Dropped", "%s", dropped)
	if all, across := set.Repeats(); all > 0 {
		add("Repeats", "%s identical to an earlier one; test rows identical to a training row: %d", table.Counted(all, "row"), across)
	}
	add("Preparation", "%s", preparation(set))
	add("Split", "%s", split(set))
	return list
}

// number writes so many significant digits, with an exponent only for extreme sizes.
func number(x float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	if plain := strconv.FormatFloat(rounded, 'f', -1, 64); len(plain) <= 14 {
		return plain
	}
	return fmt.Sprint(rounded)
}

func extent(set *data.Set) string {
	var parts []string
	names, ranges := set.Bounds()
	for a, name := range names {
		low, high := number(ranges[a][0], 8), number(ranges[a][1], 8)
		if set.Table.IsDate(a) {
			low, high = set.Table.InputText(a, ranges[a][0]), set.Table.InputText(a, ranges[a][1])
		}
		parts = append(parts, fmt.Sprintf("%s %s to %s", name, low, high))
	}
	text := strings.Join(parts, ", ")
	if !set.All.Timed || set.All.Axes[0].Unit != "km" {
		return text
	}
	west, east := vec.Range(set.All.Sites[0])
	south, north := vec.Range(set.All.Sites[1])
	return fmt.Sprintf("%s: %s km east to west, %s km north to south", text, number(east-west, 4), number(north-south, 4))
}

func gaps(all *data.Observations) string {
	cells := all.To * all.SiteCount()
	if cells == all.Len() {
		return "none"
	}
	empty := all.To - 1
	for i := 1; i < all.Len(); i++ {
		if all.Step[i] != all.Step[i-1] {
			empty--
		}
	}
	missing := cells - all.Len()
	return fmt.Sprintf("%d of %d values (%s%%); steps with no value at all: %d", missing, cells, number(100*float64(missing)/float64(cells), 3), empty)
}

func preparation(set *data.Set) string {
	p := set.Preparation
	var steps []string
	if p.Multiply != 1 {
		steps = append(steps, "multiplied by "+number(p.Multiply, 6))
	}
	if p.Offset != 0 {
		steps = append(steps, number(p.Offset, 6)+" added")
	}
	scaling := map[string]string{"zscore": "z-scores", "mean": "mean subtracted"}[p.Scaling]
	if scaling != "" && set.All.Timed {
		scaling += " by station"
	}
	season := map[string]string{
		"polynomial":   fmt.Sprintf("a polynomial season of degree %d subtracted", p.SeasonDegree),
		"harmonic":     fmt.Sprintf("a harmonic season of order %d subtracted", p.SeasonHarmonics),
		"calendar-day": "calendar means subtracted",
	}[p.Season]
	if season != "" && len(set.Names) > 1 {
		season += map[string]string{"station": " by station", "pooled": " from all stations alike"}[p.SeasonBy]
	}
	steps = append(steps, map[string]string{"sqrt": "square roots", "log": "logarithms"}[p.Transform], season, scaling)
	if steps = slices.DeleteFunc(steps, func(step string) bool { return step == "" }); len(steps) == 0 {
		return "none"
	}
	return strings.Join(steps, ", then ")
}

func split(set *data.Set) string {
	train, test := set.Train, set.Test
	switch {
	case train == test:
		return "none: all the values are training data"
	case !train.Timed:
		return fmt.Sprintf("%d rows to train on and %d to test on, %s", train.Len(), test.Len(), howChosen(set))
	}
	return fmt.Sprintf("trained on %s to %s (%d values), tested on %s to %s (%d)",
		set.Time(train.From), set.Time(train.To-1), train.Len(), set.Time(test.From), set.Time(test.To-1), test.Len())
}

// howChosen says how the test rows of a plain regression were chosen.
func howChosen(set *data.Set) string {
	p, t := set.Preparation, set.Table
	switch set.SplitKind {
	case data.LaterPart:
		return fmt.Sprintf("where %q is %s or more", t.Inputs[0], p.TestFrom)
	case data.GivenSplit:
		return "as given by " + cmp.Or(t.Source.Split, filepath.Base(t.Source.TestFile))
	case data.GivenFold:
		return fmt.Sprintf("in fold %s of the %d given by %s", cmp.Or(string(p.OnlySplit), t.FoldNames[0]), len(t.FoldNames), t.Source.Fold)
	default:
	}
	how := "at random"
	if t.Source.Group != "" {
		how += " by " + t.Source.Group
	}
	if p.Splits > 1 {
		how += fmt.Sprintf(", in split %s of %d", cmp.Or(string(p.OnlySplit), "1"), p.Splits)
	}
	return how
}

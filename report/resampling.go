package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/covlab/covlab/result"
)

// fewSeeds is the number of seeds below which an interval is called out as rough.
const fewSeeds = 5

// resampling collects estimates, to say what their intervals cover.
type resampling struct {
	seeds, splits, parts, stations []int
	overlapping                    bool
	lengthened, tooShort           bool
	units                          []string
	dropped                        int
}

func (r *resampling) add(e result.Estimate) {
	if e.Seeds > 0 {
		r.seeds = append(r.seeds, e.Seeds)
	}
	if e.Splits > 0 {
		r.splits, r.overlapping = append(r.splits, e.Splits), r.overlapping || e.Overlapping
	}
	if e.Parts > 0 {
		if !strings.Contains(e.PartUnit, "blocks") && !strings.Contains(e.PartUnit, "batches") {
			e.PartUnit = "blocks of " + e.PartUnit
		}
		r.parts, r.units = append(r.parts, e.Parts), append(r.units, e.PartUnit)
	}
	if e.Stations > 0 {
		r.stations = append(r.stations, e.Stations)
	}
	r.lengthened, r.tooShort = r.lengthened || e.Lengthened, r.tooShort || e.TooShort
	r.dropped = max(r.dropped, e.Dropped)
}

func countRange(counts []int) string {
	if low, high := slices.Min(counts), slices.Max(counts); low < high {
		return fmt.Sprintf("%d to %d", low, high)
	}
	return strconv.Itoa(counts[0])
}

func (r *resampling) note() string {
	var over []string
	if several := slices.DeleteFunc(slices.Clone(r.seeds), func(n int) bool { return n < 2 }); len(several) > 0 {
		over = append(over, "seeds ("+countRange(several)+")")
	}
	if r.splits != nil {
		over = append(over, "splits ("+countRange(r.splits)+")")
	}
	if r.parts != nil {
		over = append(over, strings.Join(distinct(r.units), " or ")+" ("+countRange(r.parts)+")")
	}
	if r.stations != nil {
		over = append(over, "left-out stations ("+countRange(r.stations)+")")
	}
	note := "Nothing could be resampled, so there are no intervals."
	if over != nil {
		note = "Intervals are 95%, and resample " + listed(over) + "."
	}
	if r.overlapping {
		note += " They allow for the overlap of the splits' training sets."
	}
	switch {
	case slices.Contains(r.seeds, 1) && slices.Max(r.seeds) > 1:
		note += " Too few seeds: some of these rest on a single one, and say nothing about the others."
	case slices.Contains(r.seeds, 1):
		note += " Too few seeds: a result from one seed says nothing about other seeds."
	case r.seeds != nil && slices.Min(r.seeds) < fewSeeds:
		note += fmt.Sprintf(" Too few seeds: an interval from fewer than %d is rough.", fewSeeds)
	}
	switch {
	case r.tooShort:
		note += " Some scores stay correlated over most of the period: their intervals are rough. A difference that stays so correlated is never called clear."
	case r.lengthened:
		note += " Blocks are merged where neighbours are correlated."
	}
	if r.dropped > 0 {
		note += fmt.Sprintf(" Comparisons leave out up to %s in which the two sides failed on different subsamples.", count(r.dropped, "block"))
	}
	return note
}

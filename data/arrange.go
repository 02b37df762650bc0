package data

import (
	"fmt"
	"slices"
	"strings"

	"github.com/covlab/covlab/internal/vec"
)

// arrange numbers the stations by name and the times by step, and puts the records in that order.
func (p *panel) arrange() error {
	times, err := p.times.read(&p.style)
	if err != nil {
		return err
	}
	var steps []int32
	if p.clock, steps, err = p.times.steps(times, p.style.numbers, p.source.Step); err != nil {
		return err
	}
	if p.style.firstYear != 0 {
		p.warnings = append(p.warnings, fmt.Sprintf("Two-digit years are read as %d to %d; data.century sets another century.",
			p.style.firstYear, civil(slices.Max(times)).Year()))
	}
	order := sortedOrder(len(p.stations), func(a, b int) int { return compareNames(p.stations[a].name, p.stations[b].name) })
	rank, sorted := make([]int32, len(order)), make([]station, len(order))
	for k, site := range order {
		rank[site], sorted[k] = int32(k), p.stations[site]
		sorted[k].name = strings.Clone(sorted[k].name)
	}
	p.stations = sorted
	observed := make([]bool, len(order))
	for i, site := range p.site {
		p.site[i], p.step[i] = rank[site], steps[p.step[i]]
		observed[rank[site]] = true
	}
	p.records = p.sorted(len(order), int(slices.Max(steps))+1)

	var empty []string
	for site, st := range p.stations {
		if !observed[site] {
			empty = append(empty, st.name)
		}
	}
	p.dropped(len(empty), "station", "with no values: "+Listed(empty))
	p.dropped(len(p.unplaced), "column", "of no known station: "+Listed(p.unplaced))
	return p.mergeDuplicates()
}

func sortedOrder(n int, compare func(a, b int) int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, compare)
	return order
}

// sorted returns the records by step and then site, and otherwise as they were: a counting sort on each.
func (r records) sorted(sites, steps int) records {
	inOrder := true
	for i := 1; i < len(r.step) && inOrder; i++ {
		inOrder = r.step[i-1] < r.step[i] || r.step[i-1] == r.step[i] && r.site[i-1] <= r.site[i]
	}
	if inOrder {
		return r
	}
	spare := newRecords(len(r.value))
	spare = spare.first(len(r.value))
	if !slices.IsSorted(r.site) {
		r.scatter(spare, r.site, sites)
		r, spare = spare, r
	}
	r.scatter(spare, r.step, steps)
	return spare
}

func (r records) scatter(dst records, keys []int32, kinds int) {
	next := make([]int32, kinds+1)
	for _, k := range keys {
		next[k+1]++
	}
	for k := range kinds {
		next[k+1] += next[k]
	}
	for i, k := range keys {
		dst.set(int(next[k]), &r, i)
		next[k]++
	}
}

// mergeDuplicates leaves one record for each station and step.
func (p *panel) mergeDuplicates() error {
	r, rule := p.records, p.source.Duplicates
	kept, equal, unequal := 0, 0, 0
	for low, high := 0, 0; low < len(r.value); low, kept = high, kept+1 {
		differs := absent
		for high = low + 1; high < len(r.value) && r.site[high] == r.site[low] && r.step[high] == r.step[low]; high++ {
			if differs == absent && r.value[high] != r.value[low] {
				differs = high
			}
		}
		if kept != low {
			r.set(kept, &r, low)
		}
		if differs == absent {
			equal += high - low - 1
			continue
		}
		unequal += high - low - 1
		switch values := r.value[low:high]; rule {
		case "first":
		case "last":
			r.set(kept, &r, high-1)
		case "mean":
			slices.Sort(values) // so that the order of the rows plays no part
			r.value[kept] = vec.Sum(values) / float64(len(values))
		default:
			return p.conflict(low, differs)
		}
	}
	p.records = r.first(kept)
	p.dropped(equal, "repeat", "of an equal value, merged")
	p.dropped(unequal, "repeat", "of a station and time, merged by taking the "+rule)
	return nil
}

func (p *panel) conflict(a, b int) error {
	r, example := p.records, `"mean", "first" or "last"`
	if p.name == absent && len(p.stations) == 1 {
		example += `; or if a column names the stations, station = "COLUMN"`
	}
	return ask("duplicates", example, "%s lines %d and %d give station %q two values for %s, %v and %v",
		p.Name, r.line[a], r.line[b], p.stations[r.site[a]].name, p.clock.label(int(r.step[a])), r.value[a], r.value[b])
}

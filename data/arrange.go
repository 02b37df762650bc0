package data

import (
	"cmp"
	"fmt"
	"slices"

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
	count := make([]int, len(p.stations))
	for _, site := range p.site {
		count[site]++
	}
	rank := p.sortStations(count)
	observed := make([]bool, len(p.stations))
	for i, site := range p.site {
		p.site[i], p.step[i] = rank[site], steps[p.step[i]]
		observed[rank[site]] = true
	}
	p.records = p.sorted(len(p.stations), int(slices.Max(steps))+1)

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

// sortStations orders the stations by name, and returns each one's new number. Names at one position
// that differ only in case or punctuation are one station, under the spelling that has most values.
func (p *panel) sortStations(count []int) []int32 {
	all := p.stations
	for site := range all {
		all[site].name = tidyName(all[site].name)
	}
	order := sortedOrder(len(all), func(a, b int) int { return compareNames(all[a].name, all[b].name) })
	identities, chief := make([]station, len(all)), make(map[station]int, len(all))
	for _, site := range order {
		id := station{cmp.Or(key(all[site].name), all[site].name), all[site].x, all[site].y}
		if other, ok := chief[id]; !ok || count[site] > count[other] {
			chief[id] = site
		}
		identities[site] = id
	}
	rank := make([]int32, len(all))
	var merged []int
	p.stations = nil
	for _, site := range order {
		if other, ok := chief[identities[site]]; ok && other != site {
			merged = append(merged, site)
			continue
		}
		rank[site], p.stations = int32(len(p.stations)), append(p.stations, all[site])
	}
	var spellings []string
	for _, site := range merged {
		rank[site], spellings = rank[chief[identities[site]]], append(spellings, all[site].name)
	}
	p.dropped(len(merged), "other spelling", "of a station at the same position, merged: "+Listed(spellings))
	return rank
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
		example += `; or if a column names the stations, station = "COLUMN"; or for a plain regression, inputs = ["COLUMN", ...]`
	}
	return ask("duplicates", example, "%s lines %d and %d give station %q two values for %s, %v and %v",
		p.Name, r.line[a], r.line[b], p.stations[r.site[a]].name, p.clock.label(int(r.step[a])), r.value[a], r.value[b])
}

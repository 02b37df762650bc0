package table

import (
	"cmp"
	"fmt"
	"slices"
)

// arrange numbers the stations by name and the times by step, and puts the records in that order.
func (p *stationReader) arrange() error {
	times, err := p.times.read(&p.style)
	if err != nil {
		return err
	}
	var steps []int32
	if p.Clock, steps, err = p.times.steps(times, p.style.numbers, p.Source.Step); err != nil {
		return err
	}
	if err := p.checkStrayTimes(steps); err != nil {
		return err
	}
	if p.style.firstYear != 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("Two-digit years are read as %d to %d; data.century sets another century.",
			p.style.firstYear, Civil(slices.Max(times)).Year()))
	}
	count := make([]int, len(p.Stations))
	for _, site := range p.Sites {
		count[site]++
	}
	rank := p.sortStations(count)
	observed := make([]bool, len(p.Stations))
	for i, site := range p.Sites {
		p.Sites[i], p.Steps[i] = rank[site], steps[p.Steps[i]]
		observed[rank[site]] = true
	}
	p.Records = p.sorted(len(p.Stations), int(slices.Max(steps))+1)

	var empty []string
	for site, st := range p.Stations {
		if !observed[site] {
			empty = append(empty, st.Name)
		}
	}
	p.dropped(len(empty), "station", "with no values: "+Listed(empty))
	p.dropped(len(p.Unplaced), "column", "of no known station: "+Listed(p.Unplaced))
	return p.mergeDuplicates()
}

// sortStations orders the stations by name, and returns each one's new number. Names at one position
// that differ only in case or punctuation are one station, under the spelling that has most values.
func (p *stationReader) sortStations(count []int) []int32 {
	all := p.Stations
	for site := range all {
		all[site].Name = tidyName(all[site].Name)
	}
	order := sortedOrder(len(all), func(a, b int) int { return compareNames(all[a].Name, all[b].Name) })
	identities, mainSpelling := make([]Station, len(all)), make(map[Station]int, len(all))
	for _, site := range order {
		id := Station{cmp.Or(nameKey(all[site].Name), all[site].Name), all[site].X, all[site].Y}
		if other, ok := mainSpelling[id]; !ok || count[site] > count[other] {
			mainSpelling[id] = site
		}
		identities[site] = id
	}
	rank := make([]int32, len(all))
	var merged []int
	p.Stations = nil
	for _, site := range order {
		if other, ok := mainSpelling[identities[site]]; ok && other != site {
			merged = append(merged, site)
			continue
		}
		rank[site], p.Stations = int32(len(p.Stations)), append(p.Stations, all[site])
	}
	var spellings []string
	for _, site := range merged {
		rank[site], spellings = rank[mainSpelling[identities[site]]], append(spellings, all[site].Name)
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
func (r Records) sorted(sites, steps int) Records {
	inOrder := true
	for i := 1; i < len(r.Steps) && inOrder; i++ {
		inOrder = r.Steps[i-1] < r.Steps[i] || r.Steps[i-1] == r.Steps[i] && r.Sites[i-1] <= r.Sites[i]
	}
	if inOrder {
		return r
	}
	spare := newRecords(len(r.Values))
	spare = spare.first(len(r.Values))
	if !slices.IsSorted(r.Sites) {
		r.scatter(spare, r.Sites, sites)
		r, spare = spare, r
	}
	r.scatter(spare, r.Steps, steps)
	return spare
}

func (r Records) scatter(dst Records, keys []int32, kinds int) {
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

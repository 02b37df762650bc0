package eval

import (
	"slices"

	"github.com/covlab/covlab/data"
)

// sitesOf lists, in order, the sites that have an observation.
func sitesOf(o *data.Observations) []int32 {
	seen := make([]bool, o.SiteCount())
	for _, site := range o.Site {
		seen[site] = true
	}
	var sites []int32
	for site, observed := range seen {
		if observed {
			sites = append(sites, int32(site))
		}
	}
	return sites
}

// ranksOf returns the place in a list of each of so many sites, or -1.
func ranksOf(list []int32, sites int) []int32 {
	ranks := slices.Repeat([]int32{-1}, sites)
	for rank, site := range list {
		ranks[site] = int32(rank)
	}
	return ranks
}

package eval

import "slices"

// ranksOf returns the place in a list of each of so many sites, or -1.
func ranksOf(list []int32, sites int) []int32 {
	ranks := slices.Repeat([]int32{-1}, sites)
	for rank, site := range list {
		ranks[site] = int32(rank)
	}
	return ranks
}

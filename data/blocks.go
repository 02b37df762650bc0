package data

import (
	"cmp"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// Blocks cuts some of a plain regression's rows into at most so many contiguous blocks of about equal size.
// It halves them again and again across the input on which they spread most, measured against that input's
// whole range. Groups stay whole. It returns each row's block, and the number of blocks.
func (s *Set) Blocks(rows *Observations, most int) (of []int, count int) {
	groupOf, sizes := s.Groups(rows)
	c := cutter{sizes: sizes, blockOf: make([]int, len(sizes)), centres: s.groupCentres(rows, groupOf, sizes)}
	groups := make([]int, len(sizes))
	for g := range groups {
		groups[g] = g
	}
	c.cut(groups, min(most, len(groups)))
	return Pick(nil, c.blockOf, groupOf), c.count
}

// groupCentres returns each group's mean inputs, by input, in units of the input's range. East and north share one unit.
func (s *Set) groupCentres(rows *Observations, groupOf, sizes []int) [][]float64 {
	centres, ranges := make([][]float64, len(rows.Sites)), make([]float64, len(rows.Sites))
	for a, axis := range rows.Sites {
		centres[a] = make([]float64, len(sizes))
		for i, site := range rows.Site {
			centres[a][groupOf[i]] += axis[site] / float64(sizes[groupOf[i]])
		}
		low, high := vec.Range(centres[a])
		ranges[a] = high - low
	}
	if t := s.Table; t != nil && t.Geographic {
		widest := max(ranges[t.LonInput], ranges[t.LatInput])
		ranges[t.LonInput], ranges[t.LatInput] = widest, widest
	}
	for a, axis := range centres {
		for g := range axis {
			axis[g] /= cmp.Or(ranges[a], 1)
		}
	}
	return centres
}

// cutter puts groups in blocks.
type cutter struct {
	centres [][]float64
	sizes   []int
	blockOf []int
	count   int
}

// cut divides groups into so many blocks, which must be no more than the groups.
func (c *cutter) cut(groups []int, blocks int) {
	if blocks == 1 {
		for _, g := range groups {
			c.blockOf[g] = c.count
		}
		c.count++
		return
	}
	spread := func(axis []float64) float64 {
		low, high := vec.Range(Pick(nil, axis, groups))
		return high - low
	}
	widest := slices.MaxFunc(c.centres, func(a, b []float64) int { return cmp.Compare(spread(a), spread(b)) })
	slices.SortFunc(groups, func(a, b int) int { return cmp.Or(cmp.Compare(widest[a], widest[b]), a-b) })
	total, lower := 0, blocks/2
	for _, g := range groups {
		total += c.sizes[g]
	}
	at, rows := 0, 0
	for at < lower || at < len(groups)-(blocks-lower) && (2*rows+c.sizes[groups[at]])*blocks <= 2*total*lower {
		at, rows = at+1, rows+c.sizes[groups[at]]
	}
	c.cut(groups[:at], lower)
	c.cut(groups[at:], blocks-lower)
}

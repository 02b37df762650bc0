package eval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
)

// grouping says in which station and which block each target counts.
type grouping struct {
	station, block []int
	sizes          []int // targets of each station; plain regression has one station
	names          []string
	blocks         int
	subdivision    int
	unit           string

	byStation bool // a score is the mean of the stations' own, and is not pooled
	newSites  bool // other stations could have been left out, so they are resampled too
}

func newGrouping(set *data.Set, design Design, byStation bool) grouping {
	o := design.Targets
	g := grouping{station: make([]int, o.Len()), block: make([]int, o.Len()), byStation: byStation, newSites: design.NewSites}
	if !o.Timed {
		blocks := design.Blocks
		if blocks == nil {
			blocks = dealtBlocks(set, o)
		}
		g.sizes, g.block, g.blocks, g.subdivision, g.unit = []int{o.Len()}, blocks.Of, blocks.Count, blocks.Subdivision, blocks.Unit
		return g
	}
	span, horizon := 3, 1 // a target and the steps either side, which say most about it
	if window := design.Task(0).Window; window != nil {
		span, horizon = window.Steps(), max(1, -window.Last)
	}
	sites, calendar := o.ObservedSites(), result.NewCalendar(o.From, o.To, span).Subdivided(horizon)
	index := o.SiteIndex(sites)
	g.sizes, g.names, g.blocks, g.unit = make([]int, len(sites)), data.Pick(nil, set.Names, sites), calendar.Blocks, result.CalendarBlocks
	g.subdivision = calendar.Subdivision
	for i, site := range o.Site {
		g.station[i], g.block[i] = int(index[site]), calendar.Block(int(o.Step[i]))
		g.sizes[g.station[i]]++
	}
	return g
}

// score is a metric of all the targets, or the mean of the stations' own. A root, or a mean over stations, is not a
// mean over targets, so the blocks hold pseudo-values: the score plus the target's first-order influence on it.
// Their mean is the score, and resampling them moves it as resampling the targets would.
func (g grouping) score(m Metric, observed []float64, p data.Normals) result.Score {
	items, means := make([]float64, len(observed)), make([]float64, len(g.sizes))
	for i, y := range observed {
		items[i] = m.Rule(y, p.At(i))
		means[g.station[i]] += items[i]
	}
	n, stations := float64(len(items)), float64(len(means))
	pooled := vec.Sum(means) / n
	value, pooledSlope := m.of(pooled)
	own, slopes := make([]float64, len(means)), make([]float64, len(means))
	for s, size := range g.sizes {
		means[s] /= float64(size)
		own[s], slopes[s] = m.of(means[s])
		slopes[s] *= n / (stations * float64(size))
	}
	if g.byStation {
		value = vec.Sum(own) / stations
	}
	score := result.Score{Value: value, Blocks: result.NewTally(g.blocks), BlockUnit: g.unit, Subdivision: g.subdivision}
	if g.newSites {
		score.StationBlocks = result.NewTally(len(own))
	}
	for i, s := range g.station {
		influence := pooledSlope * (items[i] - pooled)
		ofStation := influence
		if g.byStation {
			influence, ofStation = slopes[s]*(items[i]-means[s]), (own[s]-value)*n/(stations*float64(g.sizes[s]))
		}
		score.Blocks.Add(g.block[i], value+influence)
		if g.newSites {
			score.StationBlocks.Add(s, value+ofStation)
		}
	}
	score.SE = score.Blocks.Merged(g.subdivision).StandardError()
	if g.newSites {
		score.SE = math.Hypot(score.SE, score.StationBlocks.StandardError())
	}
	if g.names != nil {
		score.ByStation, score.Stations = own, g.names
	}
	return score
}

// calibration is the coverage of central intervals at several levels.
func (g grouping) calibration(protocol string, observed []float64, p data.Normals) result.Coverages {
	c := result.Coverages{Protocol: protocol, Nominal: []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}}
	for _, level := range c.Nominal {
		z := distuv.UnitNormal.Quantile((1 + level) / 2)
		coverage := Metric{Rule: func(y float64, p data.Distribution) float64 { return covers(y, p, z) }}
		c.Observed = append(c.Observed, g.score(coverage, observed, p).Value)
	}
	return c
}

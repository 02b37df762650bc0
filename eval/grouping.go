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
}

func newGrouping(set *data.Set, design Design) grouping {
	o := design.Targets
	g := grouping{station: make([]int, o.Len()), block: make([]int, o.Len())}
	if !o.Timed {
		blocks := design.Blocks
		if blocks == nil {
			blocks = dealtBlocks(set, o)
		}
		g.sizes, g.block, g.blocks, g.subdivision, g.unit = []int{o.Len()}, blocks.Of, blocks.Count, blocks.Subdivision, blocks.Unit
		return g
	}
	span := 1
	if window := design.Task(0).Window; window != nil {
		span = window.Steps()
	}
	sites, calendar := o.ObservedSites(), result.NewCalendar(o.From, o.To, span).Subdivided(1)
	index := o.SiteIndex(sites)
	g.sizes, g.names, g.blocks, g.unit = make([]int, len(sites)), data.Pick(nil, set.Names, sites), calendar.Blocks, result.CalendarBlocks
	g.subdivision = calendar.Subdivision
	for i, site := range o.Site {
		g.station[i], g.block[i] = int(index[site]), calendar.Block(int(o.Step[i]))
		g.sizes[g.station[i]]++
	}
	return g
}

// score is the mean over stations of each station's own metric. That is not a mean over targets, so the blocks
// hold pseudo-values: the score plus the target's first-order influence on it. Their mean is the score, and
// resampling them moves it as resampling the targets would.
func (g grouping) score(m Metric, observed []float64, p data.Normals) result.Score {
	items, means := make([]float64, len(observed)), make([]float64, len(g.sizes))
	for i, y := range observed {
		items[i] = m.Rule(y, p.At(i))
		means[g.station[i]] += items[i]
	}
	own, slopes := make([]float64, len(means)), make([]float64, len(means))
	for s, size := range g.sizes {
		means[s] /= float64(size)
		own[s], slopes[s] = means[s], float64(len(observed))/float64(len(means)*size)
		if m.Root && means[s] > 0 {
			own[s] = math.Sqrt(means[s])
			slopes[s] /= 2 * own[s]
		}
	}
	score := result.Score{Value: vec.Sum(own) / float64(len(own)), Blocks: result.NewTally(g.blocks), BlockUnit: g.unit, Subdivision: g.subdivision}
	for i, s := range g.station {
		score.Blocks.Add(g.block[i], math.FMA(slopes[s], items[i]-means[s], score.Value))
	}
	score.SE = score.Blocks.Merged(g.subdivision).StandardError()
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

package eval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
)

// Prediction is a Gaussian for each of a list of points, on the prepared scale.
type Prediction struct {
	Mean, SD []float64
	NoSD     string   // why SD is nil
	Notes    []string // sentences that a reader must see
}

// rule scores one Gaussian prediction by its error and its sd. A metric is the mean of the scores, or its root.
type rule struct {
	name    string
	needsSD bool
	root    bool
	score   func(err, sd float64) float64
}

var rules = []rule{
	{name: "rmse", root: true, score: func(err, _ float64) float64 { return err * err }},
	{name: "mae", score: func(err, _ float64) float64 { return math.Abs(err) }},
	{name: "crps", needsSD: true, score: crps},
	{name: "log_score", needsSD: true, score: logScore},
	{name: "coverage95", needsSD: true, score: func(err, sd float64) float64 {
		if math.Abs(err) <= data.Z95*sd {
			return 1
		}
		return 0
	}},
}

// crps is the continuous ranked probability score, sd (z (2 Phi(z) - 1) + 2 phi(z) - 1/sqrt(pi)) with z = err/sd.
func crps(err, sd float64) float64 {
	if sd == 0 {
		return math.Abs(err)
	}
	z := err / sd
	return err*math.Erf(z/math.Sqrt2) + sd*(math.Sqrt2*vec.Exp(-z*z/2)-1)/math.SqrtPi
}

// logScore is the negative log density, so that lower is better, as for the other scores.
func logScore(err, sd float64) float64 {
	z := err / sd
	return z*z/2 + vec.Log(math.Sqrt2*math.SqrtPi*sd)
}

// ruleNames lists the metrics of a protocol that scores predictions.
func ruleNames(prefix string) []string {
	var names []string
	for _, r := range rules {
		names = append(names, prefix+r.name)
	}
	return names
}

// referenceNames lists the scores that such a protocol gives for its reference predictions.
func referenceNames(prefix string, references ...string) []string {
	var names []string
	for _, metric := range ruleNames(prefix) {
		for _, reference := range references {
			names = append(names, metric+"_"+reference)
		}
	}
	return names
}

// blankFindings gives no score for any of the metrics, for one reason.
func blankFindings(metrics []string, reason string) result.Findings {
	f := result.Findings{Blank: map[string]string{}}
	for _, metric := range metrics {
		f.Blank[metric] = reason
	}
	return f
}

// exam is the observations that a protocol asks to have predicted. Whoever predicts them, it does the scoring.
type exam struct {
	protocol, prefix string
	targets          *data.Observations
	window           int                   // steps that one prediction spans, its target included
	stations         []string              // names of all the sites; nil in plain regression
	references       map[string]Prediction // by name
}

// mark scores a prediction of the targets, and the reference predictions beside it.
func (e exam) mark(p Prediction) result.Findings {
	f := result.Findings{Scores: map[string]result.Score{}, Blank: map[string]string{}, Notes: p.Notes}
	g := e.grouping()
	for _, r := range rules {
		metric := e.prefix + r.name
		if r.needsSD && p.SD == nil {
			f.Blank[metric] = p.NoSD
		} else if score := g.score(r, e.targets.Value, p); vec.Finite(score.Value) && vec.Finite(score.SE) {
			f.Scores[metric] = score
		} else {
			f.Blank[metric] = "the score is infinite: an sd is zero, or an error is too large"
		}
		for name, reference := range e.references {
			if score := g.score(r, e.targets.Value, reference); vec.Finite(score.Value) && vec.Finite(score.SE) {
				f.Scores[metric+"_"+name] = score
			}
		}
	}
	if p.SD != nil {
		f.Calibration = []result.Coverages{g.calibration(e.protocol, e.targets.Value, p)}
	}
	return f
}

// grouping says in which station and which block each target counts.
type grouping struct {
	station, block []int
	sizes          []int // targets of each station; plain regression has one station
	names          []string
	blocks         int
	unit           string
}

func (e exam) grouping() grouping {
	const rowBlocks = 64
	o := e.targets
	g := grouping{station: make([]int, o.Len()), block: make([]int, o.Len())}
	if !o.Timed {
		// Rows are dealt out in turn, since a file is often sorted by an input.
		g.sizes, g.blocks, g.unit = []int{o.Len()}, min(o.Len(), rowBlocks), "rows"
		for i := range g.block {
			g.block[i] = i % g.blocks
		}
		return g
	}
	sites, days := o.ObservedSites(), newCalendar(o.From, o.To, e.window)
	rank := ranksOf(sites, o.SiteCount())
	g.sizes, g.blocks, g.unit = make([]int, len(sites)), days.count, "calendar blocks"
	for _, site := range sites {
		g.names = append(g.names, e.stations[site])
	}
	for i, site := range o.Site {
		g.station[i], g.block[i] = int(rank[site]), days.block(int(o.Step[i]))
		g.sizes[g.station[i]]++
	}
	return g
}

// score is the mean over stations of each station's own metric. That is not a mean over targets, so the blocks
// hold pseudo-values: the score plus the target's first-order influence on it. Their mean is the score, and
// resampling them moves it as resampling the targets would.
func (g grouping) score(r rule, values []float64, p Prediction) result.Score {
	items, means := make([]float64, len(values)), make([]float64, len(g.sizes))
	for i, value := range values {
		sd := 0.0
		if r.needsSD {
			sd = p.SD[i]
		}
		items[i] = r.score(value-p.Mean[i], sd)
		means[g.station[i]] += items[i]
	}
	metrics, slopes := make([]float64, len(means)), make([]float64, len(means))
	for s, size := range g.sizes {
		means[s] /= float64(size)
		metrics[s], slopes[s] = means[s], float64(len(values))/float64(len(means)*size)
		if r.root && means[s] > 0 {
			metrics[s] = math.Sqrt(means[s])
			slopes[s] /= 2 * metrics[s]
		}
	}
	score := result.Score{Value: vec.Sum(metrics) / float64(len(metrics)), Blocks: newTally(g.blocks), BlockUnit: g.unit}
	for i, s := range g.station {
		addTo(score.Blocks, g.block[i], math.FMA(slopes[s], items[i]-means[s], score.Value))
	}
	score.SE = blockError(score.Blocks)
	if g.names != nil {
		score.ByStation, score.Stations = metrics, g.names
	}
	return score
}

// calibration is the coverage of central intervals at several levels, as a mean over stations.
func (g grouping) calibration(protocol string, values []float64, p Prediction) result.Coverages {
	c := result.Coverages{Protocol: protocol, Nominal: []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}}
	inside := make([]float64, len(g.sizes))
	for _, level := range c.Nominal {
		reach := distuv.UnitNormal.Quantile((1 + level) / 2)
		clear(inside)
		for i, value := range values {
			if math.Abs(value-p.Mean[i]) <= reach*p.SD[i] {
				inside[g.station[i]]++
			}
		}
		for s, size := range g.sizes {
			inside[s] /= float64(size)
		}
		c.Observed = append(c.Observed, vec.Sum(inside)/float64(len(inside)))
	}
	return c
}

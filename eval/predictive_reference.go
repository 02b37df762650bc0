package eval

import (
	"math"

	"github.com/covlab/covlab/data"
)

// moments are running sums for a mean and a standard deviation (divisor n), by Welford's updates.
type moments struct{ count, mean, squares float64 }

func (m *moments) add(x float64) {
	before := x - m.mean
	m.count++
	m.mean += before / m.count
	m.squares = math.FMA(before, x-m.mean, m.squares)
}

func (m moments) sd() float64 { return math.Sqrt(m.squares / m.count) }

// siteMoments are moments for each site, and for all together.
type siteMoments struct {
	own    []moments
	pooled moments
}

func newSiteMoments(o *data.Observations) *siteMoments {
	return &siteMoments{own: make([]moments, o.SiteCount())}
}

func (s *siteMoments) add(site int32, x float64) {
	s.own[site].add(x)
	s.pooled.add(x)
}

// of falls back on the pooled moments for a site without spread, as is every row of plain regression.
func (s *siteMoments) of(site int32) moments {
	if s.own[site].squares > 0 {
		return s.own[site]
	}
	return s.pooled
}

// climatology predicts each target by its station's training mean and sd.
func climatology(train, targets *data.Observations) Prediction {
	levels := newSiteMoments(train)
	for i, value := range train.Value {
		levels.add(train.Site[i], value)
	}
	p := newPrediction(targets.Len(), true)
	for i, site := range targets.Site {
		level := levels.of(site)
		p.Mean[i], p.SD[i] = level.mean, level.sd()
	}
	return p
}

// persistence predicts each target by its station's latest value among the lags steps before it, and
// by climatology where there is none. Its sd is the root mean square error of doing so in the training period.
func persistence(set *data.Set, targets *data.Observations, lags int) Prediction {
	changes := newSiteMoments(set.Train)
	eachRepeat(set.Train, lags, func(i int, latest float64) { changes.add(set.Train.Site[i], set.Train.Value[i]-latest) })
	p, lead := climatology(set.Train, targets), set.Test.Len()-targets.Len()
	eachRepeat(set.Test, lags, func(i int, latest float64) {
		if i >= lead {
			change := changes.of(set.Test.Site[i])
			p.Mean[i-lead] = latest
			if change.count > 0 {
				p.SD[i-lead] = math.Hypot(change.mean, change.sd())
			}
		}
	})
	return p
}

// eachRepeat visits the observations whose station was also observed in the lags steps before, with its latest value.
func eachRepeat(o *data.Observations, lags int, visit func(i int, latest float64)) {
	previous := ranksOf(nil, o.SiteCount())
	for i, site := range o.Site {
		if j := previous[site]; j >= 0 && int(o.Step[i]-o.Step[j]) <= lags {
			visit(i, o.Value[j])
		}
		previous[site] = int32(i)
	}
}

func momentsOf(values []float64) (m moments) {
	for _, x := range values {
		m.add(x)
	}
	return m
}

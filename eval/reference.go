package eval

import (
	"math"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/moments"
)

var (
	climatology = Reference{Name: "climatology", Meaning: "the training mean", Predict: predictClimatology}
	persistence = Reference{Name: "persistence", Meaning: "a station's last value", Predict: predictPersistence}
)

// siteMoments are moments for each site, and for all together.
type siteMoments struct {
	own    []moments.Running
	pooled moments.Running
}

func newSiteMoments(o *data.Observations) *siteMoments {
	return &siteMoments{own: make([]moments.Running, o.SiteCount())}
}

func (s *siteMoments) add(site int32, x float64) {
	s.own[site].Add(x)
	s.pooled.Add(x)
}

// of falls back on the pooled moments for a site without spread, as is every row of plain regression.
func (s *siteMoments) of(site int32) moments.Running {
	if s.own[site].Squares > 0 {
		return s.own[site]
	}
	return s.pooled
}

// predictClimatology predicts each target by its station's training mean and sd.
func predictClimatology(f Fold) data.Normals {
	levels := newSiteMoments(f.Train)
	for i, value := range f.Train.Value {
		levels.add(f.Train.Site[i], value)
	}
	p := data.Normals{Mean: make([]float64, f.Targets.Len()), SD: make([]float64, f.Targets.Len())}
	for i, site := range f.Targets.Site {
		level := levels.of(site)
		p.Mean[i], p.SD[i] = level.Mean, level.SD()
	}
	return p
}

// predictPersistence predicts each target by its station's latest value in its window, and by climatology where there
// is none. Its sd is the root mean square error of doing so in the training period.
func predictPersistence(f Fold) data.Normals {
	changes := newSiteMoments(f.Train)
	eachLatest(f.Train, f.Train, *f.Window, func(i int, latest float64) { changes.add(f.Train.Site[i], f.Train.Value[i]-latest) })
	p := predictClimatology(f)
	eachLatest(f.Given, f.Targets, *f.Window, func(i int, latest float64) {
		p.Mean[i] = latest
		if change := changes.of(f.Targets.Site[i]); change.Count > 0 {
			p.SD[i] = math.Hypot(change.Mean, change.SD())
		}
	})
	return p
}

// eachLatest visits the targets whose station has a given value in their window, with the latest of those.
func eachLatest(given, targets *data.Observations, w data.Window, visit func(i int, latest float64)) {
	latest, next := given.SiteIndex(nil), 0
	for i, site := range targets.Site {
		step := int(targets.Step[i])
		for ; next < given.Len() && int(given.Step[next]) <= step+w.Last; next++ {
			latest[given.Site[next]] = int32(next)
		}
		if j := latest[site]; j >= 0 && int(given.Step[j]) >= step+w.First {
			visit(i, given.Value[j])
		}
	}
}

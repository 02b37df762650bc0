package data

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/covlab/covlab/data/internal/field"
	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
)

// levels is the step that takes out each station's level, its own season and its sd. Each of those is a field in space.
// A long record keeps its own values, a short one borrows from the fields, and a new site takes theirs.
type levels struct {
	cycle    *cycle
	stations []level
	fields   func() *levelFields // fitted when first needed

	siteCovariates []int
	keepsLevel     bool // under scaling = "none" the stations lose only their common level
	keepsSD        bool
	common         float64
}

// level is what is known of one site.
type level struct {
	curve []float64 // the coefficients of the cycle's curves
	slots []float64 // in place of curve, the mean of each calendar day
	sd    float64

	// What a site has borrowed is uncertain.
	precision   *linalg.Cholesky // of curve; nil if that is certain
	logVariance float64          // of log sd
}

// isLong reports whether a record is long enough to need no help: it has 365 values, or 20 and half the steps.
func isLong(count, steps int) bool { return count >= 365 || count >= 20 && 2*count >= steps }

func fitLevels(train *Observations, p Preparation, f *fitting) *levels {
	l := &levels{
		cycle: cmp.Or(f.ownSeasons, levelOnly), stations: make([]level, train.SiteCount()),
		siteCovariates: f.siteCovariates, keepsLevel: p.Scaling == "none", keepsSD: p.Scaling != "zscore",
	}
	train = train.WithValues(slices.Clone(train.Value)) // the caller goes on to change them
	records := sync.OnceValue(func() *records { return newRecords(train, l.cycle) })
	long := l.fitLongRecords(train, p, f, records)
	l.fields = sync.OnceValue(func() *levelFields {
		return fitFields(records(), f.sites, l.stations, long, pooledScale(train.Value).sd)
	})

	var short []string
	for site := range l.stations {
		switch {
		case long[site]:
		case f.version1:
			pooled := pooledScale(train.Value)
			l.stations[site] = level{curve: []float64{pooled.mean}, sd: pooled.sd}
		default:
			l.stations[site], short = l.fields().borrow(site), append(short, f.name(site))
		}
	}
	if short != nil {
		f.note("Stations with short training records borrow their level and sd from the others: %s.", table.Listed(short))
	}
	if l.keepsLevel {
		trained := train.ObservedSites()
		for _, site := range trained {
			l.common += l.stations[site].curve[0] / float64(len(trained))
		}
	}
	return l
}

// fitLongRecords gives the long records their own levels, and says which they are.
func (l *levels) fitLongRecords(train *Observations, p Preparation, f *fitting, records func() *records) []bool {
	steps := 0
	for range train.byStep() {
		steps++
	}
	bySite := func(i int) int32 { return train.Site[i] }
	count, scales := scalesOf(train.Value, len(l.stations), bySite)
	long := make([]bool, len(count))
	for site, n := range count {
		long[site] = isLong(n, steps) || f.version1 && n >= fewestForScale
		l.stations[site] = level{curve: []float64{scales[site].mean}, sd: scales[site].sd}
	}
	if f.ownSeasons == nil {
		return long
	}
	r := records()
	for site := range long {
		long[site] = long[site] && r.cycle.leavesSD(r.designs[site])
		l.stations[site].curve = make([]float64, l.cycle.size)
		if long[site] {
			l.stations[site].curve = r.designs[site].solve(r.corrected(site, r.sd[site]))
		}
	}
	if p.Season == "calendar-day" {
		l.fitCalendarDays(train, f.season, long)
	}
	squares := make([]float64, len(count))
	for i, site := range train.Site {
		residual := train.Value[i] - l.shift(&l.stations[site], float64(train.Step[i]))
		squares[site] = math.FMA(residual, residual, squares[site])
	}
	for site, n := range count {
		l.stations[site].sd = math.Sqrt(squares[site] / float64(n))
	}
	return long
}

// fitCalendarDays gives a long record the mean of each of its own calendar days, if it has five values for each.
func (l *levels) fitCalendarDays(train *Observations, pooled *Season, long []bool) {
	const fewestCycles = 5
	slots := len(pooled.Fitted)
	own, counts := make([]Season, len(long)), make([][]float64, len(long))
	for i, site := range train.Site {
		if !long[site] {
			continue
		}
		if counts[site] == nil {
			own[site].Mean, counts[site] = make([]float64, slots), make([]float64, slots)
		}
		slot := pooled.slot(float64(train.Step[i]))
		own[site].Mean[slot] += train.Value[i]
		counts[site][slot]++
	}
	for site, count := range counts {
		if vec.Sum(count) < fewestCycles*math.Floor(pooled.length*0.99) {
			continue
		}
		for slot, n := range count {
			own[site].Mean[slot] /= max(n, 1)
		}
		own[site].Fitted = make([]float64, slots)
		own[site].interpolate(count)
		l.stations[site].slots = own[site].Fitted
	}
}

// shift returns a site's level and season at a step.
func (l *levels) shift(own *level, step float64) float64 {
	switch {
	case own.slots != nil:
		return own.slots[l.cycle.slot(step)]
	case l.cycle.size == 1:
		return own.curve[0]
	}
	return vec.Dot(own.curve, l.cycle.at(step))
}

// scaleAt returns what is subtracted at a site and a step, and what the rest is divided by.
func (l *levels) scaleAt(own *level, step float64) scale {
	s := scale{l.shift(own, step), own.sd}
	if l.keepsLevel {
		s.mean += l.common - own.curve[0]
	}
	if l.keepsSD {
		s.sd = 1
	}
	return s
}

// uncertainTerms returns the weights at a step of the coefficients whose errors reach a prediction.
func (l *levels) uncertainTerms(step float64) []float64 {
	terms := slices.Clone(l.cycle.at(step))
	if l.keepsLevel {
		terms[0] = 0
	}
	return terms
}

func (l *levels) apply(o *Observations) error {
	for i, site := range o.Site {
		s := l.scaleAt(&l.stations[site], float64(o.Step[i]))
		if s.sd == 0 {
			return &valueError{i, noVariation}
		}
		o.Value[i] = (o.Value[i] - s.mean) / s.sd
	}
	return nil
}

// sitesOf returns the levels of the points' distinct sites, the new sites first and those as sites, and each point's place among them.
func (l *levels) sitesOf(at Points) (own []level, fresh []field.Site, index []int) {
	index, seen := make([]int, at.Len()), map[string]int{}
	for i := range index {
		if at.SiteOf(i) != NewSite {
			continue
		}
		site := field.Site{East: at.Axes[0][i], North: at.Axes[1][i]}
		for _, c := range l.siteCovariates {
			site.Covariates = append(site.Covariates, at.Covariates[c].Values[i])
		}
		key, _ := binary.Append(nil, binary.LittleEndian, append([]float64{site.East, site.North}, site.Covariates...))
		k, known := seen[string(key)]
		if !known {
			k = len(fresh)
			seen[string(key)], fresh, own = k, append(fresh, site), append(own, l.fields().at(site))
		}
		index[i] = k
	}
	places := map[int32]int{}
	for i := range index {
		if site := at.SiteOf(i); site != NewSite {
			if _, known := places[site]; !known {
				places[site], own = len(own), append(own, l.stations[site])
			}
			index[i] = places[site]
		}
	}
	return own, fresh, index
}

// invert adds the uncertainty of what a site borrowed. With z the anomaly, and an sd that is lognormal
// about its estimate s with log-variance w, s z has the variance s^2 (exp(w) E z^2 - (E z)^2).
func (l *levels) invert(at Points, n Normals) error {
	own, _, index := l.sitesOf(at)
	for i, step := range at.Times() {
		site, z := &own[index[i]], n.Mean[i]
		s := l.scaleAt(site, step)
		n.Mean[i] = math.FMA(z, s.sd, s.mean)
		if n.SD == nil {
			continue
		}
		variance := n.SD[i] * n.SD[i]
		if !l.keepsSD {
			variance += math.Expm1(site.logVariance) * (variance + z*z)
		}
		variance *= s.sd * s.sd
		if site.precision != nil {
			terms := l.uncertainTerms(step)
			site.precision.Forward(terms)
			variance += vec.Dot(terms, terms)
		}
		n.SD[i] = math.Sqrt(variance)
	}
	return nil
}

// invertDraws draws each site's curve and sd anew for each sample: the same at all times, and correlated between new sites.
func (l *levels) invertDraws(at Points, draws [][]float64, seed int64) error {
	own, fresh, index := l.sitesOf(at)
	drawNew := func(*rng.Stream) [][]float64 { return nil }
	if fresh != nil {
		var err error
		if drawNew, err = l.fields().errors(fresh); err != nil {
			return err
		}
	}
	terms := make([][]float64, at.Len())
	for i, step := range at.Times() {
		terms[i] = l.uncertainTerms(step)
	}
	for d, draw := range draws {
		random := rng.New(seed, rng.Levels, d)
		errs := drawNew(random)
		for _, site := range own[len(fresh):] {
			errs = append(errs, site.drawErrors(random))
		}
		for i, step := range at.Times() {
			site, e := &own[index[i]], errs[index[i]]
			s := l.scaleAt(site, step)
			if !l.keepsSD {
				s.sd *= math.Exp(e[l.cycle.size] - site.logVariance/2)
			}
			draw[i] = draw[i]*s.sd + s.mean + vec.Dot(terms[i], e[:l.cycle.size])
		}
	}
	return nil
}

// drawErrors returns those of the curve's coefficients, and last that of log sd.
func (own *level) drawErrors(random *rng.Stream) []float64 {
	errs := make([]float64, len(own.curve), len(own.curve)+1)
	if own.precision != nil {
		for k := range errs {
			errs[k] = random.Normal()
		}
		own.precision.Backward(errs)
	}
	return append(errs, math.Sqrt(own.logVariance)*random.Normal())
}

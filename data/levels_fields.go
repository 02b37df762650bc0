package data

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data/internal/field"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/rng"
	"github.com/covlab/covlab/internal/vec"
)

// levelFields are the fields of log sd and of each coefficient of the cycle, the level first.
type levelFields struct {
	*records
	sites  []field.Site
	curves []stationField
	logSD  stationField

	sds, logVariances []float64 // by station, with what a short record borrows
}

// stationField is a field that knows which of its inputs each station is.
type stationField struct {
	*field.Field
	input []int // by station; -1 for one that is not an input
}

// fitField takes an estimate and its variance from each station that has one.
func fitField(sites []field.Site, guess float64, estimate func(site int) (value, noise float64, ok bool)) stationField {
	f := stationField{input: make([]int, len(sites))}
	var inputs []field.Input
	for site, place := range sites {
		f.input[site] = -1
		if value, noise, ok := estimate(site); ok {
			f.input[site], inputs = len(inputs), append(inputs, field.Input{Site: place, Value: value, Noise: noise})
		}
	}
	if inputs != nil {
		f.Field = field.Fit(inputs, guess)
	}
	return f
}

// fitFields fits log sd first, since the noise of the other estimates rests on it. Then come the seasonal coefficients,
// from the stations that determine them, and last the level, to which every record contributes.
func fitFields(r *records, sites []field.Site, stations []level, long []bool, pooledSD float64) *levelFields {
	const sdGuess = 0.1 // the variance of log sd among stations, where they do not show it
	f := &levelFields{records: r, sites: sites, curves: make([]stationField, r.cycle.size)}
	ownSD := func(site int) (estimate, noise float64, ok bool) {
		if r.sd[site] == 0 {
			return 0, 0, false
		}
		estimate, noise = r.logSD(site)
		if long[site] && stations[site].sd > 0 {
			// Long records share their steps, and so the error that comes of the common anomaly.
			estimate, noise = vec.Log(stations[site].sd), float64(noise*r.local)
		}
		return estimate, noise, true
	}
	f.logSD = fitField(sites, sdGuess, ownSD)
	if f.logSD.Field == nil { // the season explains every record exactly
		f.logSD = fitField(sites, sdGuess, func(site int) (float64, float64, bool) { return vec.Log(pooledSD), 0, site == 0 })
	}
	f.sds, f.logVariances = make([]float64, len(sites)), make([]float64, len(sites))
	for site := range sites {
		f.sds[site] = stations[site].sd
		if long[site] && stations[site].sd > 0 {
			continue
		}
		mean, variance := f.logSD.Without(f.logSD.input[site], sites[site])
		if estimate, noise, ok := ownSD(site); ok {
			weight := 1 / (1 + noise/variance)
			mean, variance = math.FMA(weight, estimate-mean, mean), float64(weight*noise)
		}
		f.sds[site], f.logVariances[site] = vec.Exp(mean), variance
	}

	guess := float64(pooledSD * pooledSD)
	own := make([]level, len(sites)) // by least squares alone
	for site, d := range r.designs {
		if d.factor != nil {
			own[site] = f.update(site, r.cycle.size)
		}
	}
	coefficient := func(k int) func(site int) (float64, float64, bool) {
		return func(site int) (float64, float64, bool) {
			if own[site].curve == nil {
				return 0, 0, false
			}
			unit := make([]float64, r.cycle.size)
			unit[k] = 1
			own[site].precision.Forward(unit)
			return own[site].curve[k], vec.Dot(unit, unit), true
		}
	}
	for k := 1; k < r.cycle.size; k++ {
		f.curves[k] = fitField(sites, guess/10, coefficient(k))
	}
	for site, d := range r.designs {
		if d.factor == nil && d.count > 0 {
			own[site] = f.update(site, 1)
		}
	}
	f.curves[0] = fitField(sites, guess, coefficient(0))
	return f
}

// update combines a station's record with what the other stations say of its coefficients from first on.
func (f *levelFields) update(site, first int) level {
	size, sd := f.cycle.size, f.sds[site]
	precision, weighted := mat.NewDense(size, size, nil), make([]float64, size)
	if d := f.designs[site]; d.count > 0 {
		noise := f.noise(site, sd)
		vec.ScaleTo(precision.RawMatrix().Data, 1/noise, d.gram.RawMatrix().Data)
		vec.ScaleTo(weighted, 1/noise, f.corrected(site, sd))
	}
	for k := first; k < size; k++ {
		mean, variance := f.curves[k].Without(f.curves[k].input[site], f.sites[site])
		precision.Set(k, k, precision.At(k, k)+1/variance)
		weighted[k] += mean / variance
	}
	return newLevel(precision, weighted, sd, f.logVariances[site])
}

// newLevel takes the precision of a curve's coefficients, and its product with their means.
func newLevel(precision *mat.Dense, weighted []float64, sd, logVariance float64) level {
	// A record that is far more precise than the fields, but of too few steps, leaves the matrix singular to rounding.
	for k := range weighted {
		precision.Set(k, k, precision.At(k, k)*(1+1e-12))
	}
	factor, _ := linalg.NewCholesky(precision, new(linalg.Scratch))
	factor.Solve(weighted)
	return level{curve: weighted, sd: sd, precision: &factor, logVariance: logVariance}
}

// borrow returns the level of a station with a short record, or none.
func (f *levelFields) borrow(site int) level { return f.update(site, 0) }

// at returns the level of a new site.
func (f *levelFields) at(site field.Site) level {
	precision, weighted := mat.NewDense(len(f.curves), len(f.curves), nil), make([]float64, len(f.curves))
	for k, curve := range f.curves {
		mean, variance := curve.At(site)
		precision.Set(k, k, 1/variance)
		weighted[k] = mean / variance
	}
	logSD, logVariance := f.logSD.At(site)
	return newLevel(precision, weighted, vec.Exp(logSD), logVariance)
}

// errors returns a function that draws, jointly at new sites, the errors of each one's coefficients and last of its log sd.
func (f *levelFields) errors(sites []field.Site) (func(*rng.Stream) [][]float64, error) {
	var draws []func(*rng.Stream) []float64
	for _, each := range append(slices.Clip(f.curves), f.logSD) {
		draw, err := each.Errors(sites)
		if err != nil {
			return nil, fmt.Errorf("drawing the levels of new sites: %w", err)
		}
		draws = append(draws, draw)
	}
	return func(random *rng.Stream) [][]float64 {
		errs := make([][]float64, len(sites))
		for _, draw := range draws {
			for i, e := range draw(random) {
				errs[i] = append(errs[i], e)
			}
		}
		return errs
	}, nil
}

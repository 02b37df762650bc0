package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
)

// driftEvidence is the drift_z above which a drift gets a speed and a bearing. It is
// high because the kernel may have been fitted to the very data that are asked.
const driftEvidence = 3.5

// driftLimit is how far, east and north, the drift is sought.
func (v viewpoint) driftLimit() float64 { return 2 * v.extent[0] }

// addDrift finds the spatial lag at which the kernel peaks one step later, or dips if it
// is inverted. Only a drift that the observations bear out gets a bearing.
func addDrift(values map[string]float64, v viewpoint, basin string, obs *data.Observations) {
	sign := 1.0
	if basin == inverted {
		sign = -1
	}
	east, north := v.peak(sign)
	if east == 0 && north == 0 {
		return
	}
	z := sign * v.evidence(obs)
	values["drift_east"], values["drift_north"], values["drift_z"] = east, north, z
	if z < driftEvidence {
		return
	}
	values["drift_bearing"] = math.Mod(math.Atan2(east, north)*180/math.Pi+360, 360)
	if max(math.Abs(east), math.Abs(north)) < v.driftLimit() {
		values["drift_speed"] = math.Hypot(east, north)
	}
}

// peak searches a grid, and then ever finer ones around the best point. Ties go to the middle.
func (v viewpoint) peak(sign float64) (east, north float64) {
	limit := v.driftLimit()
	within := func(x []float64) []float64 {
		for i := range x {
			x[i] = min(max(x[i], -limit), limit)
		}
		return x
	}
	for radius, half := limit, 16; radius > 1e-4*limit; radius, half = 2*radius/float64(half), 6 {
		easts, norths := within(around(east, radius, half)), within(around(north, radius, half))
		k := v.blurred(easts, norths)
		vec.ScaleTo(k, sign, k)
		if best := floats.MaxIdx(k); k[best] > k[len(k)/2] {
			east, north = easts[best%len(easts)], norths[best/len(easts)]
		}
	}
	return east, north
}

// blurred is the kernel at lag +1. A covariance is averaged over lags within the stations' spacing: that leaves
// a symmetric peak where it is, and flattens the narrow spike of a station's own persistence, which does not move.
func (v viewpoint) blurred(east, north []float64) []float64 {
	if !v.model.Traits.Definite {
		return v.over(east, north, 1)
	}
	offsets, weights := around(0, v.spacing, 2), []float64{1, 4, 6, 4, 1}
	sum, movedEast, movedNorth := make([]float64, len(east)*len(north)), slices.Clone(east), slices.Clone(north)
	for i := range len(offsets) * len(offsets) {
		column, row := i%len(offsets), i/len(offsets)
		vec.AddConstTo(movedEast, offsets[column], east)
		vec.AddConstTo(movedNorth, offsets[row], north)
		vec.Axpy(sum, weights[column]*weights[row], v.over(movedEast, movedNorth, 1))
	}
	return sum
}

// evidence tests whether the data drift the way that the kernel does. With A the part of the
// kernel's matrix at lag +1 that changes sign when time is reversed, y_t' A y_(t+1) has mean
// zero without drift. The result is its t statistic over calendar blocks, as a normal score.
func (v viewpoint) evidence(obs *data.Observations) float64 {
	const mostSites = 100
	stride := (obs.SiteCount() + mostSites - 1) / mostSites
	n := (obs.SiteCount() + stride - 1) / stride
	now, next := v.points(n, true), v.points(n, true)
	for i := range n {
		for a, axis := range obs.Sites {
			now.Axes[a][i], next.Axes[a][i] = axis[i*stride], axis[i*stride]
		}
		now.Site = append(now.Site, int32(i*stride))
		next.Axes[2][i]++
	}
	next.Site = now.Site
	antisymmetric := mat.NewDense(n, n, nil)
	v.model.SymmetricCross(antisymmetric, now, next)
	antisymmetric.Sub(antisymmetric, mat.DenseCopyOf(antisymmetric.T()))

	calendar := result.NewCalendar(obs.From, obs.To, 2)
	tally := result.NewTally(calendar.Blocks)
	before, today, product := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, step := range obs.Step {
		if site := int(obs.Site[i]); site%stride == 0 {
			today[site/stride] = obs.Value[i]
		}
		if i+1 < obs.Len() && obs.Step[i+1] == step {
			continue
		}
		linalg.MulVec(product, antisymmetric, linalg.Plain, today)
		tally.Add(calendar.Block(int(step)), vec.Dot(before, product))
		before, today = today, before
		clear(today)
		if i+1 < obs.Len() && obs.Step[i+1] > step+1 {
			clear(before)
		}
	}
	mean, _ := tally.Mean()
	t, blocks := mean/tally.StandardError(), len(slices.DeleteFunc(tally.Counts, func(count int) bool { return count == 0 }))
	if !vec.Finite(t) {
		return 0
	}
	tail := distuv.StudentsT{Sigma: 1, Nu: float64(blocks - 1)}.CDF(-math.Abs(t))
	return math.Copysign(distuv.UnitNormal.Quantile(max(tail, 1e-300)), t)
}

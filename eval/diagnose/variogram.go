package diagnose

import (
	"math"
	"slices"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/eval"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/result"
)

// A sample variogram takes a selection of the sites, and the end of the training period.
const (
	variogramStations, variogramRows, variogramCells = 80, 1000, 100_000

	distanceBins = 12
	timeLags     = 3 // of the variograms against distance, from 0
	bearings     = 4 // each takes the pairs within 22.5 degrees
)

// bin sums over the pairs of observations at about one lag.
type bin struct{ pairs, lags, squares float64 }

func (b *bin) add(lag, squares, pairs float64) {
	b.pairs, b.lags, b.squares = b.pairs+pairs, b.lags+lag*pairs, b.squares+squares
}

// sample completes a variogram with Matheron's estimator: half the mean squared difference in each bin.
func sample(v result.Variogram, bins []bin) []result.Variogram {
	for _, b := range bins {
		if semivariance := b.squares / (2 * b.pairs); vec.Finite(semivariance) {
			v.Lags, v.Sample, v.Pairs = append(v.Lags, b.lags/b.pairs), append(v.Sample, semivariance), append(v.Pairs, int(b.pairs))
		}
	}
	if v.Lags == nil {
		return nil
	}
	return []result.Variogram{v}
}

// cloud bins pairs by distance, up to a cutoff. The first bin holds the pairs at one place.
type cloud struct {
	cutoff    float64
	byTimeLag [timeLags][distanceBins + 1]bin
	byBearing [bearings][distanceBins + 1]bin
}

// newCloud cuts off at half the diagonal of the sites' bounding box, past which pairs are few. Few sites need all their pairs.
func newCloud(east, north []float64) *cloud {
	const fewSites = 30
	diagonal := math.Hypot(slices.Max(east)-slices.Min(east), slices.Max(north)-slices.Min(north))
	if len(east) < fewSites {
		return &cloud{cutoff: diagonal}
	}
	return &cloud{cutoff: diagonal / 2}
}

func (c *cloud) reaches(east, north float64) bool { return east*east+north*north <= c.cutoff*c.cutoff }

// add counts pairs at one lag that the cloud reaches, with the sum of their squared differences.
func (c *cloud) add(east, north float64, timeLag int, squares, pairs float64) {
	const slope = math.Sqrt2 - 1 // tan 22.5 degrees
	distance, k := math.Sqrt(east*east+north*north), 0
	if distance > 0 {
		k = min(int(math.Ceil(distance/c.cutoff*distanceBins)), distanceBins)
	}
	c.byTimeLag[timeLag][k].add(distance, squares, pairs)
	if timeLag > 0 || distance == 0 {
		return
	}
	bearing := 3
	switch {
	case math.Abs(east) <= slope*math.Abs(north):
		bearing = 0
	case math.Abs(north) <= slope*math.Abs(east):
		bearing = 2
	case east*north > 0:
		bearing = 1
	}
	c.byBearing[bearing][k].add(distance, squares, pairs)
}

func (c *cloud) variograms() (all []result.Variogram) {
	for lag := range timeLags {
		all = append(all, sample(result.Variogram{Along: result.AllDirections, TimeLag: lag}, c.byTimeLag[lag][:])...)
	}
	for k := range bearings {
		all = append(all, sample(result.Variogram{Along: result.OneDirection, Bearing: k * 180 / bearings}, c.byBearing[k][:])...)
	}
	return all
}

// SampleVariograms returns those of station data, or of rows in a plane. Other data have none.
func SampleVariograms(o *data.Observations) []result.Variogram {
	if !eval.IsPlane(o) {
		return nil
	}
	if o.Timed {
		return stationVariograms(o)
	}
	rows := o.Select(eval.Selection(o.Len(), variogramRows))
	axes := rows.Points().Axes
	east, north := axes[0], axes[1]
	c := newCloud(east, north)
	for i, y := range rows.Value {
		for j, other := range rows.Value[:i] {
			if dx, dy := east[i]-east[j], north[i]-north[j]; c.reaches(dx, dy) {
				c.add(dx, dy, 0, (y-other)*(y-other), 1)
			}
		}
	}
	return c.variograms()
}

// differences returns the sum of the squared differences of a from b so many steps later, and their number.
func differences(a, b data.Series, lag int) (squares, pairs float64) {
	m := a.Against(b, lag)
	return max(0, m.XX+m.YY-2*m.XY), m.Pairs
}

func stationVariograms(o *data.Observations) []result.Variogram {
	const lagsOfNetwork, lagsOfSeries = 12, 36
	sites := o.ObservedSites()
	sites = data.Pick(nil, sites, eval.Selection(len(sites), variogramStations))
	recent := o.Recent(len(sites), variogramCells)
	centre := vec.Sum(recent.Value) / float64(recent.Len()) // one for all stations, which changes no difference
	all := recent.Series(sites, func(float64) float64 { return centre })
	east, north := data.Pick(nil, o.Sites[0], sites), data.Pick(nil, o.Sites[1], sites)
	c, inTime := newCloud(east, north), make([]bin, lagsOfNetwork)
	if len(sites) == 1 {
		inTime = make([]bin, lagsOfSeries)
	}
	for i, a := range all {
		for k := range inTime {
			squares, pairs := differences(a, a, k+1)
			inTime[k].add(float64(k+1), squares, pairs)
		}
		for j, b := range all {
			dx, dy := east[j]-east[i], north[j]-north[i]
			for lag := 0; lag < timeLags && c.cutoff > 0 && c.reaches(dx, dy); lag++ {
				if lag > 0 || i < j {
					squares, pairs := differences(a, b, lag)
					c.add(dx, dy, lag, squares, pairs)
				}
			}
		}
	}
	return append(c.variograms(), sample(result.Variogram{Along: result.InTime}, inTime)...)
}

// semivariances returns half the variance of the difference between an observation at the centre and one at each point.
func (v viewpoint) semivariances(to data.Points) []float64 {
	from, own := v.points(1, to.Timed), v.model.Matrix(to, to)
	atCentre, there, back := v.model.Matrix(from, from).At(0, 0), v.model.Matrix(from, to), v.model.Matrix(to, from)
	values := make([]float64, to.Len())
	for i := range values {
		values[i] = (atCentre+own.At(i, i)-there.At(0, i)-back.At(i, 0))/2 + v.model.Noise()
	}
	return values
}

// curve returns the model's variogram over the lags of a sample one: the mean over the directions that the sample takes.
func (v viewpoint) curve(of result.Variogram, timed bool) (curve result.Series) {
	const points = 24
	if of.Along == result.InTime {
		to := v.points(len(of.Lags), true)
		vec.AddTo(to.Axes[2], to.Axes[2], of.Lags)
		return result.Series{X: of.Lags, Y: v.semivariances(to)}
	}
	// Lags crowd towards zero, where a variogram bends. At time lag 0 they start just past it, to show the nugget.
	if of.TimeLag > 0 {
		curve.X = []float64{0}
	}
	for i := range points + 1 {
		share := max(float64(i)/points, 1e-3)
		curve.X = append(curve.X, slices.Max(of.Lags)*share*share)
	}
	directions := 2 * bearings
	if of.Along == result.OneDirection {
		directions = 2
	}
	curve.Y = make([]float64, len(curve.X))
	for k := range directions {
		sin, cos := math.Sincos(math.Pi * (float64(of.Bearing)/180 + 2*float64(k)/float64(directions)))
		to := v.points(len(curve.X), timed)
		vec.Axpy(to.Axes[0], sin, curve.X)
		vec.Axpy(to.Axes[1], cos, curve.X)
		if timed {
			vec.AddConstTo(to.Axes[2], float64(of.TimeLag), to.Axes[2])
		}
		vec.Axpy(curve.Y, 1/float64(directions), v.semivariances(to))
	}
	return curve
}

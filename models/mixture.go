package models

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name:    "neural-mixture",
		Formula: "sum_c variance_c a_c(s) a_c(s') f_c(|L_c (g(s') - g(s) - velocity_c u, u)|), with g and a_c from a tanh network",
		New:     func() Builder { return &Mixture{Hidden: 12, Components: 5, Stiffness: 1} },
		Training: map[string]any{
			"fit": "adam", "objective": "loglik", "steps": int64(1500), "learning_rate": 0.04, "batch_points": int64(96), "batches": int64(2),
		},
	})
}

// Mixture is the settings of a sum of drifting radial kernels, on positions that a network warps
// and with amplitudes that it sets. Each term is a definite kernel of transformed points, so the sum is definite.
type Mixture struct {
	Hidden     int     `toml:"hidden" min:"0" max:"1024" help:"tanh units in the network; 0 for no warp"`
	Components int     `toml:"components" min:"1" max:"32" help:"drifting terms, exponential and squared exponential in turn"`
	Stiffness  float64 `toml:"stiffness" min:"0" help:"a factor on the penalties that keep it from overfitting"`
}

// With fewer training values than this the penalties grow, as those of a prior do.
const ampleValues = 20000

// A component's entries in theta. The network's follow those of the last component.
const (
	mVariance  = 0
	mLengths   = 1 // east, north, time
	mVelocity  = 4 // east, north
	mShear     = 6
	mComponent = 7
)

func (*Mixture) Traits() Traits {
	return Traits{Definite: true, Stationary: true, NewSites: true, Random: true}
}

func (m *Mixture) Build(c Context) (Kernel, error) {
	if err := needStations(c, "neural-mixture"); err != nil {
		return nil, err
	}
	const componentPenalty = 3e-4
	scarcity := max(1, ampleValues/float64(c.Train.Len()))
	k := &mixture{components: m.Components, warp: newWarp(c, m, m.Stiffness*scarcity), plainness: componentPenalty * m.Stiffness * (scarcity - 1)}
	for i := range m.Components {
		k.parameters = append(k.parameters, startingComponent(c, i, m.Components)...)
	}
	k.parameters = append(k.parameters, k.warp.start(c.Random)...)
	return k, nil
}

// startingComponent spreads the components from the size of the region down to the stations' spacing.
func startingComponent(c Context, i, count int) []Parameter {
	const jitter = 0.3
	vary := func(x float64) float64 { return x * vec.Exp(jitter*c.Random.Normal()) }
	widest, finest := 2*c.Scales.Extent[eastAxis], c.Scales.Spacing[eastAxis]
	length := widest * vec.Pow(finest/widest, float64(i)/float64(max(count-1, 1)))
	speed := math.Sqrt(length*widest) / 4
	component := []Parameter{
		{Name: "variance", Range: Positive, Start: c.Scales.Variance / float64(count)},
		{Name: "length_scale_east", Range: Positive, Start: vary(length)},
		{Name: "length_scale_north", Range: Positive, Start: vary(length)},
		{Name: "length_scale_time", Range: Positive, Start: vary(2)},
		{Name: "velocity_east", Size: speed},
		{Name: "velocity_north", Size: speed},
		{Name: "shear"},
	}
	for p := range component {
		component[p].Name = fmt.Sprintf("component%d_%s", i+1, component[p].Name)
	}
	return component
}

type mixture struct {
	parameters []Parameter
	components int
	warp       *warp
	plainness  float64 // the strength of the components' penalty; 0 with ample training values
}

func (k *mixture) Parameters() []Parameter { return k.parameters }

func (k *mixture) component(c int, x []float64) []float64 { return x[c*mComponent:][:mComponent] }
func (k *mixture) network(x []float64) []float64          { return x[k.components*mComponent:] }

// Penalty is the warp's, and on a short record one that draws each component to be round and still.
func (k *mixture) Penalty(grad, theta []float64) float64 {
	penalty := k.warp.penalty(k.network(grad), k.network(theta))
	// square adds a term, and returns its derivative.
	square := func(x float64) float64 {
		pull := float64(k.plainness * x)
		penalty = math.FMA(pull, x, penalty)
		return pull + pull
	}
	for c := range k.components {
		own, by := k.component(c, theta), k.component(c, grad)
		east, north := mLengths+eastAxis, mLengths+northAxis
		byStretch := square(vec.Log(own[east] / own[north]))
		by[east] += byStretch / own[east]
		by[north] -= byStretch / own[north]
		by[mShear] += square(own[mShear])
		for v := mVelocity; v < mShear; v++ {
			size := k.parameters[c*mComponent+v].Size
			by[v] += square(own[v]/size) / size
		}
	}
	return penalty
}

// placed holds numbers for the rows' points and then the columns', or the derivatives by them.
type placed struct {
	axes         [][]float64 // warped east and north; then time, by which there is no derivative
	logAmplitude []float64
}

func (k *mixture) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	m, n := rows.Len(), cols.Len()
	at := placed{axes: zeroLists(len(rows.Axes), m+n, s)}
	for a := range at.axes {
		// Measured from one of the points, large coordinates lose no digits.
		vec.AddConstTo(at.axes[a][:m], -cols.Axes[a][0], rows.Axes[a])
		vec.AddConstTo(at.axes[a][m:], -cols.Axes[a][0], cols.Axes[a])
	}
	departures, pullWarp := k.warp.apply(k.network(theta), k.warp.locate(s, rows, cols), s)
	for a, move := range departures[:moves] {
		vec.Axpy(at.axes[a], k.warp.radius, move)
	}
	total, pullbacks := s.Zeros(m*n), make([]componentPullback, k.components)
	for c := range pullbacks {
		profile := []Profile{exponentialProfile, squaredExponentialProfile}[c%2]
		at.logAmplitude = departures[moves+c]
		pullbacks[c] = addComponent(total, profile, k.component(c, theta), at, m, s)
	}
	setPairs(dst, total)
	return func(grad []float64, weights *mat.Dense) {
		w, byDepartures := pairsOf(weights, s), zeroLists(len(departures), m+n, s)
		for c, pullback := range pullbacks {
			pullback(k.component(c, grad), placed{byDepartures[:moves], byDepartures[moves+c]}, w)
		}
		for _, byMove := range byDepartures[:moves] {
			vec.ScaleTo(byMove, k.warp.radius, byMove)
		}
		pullWarp(k.network(grad), byDepartures)
	}
}

// componentPullback adds the derivatives of sum w k to a component's own gradient,
// and to those by each point's warped position and log amplitude.
type componentPullback func(grad []float64, by placed, w []float64)

// addComponent adds one term to total. The first m points are the rows.
func addComponent(total []float64, profile Profile, theta []float64, at placed, m int, s *Scratch) componentPullback {
	lengths, velocity, shear, time := theta[mLengths:mVelocity], theta[mVelocity:mShear], theta[mShear], at.axes[timeAxis]

	// z is the position less velocity times time, sheared to the east and divided by the lengths.
	z := zeroLists(len(at.axes), len(time), s)
	for a, axis := range at.axes {
		copy(z[a], axis)
	}
	vec.Axpy(z[northAxis], -velocity[northAxis], time)
	vec.Axpy(z[eastAxis], -velocity[eastAxis], time)
	vec.Axpy(z[eastAxis], shear, z[northAxis])
	var lags [timeAxis + 1][]float64
	r2, f := s.Zeros(len(total)), s.Floats(len(total))
	for a := range z {
		vec.ScaleTo(z[a], 1/lengths[a], z[a])
		lags[a] = pairLags(z[a][:m], z[a][m:], s)
		vec.MulAdd(r2, lags[a], lags[a])
	}
	slope := profile(f, r2, nil, s)
	amplitude := expOf(1, at.logAmplitude, s)
	vec.ScaleTo(amplitude[:m], theta[mVariance], amplitude[:m])
	sizes := pairProducts(amplitude[:m], amplitude[m:], s)
	vec.MulAdd(total, sizes, f)

	return func(grad []float64, by placed, w []float64) {
		weighted, work, byPoint := sizes, s.Floats(len(w)), s.Floats(len(time))
		vec.MulTo(weighted, sizes, w)
		vec.MulTo(work, weighted, f)
		pointSums(byPoint, work, m, 1, s)
		vec.AddTo(by.logAmplitude, by.logAmplitude, byPoint)
		grad[mVariance] += vec.Sum(byPoint[:m]) / theta[mVariance]

		slope(weighted, nil)
		byAxis := zeroLists(moves, len(time), s)
		for a, length := range lengths {
			vec.MulTo(work, weighted, lags[a])
			grad[mLengths+a] -= 2 * vec.Dot(work, lags[a]) / length
			if a < moves {
				pointSums(byAxis[a], work, m, -1, s)
				vec.ScaleTo(byAxis[a], 2/length, byAxis[a])
			}
		}
		// byAxis holds the derivatives by the sheared positions, and then by the warped ones.
		grad[mShear] += float64(lengths[northAxis] * vec.Dot(byAxis[eastAxis], z[northAxis]))
		vec.Axpy(byAxis[northAxis], shear, byAxis[eastAxis])
		for a, byMove := range by.axes {
			grad[mVelocity+a] -= vec.Dot(byAxis[a], time)
			vec.AddTo(byMove, byMove, byAxis[a])
		}
	}
}

// pointSums sets dst to the sums of pairs along each of m rows, times a sign, and then down each column.
func pointSums(dst, pairs []float64, m int, sign float64, s *Scratch) {
	n := len(dst) - m
	matrix, factors := vec.Rows{Data: pairs, Stride: n}, s.Floats(max(m, n))
	vec.Fill(factors, sign)
	vec.Dots(dst[:m], matrix, factors[:n])
	clear(dst[m:])
	vec.AddProduct(vec.Rows{Data: dst[m:], Stride: n}, sign, factors, m, 1, matrix, 1, n, m)
}

func zeroLists(count, length int, s *Scratch) [][]float64 {
	lists := make([][]float64, count)
	for i := range lists {
		lists[i] = s.Zeros(length)
	}
	return lists
}

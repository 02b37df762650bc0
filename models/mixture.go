package models

import (
	"errors"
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
	if c.angleFitted {
		return nil, errors.New("the neural-mixture kernel fits its own directions, so its angle cannot be fitted too")
	}
	const componentPenalty = 3e-4
	scarcity := max(1, ampleValues/float64(c.Train.Len()))
	sum := &components{count: m.Components, radius: regionRadius(c)}
	for i := range m.Components {
		sum.parameters = append(sum.parameters, startingComponent(c, i, m.Components)...)
	}
	network := newWarp(c, m, m.Stiffness*scarcity)
	return &mixture{Transformed(sum, network, c, Scales{}), sum, network, componentPenalty * m.Stiffness * (scarcity - 1)}, nil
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

// mixture is the components on the warp's points. It has no gradient for its own points, which the warp does not give.
type mixture struct {
	Kernel
	components *components
	warp       *warp
	shrinkage  float64 // the strength of the components' penalty; 0 with ample training values
}

// Penalty is the warp's and, on a short record, one on each component's anisotropy and velocity.
func (k *mixture) Penalty(grad, theta []float64) float64 {
	split := len(k.components.parameters)
	penalty := k.warp.Penalty(grad[split:], theta[split:])
	// square adds a term, and returns its derivative.
	square := func(x float64) float64 {
		half := float64(k.shrinkage * x)
		penalty = math.FMA(half, x, penalty)
		return half + half
	}
	for c := range k.components.count {
		own, by := k.components.of(c, theta), k.components.of(c, grad)
		east, north := mLengths+eastAxis, mLengths+northAxis
		byLogRatio := square(vec.Log(own[east] / own[north]))
		by[east] += byLogRatio / own[east]
		by[north] -= byLogRatio / own[north]
		by[mShear] += square(own[mShear])
		for v := mVelocity; v < mShear; v++ {
			size := k.components.parameters[c*mComponent+v].Size
			by[v] += square(own[v]/size) / size
		}
	}
	return penalty
}

// components is the mixture's sum of drifting kernels. Its points are those that the warp gives.
type components struct {
	parameters []Parameter
	count      int
	radius     float64 // the unit of the warp's displacements
}

func (k *components) Parameters() []Parameter { return k.parameters }

// of returns component c's entries of theta or of a gradient.
func (k *components) of(c int, x []float64) []float64 { return x[c*mComponent:][:mComponent] }

// warpedPoints holds numbers for the rows' points and then the columns', or the derivatives with respect to them.
type warpedPoints struct {
	axes         [][]float64 // warped east and north; then time, for which there is no derivative
	logAmplitude []float64
}

func (k *components) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	return k.EvalPoints(dst, theta, rows, cols, s).parametersOnly()
}

// EvalPoints gives derivatives only along the axes of the warp's outputs, which are all that the warp's weights need.
func (k *components) EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) PointPullback {
	m, n := rows.Len(), cols.Len()
	all := joinPoints(rows, cols, s).Axes
	at, outputs := warpedPoints{axes: all[:stationAxes]}, all[stationAxes:]
	for a, axis := range at.axes {
		// Measured from one of the points, large coordinates lose no digits.
		vec.AddConstTo(axis, -cols.Axes[a][0], axis)
	}
	for a, displacement := range outputs[:spaceAxes] {
		vec.Axpy(at.axes[a], k.radius, displacement)
	}
	total, pullbacks := s.Zeros(m*n), make([]componentPullback, k.count)
	for c := range pullbacks {
		profile := []Profile{exponentialProfile, squaredExponentialProfile}[c%2]
		at.logAmplitude = outputs[spaceAxes+c]
		pullbacks[c] = addComponent(total, profile, k.of(c, theta), at, m, s)
	}
	setPairs(dst, total)
	return func(grad []float64, byPoints [][]float64, weights *mat.Dense) {
		w, byOutputs := pairsOf(weights, s), zeroLists(len(outputs), m+n, s)
		for c, pullback := range pullbacks {
			pullback(k.of(c, grad), warpedPoints{byOutputs[:spaceAxes], byOutputs[spaceAxes+c]}, w)
		}
		for o, byOutput := range byOutputs {
			unit := 1.0
			if o < spaceAxes {
				unit = k.radius
			}
			addToAxis(byPoints, stationAxes+o, unit, byOutput)
		}
	}
}

// componentPullback adds the derivatives of sum w k to a component's own gradient,
// and to those with respect to each point's warped position and log amplitude.
type componentPullback func(grad []float64, by warpedPoints, w []float64)

// addComponent adds one term to total. The first m points are the rows.
func addComponent(total []float64, profile Profile, theta []float64, at warpedPoints, m int, s *Scratch) componentPullback {
	lengths, velocity, shear, time := theta[mLengths:mVelocity], theta[mVelocity:mShear], theta[mShear], at.axes[timeAxis]

	// z is the position less velocity times time, sheared to the east and divided by the lengths.
	z := zeroLists(len(at.axes), len(time), s)
	for a, axis := range at.axes {
		copy(z[a], axis)
	}
	vec.Axpy(z[northAxis], -velocity[northAxis], time)
	vec.Axpy(z[eastAxis], -velocity[eastAxis], time)
	vec.Axpy(z[eastAxis], shear, z[northAxis])
	var lags [stationAxes][]float64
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

	return func(grad []float64, by warpedPoints, w []float64) {
		weighted, work := sizes, s.Floats(len(w))
		vec.MulTo(weighted, sizes, w)
		vec.MulTo(work, weighted, f)
		byPoint := pointSums(work, m, 1, s)
		vec.AddTo(by.logAmplitude, by.logAmplitude, byPoint)
		grad[mVariance] += vec.Sum(byPoint[:m]) / theta[mVariance]

		slope(weighted, nil)
		var byAxis [spaceAxes][]float64
		for a, length := range lengths {
			vec.MulTo(work, weighted, lags[a])
			grad[mLengths+a] -= 2 * vec.Dot(work, lags[a]) / length
			if a < spaceAxes {
				byAxis[a] = pointSums(work, m, -1, s)
				vec.ScaleTo(byAxis[a], 2/length, byAxis[a])
			}
		}
		// byAxis holds the derivatives for the sheared positions, and then for the warped ones.
		grad[mShear] += float64(lengths[northAxis] * vec.Dot(byAxis[eastAxis], z[northAxis]))
		vec.Axpy(byAxis[northAxis], shear, byAxis[eastAxis])
		for a, byPosition := range by.axes {
			grad[mVelocity+a] -= vec.Dot(byAxis[a], time)
			vec.AddTo(byPosition, byPosition, byAxis[a])
		}
	}
}

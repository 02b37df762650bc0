package models

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name: "gneiting",
		Formula: "sd_i sd_j ((1 - lambda) ((1 - nu) exp(-c |h| / psi^(beta/2)) + nu [h = 0]) / psi" +
			" + lambda max(0, 1 - |h_east - v u| / (2 |v|))), psi = 1 + a |u|^(2 alpha)",
		New:      func() Builder { return new(Gneiting) },
		Training: map[string]any{"fit": "wls", "nugget": 0.0},
	})
}

// Gneiting is the stationary space-time model of Gneiting, Genton and Guttorp, as the R package mcgf has it.
type Gneiting struct {
	Nu     Value `toml:"nu" help:"the share of a station's variance that is its own"`
	C      Value `toml:"c" help:"decay for each unit of distance"`
	A      Value `toml:"a" help:"decay in time"`
	Alpha  Value `toml:"alpha" help:"smoothness in time, from 0 to 1"`
	Beta   Value `toml:"beta" help:"interaction of space and time, from 0 (separable) to 1"`
	Lambda Value `toml:"lambda" help:"the share that drifts, from 0 (fully symmetric) to 1"`
	V      Value `toml:"v" help:"eastward distance for each time step; negative for westward"`
}

// The entries of the Gneiting kernel's theta.
const (
	gNu = iota
	gC
	gA
	gAlpha
	gBeta
	gLambda
	gV
)

func (*Gneiting) Traits() Traits { return Traits{Definite: true, Stationary: true, NewSites: true} }

func (g *Gneiting) Build(c Context) (Kernel, error) {
	if err := needStations(c, "gneiting"); err != nil {
		return nil, err
	}
	// A speed that is slow beside the stations' spacing is a false minimum, so v starts by crossing half the region.
	extent := c.Scales.Extent[eastAxis]
	k := &gneiting{parameters: []Parameter{
		gNu:     {Name: "nu", Range: Unit, Start: 0.1},
		gC:      {Name: "c", Unit: "per " + lengthUnit(c.Axes[0]), Range: Positive, Start: 1 / extent},
		gA:      {Name: "a", Range: Positive, Start: 1},
		gAlpha:  {Name: "alpha", Range: Unit, Start: 0.5},
		gBeta:   {Name: "beta", Range: Unit, Start: 0.5},
		gLambda: {Name: "lambda", Range: Unit, Start: 0.1},
		gV:      {Name: "v", Unit: lengthUnit(c.Axes[0]) + " per step", Size: extent, Start: math.Copysign(extent/2, eastwardLead(c))},
	}}
	for i, setting := range []Value{g.Nu, g.C, g.A, g.Alpha, g.Beta, g.Lambda, g.V} {
		resolved, err := setting.Resolve(k.parameters[i].Name, k.parameters[i])
		if err != nil {
			return nil, err
		}
		k.parameters[i] = resolved[0]
	}
	if k.parameters[gV].Start == 0 {
		return nil, errors.New("v must not be 0; for no drift, set lambda = 0")
	}
	if lambda := k.parameters[gLambda]; lambda.Held && lambda.Start == 0 {
		k.parameters[gV].Held = true
	}
	moments := momentsBySite(c.Train)
	k.pooled = math.Sqrt(moments.pooledVariance())
	for site, squares := range moments.squares {
		k.sds = append(k.sds, k.pooled)
		if squares > 0 {
			k.sds[site] = math.Sqrt(squares / (moments.count[site] - 1))
		}
	}
	return k, nil
}

// eastwardLead is the sum of (east_j - east_i) x_i(t) x_j(t + 1). It is positive when the west leads.
func eastwardLead(c Context) (lead float64) {
	train := c.Train
	var sum, moment, lastSum, lastMoment float64
	for i, value := range train.Value {
		sum, moment = sum+value, math.FMA(value, train.Sites[eastAxis][train.Site[i]]-c.Scales.Centre[eastAxis], moment)
		if i+1 == train.Len() || train.Step[i+1] != train.Step[i] {
			lead += float64(lastSum*moment) - float64(lastMoment*sum)
			sum, moment, lastSum, lastMoment = 0, 0, sum, moment
		}
	}
	return lead
}

type gneiting struct {
	parameters []Parameter
	sds        []float64 // by site, with divisor n - 1
	pooled     float64
}

func (k *gneiting) Parameters() []Parameter { return k.parameters }

func (*gneiting) Stages() []Stage {
	symmetric := []string{"nugget", "lambda"}
	return []Stage{
		{Fit: []string{"nu", "c"}, Without: symmetric},
		{Fit: []string{"a", "alpha"}, Without: symmetric, Lags: [2]int{1, 3}, Auto: true},
		{Fit: []string{"beta"}, Without: symmetric, Lags: [2]int{0, 3}},
		{Fit: []string{"lambda", "v"}, Without: []string{"nugget"}, Lags: [2]int{0, 3}},
	}
}

func (k *gneiting) sdsAt(p data.Points, s *Scratch) []float64 {
	sds := s.Floats(p.Len())
	for i := range sds {
		sds[i] = k.pooled
		if site := siteOf(p, i); site != data.NewSite {
			sds[i] = k.sds[site]
		}
	}
	return sds
}

func (k *gneiting) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	east, north, u := pairLags(rows.Axes[eastAxis], cols.Axes[eastAxis], s),
		pairLags(rows.Axes[northAxis], cols.Axes[northAxis], s), pairLags(rows.Axes[timeAxis], cols.Axes[timeAxis], s)
	h := productOf(east, east, s)
	vec.MulAdd(h, north, north)
	vec.SqrtTo(h, h)
	symmetric, pullSymmetric := gneitingSymmetric(theta, h, u, s)
	drifting, slope := gneitingDrifting(theta[gV], east, u, s)

	lambda, sds, values := theta[gLambda], pairProducts(k.sdsAt(rows, s), k.sdsAt(cols, s), s), s.Floats(len(h))
	vec.ScaleTo(values, 1-lambda, symmetric)
	vec.Axpy(values, lambda, drifting)
	vec.MulTo(values, values, sds)
	setPairs(dst, values)
	return func(grad []float64, weights *mat.Dense) {
		w := productOf(pairsOf(weights, s), sds, s)
		grad[gLambda] += vec.Dot(w, drifting) - vec.Dot(w, symmetric)
		grad[gV] += float64(lambda * vec.Dot(w, slope))
		vec.ScaleTo(w, 1-lambda, w)
		pullSymmetric(grad, w)
	}
}

// isZero returns 1 where x, which is not negative, is 0, and otherwise 0.
func isZero(x []float64, s *Scratch) []float64 {
	y := s.Floats(len(x))
	for i, value := range x {
		y[i] = float64((math.Float64bits(value) - 1) >> 63)
	}
	return y
}

// gneitingSymmetric returns the fully symmetric correlation at distances h and time lags u, and its pullback.
func gneitingSymmetric(theta, h, u []float64, s *Scratch) ([]float64, func(grad, w []float64)) {
	nu, c, a, beta := theta[gNu], theta[gC], theta[gA], theta[gBeta]

	// At u = 0 the logarithm is taken of 1, and the power put back to 0.
	logU2 := productOf(u, u, s)
	now, here := isZero(logU2, s), isZero(h, s)
	vec.AddTo(logU2, logU2, now)
	vec.LogTo(logU2, logU2)
	power, psi, logPsi := expOf(theta[gAlpha], logU2, s), s.Floats(len(h)), s.Floats(len(h))
	vec.SubTo(power, power, now)
	vec.AffineTo(psi, a, power, 1)
	vec.LogTo(logPsi, psi)

	scaledDistance := productOf(h, expOf(-beta/2, logPsi, s), s)
	decay, values := expOf(-c, scaledDistance, s), s.Floats(len(h))
	vec.ScaleTo(values, 1-nu, decay)
	vec.Axpy(values, nu, here)
	vec.DivTo(values, values, psi)
	return values, func(grad, w []float64) {
		vec.DivTo(w, w, psi)
		grad[gNu] += vec.Dot(w, here) - vec.Dot(w, decay)

		byC := productOf(productOf(w, decay, s), scaledDistance, s)
		vec.ScaleTo(byC, nu-1, byC)
		grad[gC] += vec.Sum(byC)
		grad[gBeta] -= float64(c / 2 * vec.Dot(byC, logPsi))

		// The derivative by psi is -(values + c beta byC / 2) / psi; byA is its negative times the power.
		byA := productOf(w, values, s)
		vec.DivTo(byC, byC, psi)
		vec.Axpy(byA, c*beta/2, byC)
		vec.MulTo(byA, byA, power)
		grad[gA] -= vec.Sum(byA)
		grad[gAlpha] -= float64(a * vec.Dot(byA, logU2))
	}
}

// gneitingDrifting returns max(0, 1 - |east - v u| / (2 |v|)), and its derivative by v.
func gneitingDrifting(v float64, east, u []float64, s *Scratch) (values, slope []float64) {
	values, slope = s.Zeros(len(u)), s.Zeros(len(u))
	rate := 1 / (2 * math.Abs(v))
	for i, h := range east {
		if z := float64(math.FMA(-v, u[i], h) * rate); !(math.Abs(z) >= 1) {
			values[i], slope[i] = 1-math.Abs(z), math.Copysign(rate, z)*h/v
		}
	}
	return values, slope
}

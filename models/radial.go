package models

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// Radial holds the settings of a kernel that is variance * profile(r^2), where r is
// the length of the lag after it is moved by the velocity and divided by the length scales.
// Embed it in a kernel's settings.
type Radial struct {
	Variance    Value  `toml:"variance" help:"the kernel at lag zero"`
	LengthScale Value  `toml:"length_scale" help:"one number, or one for each axis"`
	Isotropic   bool   `toml:"isotropic" help:"one length_scale for the space axes, or for all inputs"`
	Velocity    *Value `toml:"velocity" help:"[east, north] for each time step; none by default"`
}

// Profile sets f to a radial kernel's shape at the squared distances r2, which it may overwrite.
type Profile func(f, r2, shape []float64, s *Scratch) Slope

// Slope adds sum_i weights[i] df_i/dshape to shapeGrad, and then multiplies each weight by df_i/dr2_i.
type Slope func(weights, shapeGrad []float64)

// Traits are those of every radial kernel.
func (Radial) Traits() Traits { return Traits{Definite: true, Stationary: true, NewSites: true} }

// Kernel builds the radial kernel with a profile, and the parameters of its shape.
func (r Radial) Kernel(c Context, profile Profile, shape ...Parameter) (Kernel, error) {
	variance, err := resolveVariance(r.Variance, c.Scales.Variance)
	if err != nil {
		return nil, err
	}
	lengths, lengthOf, err := r.lengths(c)
	if err != nil {
		return nil, err
	}
	var velocity []Parameter
	if r.Velocity != nil {
		if !c.Train.Timed {
			return nil, errors.New("velocity needs station data, with both space and time among the axes")
		}
		for a, axis := range c.Axes[:len(c.Train.Sites)] {
			velocity = append(velocity, Parameter{Name: "velocity_" + axis.Name, Unit: lengthUnit(axis) + " per step", Size: lengths[lengthOf[a]].Start / lengths[len(lengths)-1].Start})
		}
		if velocity, err = r.Velocity.Resolve("velocity", velocity...); err != nil {
			return nil, err
		}
	}
	k := &radial{parameters: slices.Concat(variance, lengths, velocity, shape), profile: profile, lengthOf: lengthOf, lengths: len(lengths), drifting: len(velocity)}
	for _, x := range c.Scales.Centre {
		k.centre.Axes = append(k.centre.Axes, []float64{x})
	}
	return k, nil
}

// lengths returns the length scales, and the index among them of each axis's.
func (r Radial) lengths(c Context) (lengths []Parameter, lengthOf []int, err error) {
	lengths, shared := startingLengths(c), 1
	if r.Isotropic {
		if c.angleFitted {
			return nil, nil, errors.New("an isotropic kernel has no angle to fit")
		}
		shared = len(c.Train.Sites)
		one := slices.MaxFunc(lengths[:shared], func(a, b Parameter) int { return cmp.Compare(a.Start, b.Start) })
		one.Name = "length_scale"
		if slices.ContainsFunc(c.Axes[:shared], func(a data.Axis) bool { return lengthUnit(a) != one.Unit }) {
			one.Unit = "units of the inputs"
		}
		lengths = slices.Replace(lengths, 0, shared, one)
	}
	for a := range c.Axes {
		lengthOf = append(lengthOf, max(0, a+1-shared))
	}
	lengths, err = r.LengthScale.Resolve("length_scale", lengths...)
	return lengths, lengthOf, err
}

// startingLengths lie between the spacing and the extent of the data. Too long a start
// can explain everything as noise, and too short a one has no gradient.
func startingLengths(c Context) []Parameter {
	lengths, wider := make([]Parameter, len(c.Axes)), replication(c.Train)
	for a, axis := range c.Axes {
		lengths[a] = Parameter{Name: "length_scale_" + axis.Name, Unit: lengthUnit(axis), Range: Positive, Start: math.Sqrt(c.Scales.Spacing[a] * c.Scales.Extent[a])}
		lengths[a].Span = [2]float64{min(wider*c.Scales.Spacing[a], c.Scales.Extent[a]), c.Scales.Extent[a]}
	}
	if c.Train.Timed || c.timeOnly {
		lengths[len(lengths)-1].Start = 2
	}
	return lengths
}

// radial's theta is the variance, the length scales, the velocity and the shape.
type radial struct {
	parameters        []Parameter
	profile           Profile
	lengthOf          []int       // by axis, the index of its length scale
	lengths, drifting int         // how many length scales and velocities there are
	centre            data.Points // of the training data
}

func (k *radial) Parameters() []Parameter { return k.parameters }

// withUnitAxes gives the kernel more axes after its own, with their length scales held at 1.
func (k *radial) withUnitAxes(count int) *radial {
	for range count {
		k.parameters = slices.Insert(k.parameters, 1+k.lengths, Parameter{Range: Positive, Start: 1, Held: true})
		k.lengthOf, k.centre.Axes = append(k.lengthOf, k.lengths), append(k.centre.Axes, []float64{0})
		k.lengths++
	}
	return k
}

func (k *radial) split(theta []float64) (lengths, velocity, shape []float64) {
	return theta[1 : 1+k.lengths], theta[1+k.lengths:][:k.drifting], theta[1+k.lengths+k.drifting:]
}

// Lengths returns each axis's length scale.
func (k *radial) Lengths(theta []float64) []float64 { return pick(theta[1:], k.lengthOf) }

// Embed returns (x - velocity t)/length.
func (k *radial) Embed(theta []float64, points data.Points) [][]float64 {
	axes, s := make([][]float64, len(k.lengthOf)), new(Scratch)
	for a := range axes {
		axes[a] = k.scaled(theta, a, points, k.centre, s)
	}
	return axes
}

// scaled returns (x - velocity t)/length along one axis. It is measured from the first
// point of origin, so that large coordinates lose no digits.
func (k *radial) scaled(theta []float64, a int, points, origin data.Points, s *Scratch) []float64 {
	lengths, velocity, _ := k.split(theta)
	z := s.Floats(points.Len())
	vec.AddConstTo(z, -origin.Axes[a][0], points.Axes[a])
	if a < len(velocity) {
		t, time := s.Floats(points.Len()), len(velocity)
		vec.AddConstTo(t, -origin.Axes[time][0], points.Axes[time])
		vec.Axpy(z, -velocity[a], t)
	}
	vec.ScaleTo(z, 1/lengths[k.lengthOf[a]], z)
	return z
}

func (k *radial) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	return k.EvalPoints(dst, theta, rows, cols, s).parametersOnly()
}

func (k *radial) EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) PointPullback {
	lengths, velocity, shape := k.split(theta)
	m, n := rows.Len(), cols.Len()
	size, time := m*n, k.drifting
	lags, r2, f := s.Floats(len(k.lengthOf)*size), s.Zeros(size), s.Floats(size)
	for a := range k.lengthOf {
		lag, to := lags[a*size:][:size], k.scaled(theta, a, cols, cols, s)
		for i, from := range k.scaled(theta, a, rows, cols, s) {
			vec.AddConstTo(lag[i*n:][:n], -from, to)
		}
		vec.MulAdd(r2, lag, lag)
	}
	slope := k.profile(f, r2, shape, s)
	for i := range m {
		vec.ScaleTo(dst.RawRowView(i), theta[0], f[i*n:][:n])
	}
	return func(grad []float64, byPoints [][]float64, weights *mat.Dense) {
		lengthGrad, velocityGrad, shapeGrad := k.split(grad)
		w, weighted := s.Floats(size), s.Floats(size)
		for i := range m {
			vec.ScaleTo(w[i*n:][:n], theta[0], weights.RawRowView(i))
		}
		grad[0] += vec.Dot(w, f) / theta[0]
		slope(w, shapeGrad)
		// With z the scaled lag: dr2/dlength = -2 z^2/length, and dr2/dvelocity = -2 z u/length.
		for a, index := range k.lengthOf {
			lag, length := lags[a*size:][:size], lengths[index]
			vec.MulTo(weighted, w, lag)
			lengthGrad[index] -= 2 * vec.Dot(weighted, lag) / length
			if a < k.drifting {
				velocityGrad[a] -= 2 * vec.Dot(weighted, lags[time*size:][:size]) * lengths[k.lengthOf[time]] / length
			}
			// dr2/dx is 2 z/length for a column, and its negative for a row. A drift passes it on to the time.
			if wantsAxis(byPoints, a) || a < k.drifting && wantsAxis(byPoints, time) {
				sums := pointSums(weighted, m, -1, s)
				addToAxis(byPoints, a, 2/length, sums)
				if a < k.drifting {
					addToAxis(byPoints, time, -2*velocity[a]/length, sums)
				}
			}
		}
	}
}

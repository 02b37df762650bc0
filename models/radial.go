package models

import (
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
	variance, err := r.Variance.Resolve("variance", Parameter{Name: "variance", Range: Positive, Start: c.Scales.Variance})
	if err != nil {
		return nil, err
	}
	lengths, err := r.LengthScale.Resolve("length_scale", startingLengths(c)...)
	if err != nil {
		return nil, err
	}
	var velocity []Parameter
	if r.Velocity != nil {
		if !c.Train.Timed {
			return nil, errors.New("velocity needs station data, which have a time axis")
		}
		time := len(lengths) - 1
		for a, axis := range c.Axes[:time] {
			velocity = append(velocity, Parameter{Name: "velocity_" + axis.Name, Size: lengths[a].Start / lengths[time].Start})
		}
		if velocity, err = r.Velocity.Resolve("velocity", velocity...); err != nil {
			return nil, err
		}
	}
	centre := data.Points{}
	for _, x := range c.Scales.Centre {
		centre.Axes = append(centre.Axes, []float64{x})
	}
	return &radial{slices.Concat(variance, lengths, velocity, shape), profile, len(lengths), len(velocity), centre}, nil
}

// startingLengths lie between the spacing and the extent of the data. Too long a start
// can explain everything as noise, and too short a one has no gradient.
func startingLengths(c Context) []Parameter {
	lengths := make([]Parameter, len(c.Axes))
	for a, axis := range c.Axes {
		lengths[a] = Parameter{Name: "length_scale_" + axis.Name, Range: Positive, Start: math.Sqrt(c.Scales.Spacing[a] * c.Scales.Extent[a])}
	}
	if c.Train.Timed {
		lengths[len(lengths)-1].Start = 2
	}
	return lengths
}

// radial's theta is the variance, the length scales, the velocity and the shape.
type radial struct {
	parameters     []Parameter
	profile        Profile
	axes, drifting int         // how many axes there are, and how many of them have a velocity
	centre         data.Points // of the training data
}

func (k *radial) Parameters() []Parameter { return k.parameters }

func (k *radial) split(theta []float64) (lengths, velocity, shape []float64) {
	return theta[1 : 1+k.axes], theta[1+k.axes:][:k.drifting], theta[1+k.axes+k.drifting:]
}

// Lengths returns the length scales.
func (k *radial) Lengths(theta []float64) []float64 { return slices.Clone(theta[1 : 1+k.axes]) }

// Embed returns (x - velocity t)/length.
func (k *radial) Embed(theta []float64, points data.Points) [][]float64 {
	axes, s := make([][]float64, k.axes), new(Scratch)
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
		t := s.Floats(points.Len())
		vec.AddConstTo(t, -origin.Axes[k.axes-1][0], points.Axes[k.axes-1])
		vec.Axpy(z, -velocity[a], t)
	}
	vec.ScaleTo(z, 1/lengths[a], z)
	return z
}

func (k *radial) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	return k.EvalPoints(dst, theta, rows, cols, s).parametersOnly()
}

func (k *radial) EvalPoints(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) PointPullback {
	lengths, velocity, shape := k.split(theta)
	m, n := rows.Len(), cols.Len()
	size := m * n
	lags, r2, f := s.Floats(k.axes*size), s.Zeros(size), s.Floats(size)
	for a := range k.axes {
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
		for a, length := range lengths {
			lag := lags[a*size:][:size]
			vec.MulTo(weighted, w, lag)
			lengthGrad[a] -= 2 * vec.Dot(weighted, lag) / length
			if a < k.drifting {
				velocityGrad[a] -= 2 * vec.Dot(weighted, lags[(k.axes-1)*size:]) * lengths[k.axes-1] / length
			}
			// dr2/dx is 2 z/length for a column, and its negative for a row. A drift passes it on to the time.
			if wantsAxis(byPoints, a) || a < k.drifting && wantsAxis(byPoints, k.axes-1) {
				sums := pointSums(weighted, m, -1, s)
				addToAxis(byPoints, a, 2/length, sums)
				if a < k.drifting {
					addToAxis(byPoints, k.axes-1, -2*velocity[a]/length, sums)
				}
			}
		}
	}
}

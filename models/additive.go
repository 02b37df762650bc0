package models

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

func init() {
	Register(Definition{
		Name:    "additive",
		Formula: "sum_n variance_n (mean of all products of n different exp(-(d_j / length_scale_j)^2)), n = 1 to order",
		New:     func() Builder { return &Additive{Order: defaultOrder} },
	})
}

const defaultOrder = 10

// Additive is the settings of the kernel of Duvenaud, Nickisch and Rasmussen (2011).
type Additive struct {
	Order       int   `toml:"order" min:"1" max:"64" help:"the most axes in one interaction; 1 is a generalised additive model"`
	Variance    Value `toml:"variance" help:"what each order adds at lag zero: one number, or one for each order"`
	LengthScale Value `toml:"length_scale" help:"one number, or one for each axis"`
}

func (*Additive) Traits() Traits { return Traits{Definite: true, Stationary: true, NewSites: true} }

func (a *Additive) Build(c Context) (Kernel, error) {
	axes := len(c.Axes)
	k, variances, choices := &additive{}, []Parameter{}, 1.0
	orders := min(cmp.Or(a.Order, defaultOrder), axes)
	for n := 1; n <= orders; n++ {
		choices = choices * float64(axes-n+1) / float64(n)
		k.products = append(k.products, choices)
		variances = append(variances, Parameter{Name: fmt.Sprint("variance_order", n), Range: Positive, Start: c.Scales.Variance / float64(orders), Variance: true})
	}
	variances, err := a.Variance.Resolve("variance", variances...)
	if err != nil {
		return nil, err
	}
	lengths, err := a.LengthScale.Resolve("length_scale", startingLengths(c)...)
	k.parameters = slices.Concat(variances, lengths)
	return k, err
}

// additive's theta is each order's variance, and then the length scales.
//
// With z_j the kernel of axis j, the sum of all products of n of them is the elementary symmetric polynomial e_n.
// Taking in one axis after another, e_n becomes e_n + z_j e_(n-1). Unlike Newton and Girard's formula,
// that recursion adds only positive terms, so it loses no digits.
type additive struct {
	parameters []Parameter
	products   []float64 // by order, how many products e_n sums
}

// additiveRun is how many pairs go through the recursion at once, so that its terms stay in the cache.
const additiveRun = 256

func (k *additive) Parameters() []Parameter { return k.parameters }

func (k *additive) Eval(dst *mat.Dense, theta []float64, rows, cols data.Points, s *Scratch) Pullback {
	orders, size := len(k.products), rows.Len()*cols.Len()
	lengths := theta[orders:]
	squares, z := make([][]float64, len(lengths)), make([][]float64, len(lengths))
	for j, length := range lengths {
		squares[j] = pairLags(rows.Axes[j], cols.Axes[j], s)
		vec.MulTo(squares[j], squares[j], squares[j])
		z[j] = expOf(-1/(length*length), squares[j], s)
	}
	values, e := s.Zeros(size), newPolynomials(orders, s)
	for from := 0; from < size; from += additiveRun {
		to := min(from+additiveRun, size)
		for j := range z {
			e.takeIn(e, j, z[j][from:to])
		}
		for n, count := range k.products {
			vec.Axpy(values[from:to], theta[n]/count, e[n+1][:to-from])
		}
	}
	setPairs(dst, values)

	return func(grad []float64, weights *mat.Dense) {
		// before[j] holds the polynomials of the axes before j, and byE the derivatives with respect to those of the axes so far.
		w, before, byE, byZ := pairsOf(weights, s), make([]polynomials, len(z)+1), zeroLists(orders+1, additiveRun, s), s.Floats(additiveRun)
		for j := range before {
			before[j] = newPolynomials(min(j, orders), s)
		}
		for from := 0; from < size; from += additiveRun {
			to := min(from+additiveRun, size)
			run := to - from
			for j := range z {
				before[j+1].takeIn(before[j], j, z[j][from:to])
			}
			for n, count := range k.products {
				grad[n] += vec.Dot(w[from:to], before[len(z)][n+1][:run]) / count
				vec.ScaleTo(byE[n+1][:run], theta[n]/count, w[from:to])
			}
			for j, length := range slices.Backward(lengths) {
				own, byZ := z[j][from:to], byZ[:run]
				copy(byZ, byE[1])
				for n := 2; n <= min(j+1, orders); n++ {
					vec.MulAdd(byZ, byE[n][:run], before[j][n-1][:run])
					vec.MulAdd(byE[n-1][:run], own, byE[n][:run])
				}
				// dz/dlength = 2 z d^2/length^3.
				vec.MulTo(byZ, byZ, own)
				grad[orders+j] += 2 * vec.Dot(byZ, squares[j][from:to]) / (length * length * length)
			}
		}
	}
}

// polynomials holds e_0 = 1, e_1, e_2 and so on, for a run of pairs.
type polynomials [][]float64

func newPolynomials(orders int, s *Scratch) polynomials {
	e := make(polynomials, orders+1)
	for n := range e {
		e[n] = s.Floats(additiveRun)
	}
	vec.Fill(e[0], 1)
	return e
}

// takeIn sets e to the polynomials of j + 1 axes, from those of j axes and the next axis's kernel z. The two may be the same.
func (e polynomials) takeIn(old polynomials, j int, z []float64) {
	for n := min(j+1, len(e)-1); n > 0; n-- {
		next := e[n][:len(z)]
		if n > j {
			vec.MulTo(next, z, old[n-1][:len(z)])
			continue
		}
		copy(next, old[n])
		vec.MulAdd(next, z, old[n-1][:len(z)])
	}
}

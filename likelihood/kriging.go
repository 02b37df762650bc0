package likelihood

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
	"github.com/covlab/covlab/models"
)

// system is the factorised matrix A = K(inputs, inputs) + nugget I. Every solver kriges through one.
type system struct {
	model  *models.Model
	inputs data.Points
	factor factor // nil when there are no inputs
}

func newSystem(m *models.Model, inputs data.Points, s *Scratch) (system, error) {
	sys, n := system{model: m, inputs: inputs}, inputs.Len()
	if n == 0 {
		return sys, nil
	}
	a, algebra := s.Matrix(n, n), algebraOf(m, 0)
	algebra.fill(a, m, inputs)
	var err error
	if sys.factor, err = algebra.factorise(a, s); err != nil {
		return sys, fmt.Errorf("conditioning on %d points with nugget %g: %w; points that are close together need a larger nugget", n, m.Nugget(), err)
	}
	return sys, nil
}

// weigh replaces values y at the inputs by A^-1 y, and returns them.
func (sys system) weigh(y []float64) []float64 {
	if sys.factor != nil {
		sys.factor.Solve(y)
	}
	return y
}

// kriging predicts at fixed targets, for any values at the inputs. It lives as long as the scratch that it was made with.
type kriging struct {
	rows     *mat.Dense                  // by target; nil when there are no inputs
	weigh    func(y []float64) []float64 // the means are rows times weigh(y), which may overwrite y
	variance []float64                   // latent; nil for a kernel that is not a covariance

	left, right *mat.Dense // see factor.explain
}

// krige returns the kriging at one or more targets.
func (sys system) krige(targets data.Points, s *Scratch) (kriging, error) {
	k := kriging{weigh: sys.weigh}
	if sys.factor != nil {
		k.rows = s.Matrix(targets.Len(), sys.inputs.Len())
		sys.model.Cross(k.rows, targets, sys.inputs)
		k.left, k.right = sys.factor.explain(k.rows, s)
	}
	if !sys.model.Traits.Definite {
		return k, nil
	}
	k.variance = s.Zeros(targets.Len())
	linalg.AddColumnProducts(k.variance, k.left, k.right)
	return k, unexplained(k.variance, priorVariances(sys.model, targets, s))
}

// newKriging factorises the inputs' matrix for one list of targets.
func newKriging(m *models.Model, inputs, targets data.Points, s *Scratch) (kriging, error) {
	sys, err := newSystem(m, inputs, s)
	if err != nil {
		return kriging{}, err
	}
	return sys.krige(targets, s)
}

// krigingCost counts the arithmetic of newKriging.
func krigingCost(inputs, targets int) float64 {
	const entryCost = 100 // of evaluating the kernel once
	m, t := float64(inputs), float64(targets)
	return float64(m * (float64(m*(m/3+t)) + float64(entryCost*(m/2+t))))
}

// means sets dst to the means at the targets, given what weigh made of the values.
func (k kriging) means(dst, weighed []float64) error {
	for i := range dst {
		dst[i] = 0
		if k.rows != nil {
			dst[i] = vec.Dot(k.rows.RawRowView(i), weighed)
		}
		if !vec.Finite(dst[i]) {
			return errors.New("a predictive mean is not finite")
		}
	}
	return nil
}

// unexplained replaces each explained variance by what is left of the prior variance.
func unexplained(variance, prior []float64) error {
	const zero, rounding = 0x1p-50, 0x1p-26 // as shares of the prior variance
	for i, explained := range variance {
		variance[i] = prior[i] - explained
		if !(variance[i] >= -rounding*prior[i]) {
			return fmt.Errorf("a predictive variance is %g, too far below zero for rounding error: the kernel's matrix is not positive definite; try a larger nugget", variance[i])
		}
		if variance[i] < zero*prior[i] {
			variance[i] = 0
		}
	}
	return nil
}

// priorVariances returns k(z, z) for each point z.
func priorVariances(m *models.Model, at data.Points, s *Scratch) []float64 {
	diagonal := s.Floats(at.Len())
	for from := 0; from < at.Len(); from += vec.Lanes {
		part := at.Slice(from, min(from+vec.Lanes, at.Len()))
		k := s.Matrix(part.Len(), part.Len())
		m.Cross(k, part, part)
		for i := range part.Len() {
			diagonal[from+i] = k.At(i, i)
		}
	}
	return diagonal
}

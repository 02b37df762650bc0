package models

import (
	"math"

	"github.com/covlab/covlab/internal/vec"
)

// Free returns the parameters that are estimated, on the unbounded scale that fitting works on.
func (m *Model) Free() []float64 {
	x := []float64{}
	for i, p := range m.Parameters {
		switch value := m.Values[i]; {
		case p.Held:
		case p.Range == Positive:
			x = append(x, vec.Log(value-p.Least))
		case p.Range == Unit:
			x = append(x, vec.Log(value/(1-value)))
		case p.Range == Period:
			above, below := p.phaseMargins(value)
			x = append(x, above+vec.Log((1-vec.Exp(-above))/(1-vec.Exp(-below))))
		default:
			x = append(x, value/p.size())
		}
	}
	return x
}

// SetFree is the inverse of Free.
func (m *Model) SetFree(x []float64) {
	parameters, values, k := m.Parameters, m.Values, 0
	for i := range parameters {
		switch p := &parameters[i]; {
		case p.Held:
			continue
		case p.Range == Real: // first, since a network has many
			values[i] = x[k] * p.size()
		default:
			values[i] = p.bounded(x[k])
		}
		k++
	}
}

// bounded returns the value of a parameter that is not Real, from its place on the fitting scale.
func (p *Parameter) bounded(x float64) float64 {
	switch p.Range {
	case Positive:
		return p.Least + vec.Exp(x)
	case Unit:
		return 1 / (1 + vec.Exp(-x))
	}
	width := float64(phaseUnits * (p.Most/p.Least - 1))
	return p.Most / (1 + (softplus(x)-softplus(x-width))/phaseUnits)
}

// FreeGradient turns a gradient with respect to Values into one with respect to Free.
func (m *Model) FreeGradient(dst, grad []float64) {
	parameters, k := m.Parameters, 0
	for i := range parameters {
		switch p := &parameters[i]; {
		case p.Held:
			continue
		case p.Range == Real:
			dst[k] = grad[i] * p.size()
		default:
			dst[k] = p.boundedGradient(grad[i], m.Values[i])
		}
		k++
	}
}

// boundedGradient carries a derivative by a value of bounded over to the fitting scale.
func (p *Parameter) boundedGradient(byValue, value float64) float64 {
	switch p.Range {
	case Positive:
		return byValue * (value - p.Least)
	case Unit:
		return byValue * value * (1 - value)
	}
	above, below := p.phaseMargins(value)
	byFree := (1 - vec.Exp(-above)) * (1 - vec.Exp(-below)) / (1 - vec.Exp(-above-below))
	return -byValue * value * value / (phaseUnits * p.Most) * byFree
}

// phaseUnits is the number of units on the fitting scale in which a Period gains one cycle over Most. The likelihood has
// an optimum for about every cycle, so steps in the logarithm would leap over many.
const phaseUnits = 8 * math.Pi

// phaseMargins returns how far a Period's phase is above its least and below its most. The fitting scale is
// the first of them, stretched to infinity near both bounds.
func (p *Parameter) phaseMargins(period float64) (above, below float64) {
	const least = 1e-9
	return max(least, float64(phaseUnits*(p.Most/period-1))), max(least, float64(phaseUnits*(p.Most/p.Least-p.Most/period)))
}

func softplus(x float64) float64 { return max(x, 0) + vec.Log(1+vec.Exp(-math.Abs(x))) }

func (p *Parameter) size() float64 {
	if p.Size == 0 {
		return 1
	}
	return p.Size
}

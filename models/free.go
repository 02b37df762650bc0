package models

import "github.com/covlab/covlab/internal/vec"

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
		default:
			x = append(x, value/p.size())
		}
	}
	return x
}

// SetFree is the inverse of Free.
func (m *Model) SetFree(x []float64) {
	for i := range m.Parameters {
		switch p := &m.Parameters[i]; {
		case p.Held:
			continue
		case p.Range == Positive:
			m.Values[i] = p.Least + vec.Exp(x[0])
		case p.Range == Unit:
			m.Values[i] = 1 / (1 + vec.Exp(-x[0]))
		default:
			m.Values[i] = x[0] * p.size()
		}
		x = x[1:]
	}
}

// FreeGradient turns a gradient with respect to Values into one with respect to Free.
func (m *Model) FreeGradient(dst, grad []float64) {
	for i := range m.Parameters {
		switch p, value := &m.Parameters[i], m.Values[i]; {
		case p.Held:
			continue
		case p.Range == Positive:
			dst[0] = grad[i] * (value - p.Least)
		case p.Range == Unit:
			dst[0] = grad[i] * value * (1 - value)
		default:
			dst[0] = grad[i] * p.size()
		}
		dst = dst[1:]
	}
}

func (p *Parameter) size() float64 {
	if p.Size == 0 {
		return 1
	}
	return p.Size
}

package models

// Summands returns a model for each part of a sum, with the values that the part has now, or nil for another kernel.
// Each part has its own nearest neighbours: a station's slow drift and the day's weather share none.
func (m *Model) Summands() []*Model {
	var sum *parts
	switch k := m.Kernel.(type) {
	case *parts:
		sum = k
	case embeddedParts:
		sum = k.parts
	}
	if sum == nil || sum.multiplied {
		return nil
	}
	var all []*Model
	for i, kernel := range sum.kernels {
		values := append(append([]float64(nil), sum.of(i, m.Theta())...), m.Nugget())
		part := &Model{Kernel: kernel, Traits: m.Traits, Dims: m.Dims, Values: values, Scale: m.Scale}
		if inner := part.Summands(); inner != nil {
			all = append(all, inner...)
		} else {
			all = append(all, part)
		}
	}
	return all
}

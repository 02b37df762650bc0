package models

import "github.com/covlab/covlab/internal/vec"

// pairPhases gives the sine and cosine of a column's angle less a row's, for each pair.
// They follow from those of the points, so only the points need trigonometry.
type pairPhases struct{ rowSin, rowCos, colSin, colCos []float64 }

func newPairPhases(rowAngles, colAngles []float64, s *Scratch) (p pairPhases) {
	sinCos := func(angles []float64) (sin, cos []float64) {
		sin, cos = s.Floats(len(angles)), s.Floats(len(angles))
		for i, angle := range angles {
			sin[i], cos[i] = vec.Sin(angle), vec.Cos(angle)
		}
		return sin, cos
	}
	p.rowSin, p.rowCos = sinCos(rowAngles)
	p.colSin, p.colCos = sinCos(colAngles)
	return p
}

func (p pairPhases) sin(s *Scratch) []float64 {
	sin := pairProducts(p.rowCos, p.colSin, s)
	vec.SubTo(sin, sin, pairProducts(p.rowSin, p.colCos, s))
	return sin
}

func (p pairPhases) cos(s *Scratch) []float64 {
	cos := pairProducts(p.rowCos, p.colCos, s)
	vec.AddTo(cos, cos, pairProducts(p.rowSin, p.colSin, s))
	return cos
}

package models

import "github.com/covlab/covlab/internal/vec"

// tanhLayer is a network with one hidden layer: output_o = sum_h v_ho tanh(w_h . x + b_h).
// Its theta holds w_h, b_h and v_h for one unit after another.
type tanhLayer struct{ inputs, hidden, outputs int }

// unit returns one unit's part of theta, or of a gradient. The bias is the last of the input weights.
func (l tanhLayer) unit(h int, theta []float64) (inputWeights, outputWeights []float64) {
	theta = theta[h*(l.inputs+1+l.outputs):]
	return theta[:l.inputs+1], theta[l.inputs+1:][:l.outputs]
}

// apply returns the outputs at the points x, both by axis, and their pullback, which may be called once.
func (l tanhLayer) apply(theta []float64, x [][]float64, s *Scratch) ([][]float64, TransformPullback) {
	n := len(x[0])
	units, outputs := zeroLists(l.hidden, n, s), zeroLists(l.outputs, n, s)
	for h, unit := range units {
		w, v := l.unit(h, theta)
		vec.AffineTo(unit, w[0], x[0], w[l.inputs])
		for a := 1; a < l.inputs; a++ {
			vec.Axpy(unit, w[a], x[a])
		}
		vec.TanhTo(unit, unit)
		for o, weight := range v {
			vec.Axpy(outputs[o], weight, unit)
		}
	}
	return outputs, func(grad []float64, byInputs, byOutputs [][]float64) {
		byUnit := s.Floats(n)
		for h, unit := range units {
			w, v := l.unit(h, theta)
			byW, byV := l.unit(h, grad)
			clear(byUnit)
			for o, weight := range v {
				byV[o] += vec.Dot(byOutputs[o], unit)
				vec.Axpy(byUnit, weight, byOutputs[o])
			}
			// The derivative of tanh is 1 - tanh^2.
			vec.MulTo(unit, unit, unit)
			vec.AffineTo(unit, -1, unit, 1)
			vec.MulTo(byUnit, byUnit, unit)
			for a, axis := range x {
				byW[a] += vec.Dot(byUnit, axis)
				addToAxis(byInputs, a, w[a], byUnit)
			}
			byW[l.inputs] += vec.Sum(byUnit)
		}
	}
}

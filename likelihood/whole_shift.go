package likelihood

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// Repaired is the density under a symmetric matrix with one shift on its whole diagonal.
type Repaired struct {
	Terms         // at the shift that maximises the density, among those from Least on
	Least float64 // max(0, floor - smallest eigenvalue)
}

// probe is the density at one shift. Its derivative by the shift is (gain - cost)/2.
type probe struct {
	Terms
	gain, cost float64 // y'C^-2 y, and the trace of C^-1
}

// BestShift repairs a dense symmetric k, which it leaves alone.
func BestShift(k *mat.Dense, y []float64, floor float64, s *Scratch) (Repaired, error) {
	reduced, err := linalg.NewTridiagonal(k, s)
	if err != nil {
		return Repaired{}, err
	}
	smallest := reduced.Smallest()
	return climb(y, max(0, floor-smallest), floor, func(shift float64) (probe, error) {
		step := float64(1e-4 * (smallest + shift))
		var at [3]Terms
		for i, offset := range [3]float64{-step, 0, step} {
			at[i] = Terms{N: len(y), Shift: shift + offset}
			if at[i].LogDet, at[i].Quad, err = reduced.Shifted(at[i].Shift, y, s); err != nil {
				return probe{}, err
			}
		}
		return probe{at[1], (at[0].Quad - at[2].Quad) / (2 * step), (at[2].LogDet - at[0].LogDet) / (2 * step)}, nil
	})
}

// BestShift repairs the matrix.
func (t *Toeplitz) BestShift(ctx context.Context, y []float64, floor float64) (Repaired, error) {
	least, err := t.leastShift(ctx, floor)
	if err != nil {
		return Repaired{}, err
	}
	return climb(y, least, floor, func(shift float64) (probe, error) { return t.at(ctx, shift, y) })
}

// climb finds a maximum of the density over the shifts from least on, as a root of h = log(gain/cost) in
// u = log(shift - least + floor). That is nearly a straight line, both beside an eigenvalue and far from all.
// Secant steps are kept inside the bracket between the last rise and the last fall.
func climb(y []float64, least, floor float64, at func(shift float64) (probe, error)) (Repaired, error) {
	const longestStep, tolerance, mostProbes = 3, 1e-6, 100
	lowest, rise, fall := vec.Log(floor), math.Inf(-1), math.Inf(1)
	u := max(lowest, vec.Log(vec.Dot(y, y)/float64(len(y))/64))
	var lastU, lastH float64
	for probes := range mostProbes {
		shift := least
		if u > lowest {
			shift += vec.Exp(u) - floor
		}
		here, err := at(shift)
		if err != nil {
			return Repaired{}, err
		}
		h, slope := vec.Log(max(here.gain, 0)/here.cost), -0.5
		if h > 0 {
			rise = u
		} else {
			fall = u
		}
		if probes > 0 {
			slope = min((h-lastH)/(u-lastU), -1e-9)
		}
		next := max(lowest, u+min(max(-h/slope, -longestStep), longestStep))
		if math.Abs(next-u) <= tolerance || fall-rise <= tolerance {
			return Repaired{here.Terms, least}, nil
		}
		if !(rise < next && next < fall) {
			next = float64((max(rise, lowest) + fall) / 2)
		}
		lastU, lastH, u = u, h, next
	}
	return Repaired{}, errors.New("the search for the best shift did not converge")
}

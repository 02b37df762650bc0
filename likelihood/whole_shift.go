package likelihood

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// Density is that under a symmetric matrix with one shift on its whole diagonal. A covariance takes none.
type Density struct {
	Terms         // at the shift that maximises the density, among those from Least on
	Least float64 // max(0, floor - smallest eigenvalue)

	// Of Vecchia's approximation; both are 0 for an exact density.
	Neighbours int     // the fewest that a value was conditioned on
	Error      float64 // the automatic solver's allowance for the distance from the exact log density
}

// shiftTrial is the density at one shift. Its derivative by the shift is (gain - cost)/2.
type shiftTrial struct {
	Terms
	gain, cost float64 // y'C^-2 y, and the trace of C^-1
}

// BestShift returns the density under a dense symmetric k at its best shift. It leaves k alone.
func BestShift(k *mat.Dense, y []float64, floor float64, s *Scratch) (Density, error) {
	reduced, err := linalg.NewTridiagonal(k, s)
	if err != nil {
		return Density{}, err
	}
	smallest := reduced.Smallest()
	return maximiseShift(y, max(0, floor-smallest), floor, func(shift float64) (shiftTrial, error) {
		step := float64(1e-4 * (smallest + shift))
		var at [3]Terms
		for i, offset := range [3]float64{-step, 0, step} {
			at[i] = Terms{N: len(y), Shift: shift + offset}
			if at[i].LogDet, at[i].Quad, err = reduced.Shifted(at[i].Shift, y, s); err != nil {
				return shiftTrial{}, err
			}
		}
		return shiftTrial{at[1], (at[0].Quad - at[2].Quad) / (2 * step), (at[2].LogDet - at[0].LogDet) / (2 * step)}, nil
	})
}

// BestShift returns the density at the best shift.
func (t *Toeplitz) BestShift(ctx context.Context, y []float64, floor float64) (Density, error) {
	least, err := t.leastShift(ctx, floor)
	if err != nil {
		return Density{}, err
	}
	return maximiseShift(y, least, floor, func(shift float64) (shiftTrial, error) { return t.at(ctx, shift, y) })
}

// maximiseShift finds a maximum of the density over the shifts from least on, as a root of h = log(gain/cost) in
// u = log(shift - least + floor). That is nearly a straight line, both beside an eigenvalue and far from all.
// Secant steps are kept inside the bracket between the last rise and the last fall.
func maximiseShift(y []float64, least, floor float64, at func(shift float64) (shiftTrial, error)) (Density, error) {
	const longestStep, tolerance, mostTrials = 3, 1e-6, 100
	lowest, rise, fall := vec.Log(floor), math.Inf(-1), math.Inf(1)
	u := max(lowest, vec.Log(vec.Dot(y, y)/float64(len(y))/64))
	var lastU, lastH float64
	for trials := range mostTrials {
		shift := least
		if u > lowest {
			shift += vec.Exp(u) - floor
		}
		here, err := at(shift)
		if err != nil {
			return Density{}, err
		}
		h, slope := vec.Log(max(here.gain, 0)/here.cost), -0.5
		if h > 0 {
			rise = u
		} else {
			fall = u
		}
		if trials > 0 {
			slope = min((h-lastH)/(u-lastU), -1e-9)
		}
		next := max(lowest, u+min(max(-h/slope, -longestStep), longestStep))
		if math.Abs(next-u) <= tolerance || fall-rise <= tolerance {
			return Density{Terms: here.Terms, Least: least}, nil
		}
		if !(rise < next && next < fall) {
			next = float64((max(rise, lowest) + fall) / 2)
		}
		lastU, lastH, u = u, h, next
	}
	return Density{}, errors.New("the search for the best shift did not converge")
}

package data

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/vec"
)

// cycle holds the curves that a station's level and season are a sum of. The first is 1,
// and they are orthogonal over the slots, each with a mean square of 1.
type cycle struct {
	slot  func(step float64) int
	terms [][]float64 // by slot and then curve
	size  int         // the number of curves
}

// levelOnly is the cycle of a station with no season of its own.
var levelOnly = &cycle{slot: func(float64) int { return 0 }, terms: [][]float64{{1}}, size: 1}

// newCycle takes the curves of a polynomial or harmonic season. For calendar days it takes harmonics, and the pooled curve.
func newCycle(pooled *Season, p Preparation) *cycle {
	slots := len(pooled.Fitted)
	candidates := seasonBasis(p, slots, pooled.length)
	if p.Season == "calendar-day" {
		candidates = append(candidates, slices.Clone(pooled.Fitted))
	}
	var curves [][]float64
	for _, curve := range candidates {
		before := max(vec.Dot(curve, curve), 1e-12)
		for _, earlier := range curves {
			vec.Axpy(curve, -vec.Dot(curve, earlier)/float64(slots), earlier)
		}
		if left := vec.Dot(curve, curve); left > 1e-12*before {
			vec.ScaleTo(curve, math.Sqrt(float64(slots)/left), curve)
			curves = append(curves, curve)
		}
	}
	c := &cycle{slot: pooled.slot, terms: make([][]float64, slots), size: len(curves)}
	for slot := range c.terms {
		for _, curve := range curves {
			c.terms[slot] = append(c.terms[slot], curve[slot])
		}
	}
	return c
}

// at returns the curves' values at a step.
func (c *cycle) at(step float64) []float64 { return c.terms[c.slot(step)] }

// each visits the observations with the curves' values at their steps.
func (c *cycle) each(o *Observations, visit func(i int, site int32, terms []float64)) {
	var terms []float64
	for i, step := range o.Step {
		if i == 0 || step != o.Step[i-1] {
			terms = c.at(float64(step))
		}
		visit(i, o.Site[i], terms)
	}
}

// design is the least-squares problem of one record on the curves B.
type design struct {
	count  int
	gram   *mat.Dense       // B'B; nil with no values
	factor *linalg.Cholesky // of gram; nil unless the record determines every curve
}

func (d *design) add(terms []float64) {
	if d.gram == nil {
		d.gram = mat.NewDense(len(terms), len(terms), nil)
	}
	d.count++
	for k, x := range terms {
		vec.Axpy(d.gram.RawRowView(k), x, terms)
	}
}

// factorise finds whether the record determines the curves: it needs two values for each seasonal one,
// and must cover the cycle well enough that their variances are at most four times those of an even cover.
func (d *design) factorise() {
	if d.gram == nil {
		return
	}
	size := d.gram.RawMatrix().Rows
	factor, err := linalg.NewCholesky(mat.DenseCopyOf(d.gram), new(linalg.Scratch))
	if err == nil && d.count >= 2*size-1 && float64(d.count)*vec.Sum(inverseDiagonal(factor)) <= 4*float64(size) {
		d.factor = &factor
	}
}

// solve returns the coefficients for the sums B'y.
func (d *design) solve(sums []float64) []float64 {
	coefficients := slices.Clone(sums)
	d.factor.Solve(coefficients)
	return coefficients
}

func inverseDiagonal(factor linalg.Cholesky) []float64 {
	diagonal := make([]float64, factor.U.RawMatrix().Rows)
	for k := range diagonal {
		unit := make([]float64, len(diagonal))
		unit[k] = 1
		factor.Forward(unit)
		diagonal[k] = vec.Dot(unit, unit)
	}
	return diagonal
}

// designs returns each station's.
func (c *cycle) designs(o *Observations) []design {
	designs := make([]design, o.SiteCount())
	c.each(o, func(_ int, site int32, terms []float64) { designs[site].add(terms) })
	for site := range designs {
		designs[site].factorise()
	}
	return designs
}

// suits reports whether any station's record determines its curves and leaves it an sd.
func (c *cycle) suits(o *Observations) bool { return slices.ContainsFunc(c.designs(o), c.leavesSD) }

func (c *cycle) leavesSD(d design) bool { return d.factor != nil && d.count >= c.size-1+fewestForScale }

// sums returns B'y for each station, where y are values in the order of the observations.
func (c *cycle) sums(o *Observations, values []float64) [][]float64 {
	sums := slices.Collect(slices.Chunk(make([]float64, o.SiteCount()*c.size), c.size))
	c.each(o, func(i int, site int32, terms []float64) { vec.Axpy(sums[site], values[i], terms) })
	return sums
}

// residuals returns values less each station's least-squares curve, or 0 at a station that determines none.
func (c *cycle) residuals(o *Observations, designs []design, values []float64) []float64 {
	coefficients, residuals := c.sums(o, values), make([]float64, len(values))
	for site, d := range designs {
		if d.factor != nil {
			d.factor.Solve(coefficients[site])
		}
	}
	c.each(o, func(i int, site int32, terms []float64) {
		if designs[site].factor != nil {
			residuals[i] = values[i] - vec.Dot(coefficients[site], terms)
		}
	})
	return residuals
}

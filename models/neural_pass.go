package models

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/vec"
)

// A unit's value is tanh(z) = 1 - 2q, where q = 1/(1 + exp(2z)). Since z = w.(x_j - x_i) + b,
// exp(2z) is a factor for the row times a factor for the column, so a tile of the matrix
// needs exponentials only along its edges.

// networkPass evaluates a network on one matrix, a tile at a time.
type networkPass struct {
	layers
	rows, cols   data.Points
	s            *Scratch
	units        int       // the hidden units, and idle ones up to a multiple of vec.Units
	doubled      []float64 // by unit, 2w and then 2b
	centre, span []float64 // by axis, the rows' middle and their scaled range
	order        []int32   // if the rows were sorted, where each came from

	loaded  tile
	inputs  vec.Rows  // by axis, the scaled offsets from centre: negated for rows; last, 0 for rows and 1 for columns
	factors vec.Rows  // by unit, exp(doubled . inputs)
	largest []float64 // by unit, a bound on 2z
	entries []float64

	slopes, lanes, levels, sums []float64 // the pullback's working memory
}

func newNetworkPass(l layers, rows, cols data.Points, s *Scratch) *networkPass {
	dims := len(l.scales)
	p := s.Object[networkPass]()
	*p = networkPass{layers: l, rows: rows, cols: cols, s: s, units: roundUp(len(l.bias), vec.Units)}
	p.centre, p.span = s.Floats(dims), s.Floats(dims)
	p.doubled, p.largest = s.Zeros(p.units*(dims+1)), s.Floats(p.units)
	for h, bias := range l.bias {
		unit := p.doubled[h*(dims+1):][:dims+1]
		for a, w := range l.weights[h*dims:][:dims] {
			unit[a] = 2 * w
		}
		unit[dims] = 2 * bias
	}
	_, _, from, to := tile{0, min(rows.Len(), tileRows), 0, min(cols.Len(), tileCols)}.size()
	p.inputs.Data, p.factors.Data, p.entries = s.Floats((dims+1)*to), s.Floats(p.units*to), s.Floats(from*(to-from))
	p.arrangeRows()
	return p
}

func (p *networkPass) load(t tile) {
	rows, cols, from, to := t.size()
	dims := len(p.scales)
	p.loaded, p.inputs.Stride, p.factors.Stride = t, to, to
	clear(p.inputs.Data[:(dims+1)*to])
	for a, scale := range p.scales {
		down, across := p.inputs.Row(a, 0, rows), p.inputs.Row(a, from, from+cols)
		vec.AddConstTo(down, -p.centre[a], p.rows.Axes[a][t.top:])
		vec.ScaleTo(down, -1/scale, down)
		vec.AddConstTo(across, -p.centre[a], p.cols.Axes[a][t.left:])
		vec.ScaleTo(across, 1/scale, across)
	}
	vec.Fill(p.inputs.Row(dims, from, from+cols), 1)
	factors := p.factors.Data[:p.units*to]
	vec.Fill(factors, 0)
	vec.AddProduct(p.factors, 1, p.doubled, dims+1, 1, p.inputs, p.units, to, dims+1)
	vec.ExpTo(factors, factors)
	p.measureExponents(rows, cols, from)
}

// measureExponents bounds each unit's 2z on the loaded tile, from the lags' range along each axis.
func (p *networkPass) measureExponents(rows, cols, from int) {
	dims := len(p.scales)
	for h := range p.largest {
		p.largest[h] = p.doubled[h*(dims+1)+dims]
	}
	for a := range dims {
		lowRow, highRow := vec.Range(p.inputs.Row(a, 0, rows))
		lowCol, highCol := vec.Range(p.inputs.Row(a, from, from+cols))
		farthest := max(highRow+highCol, -lowRow-lowCol)
		for h := range p.largest {
			p.largest[h] += math.Abs(p.doubled[h*(dims+1)+a]) * farthest
		}
	}
}

// tame reports whether so many units from h on are tame, in the sense of vec.AddLogistic.
func (p *networkPass) tame(h, count int) bool {
	return !slices.ContainsFunc(p.largest[h:h+count], func(x float64) bool { return !(x < vec.TameExponent) })
}

// values fills the loaded tile of dst with exp(-c - mean(o) + mean(2 o q)).
func (p *networkPass) values(dst *mat.Dense) {
	rows, cols, from, to := p.loaded.size()
	hidden := float64(len(p.output))
	exponents := vec.Rows{Data: p.entries[:rows*(to-from)], Stride: to - from}
	vec.Fill(exponents.Data, -*p.outputBias-vec.Sum(p.output)/hidden)
	for h := 0; h < p.units; h += vec.Units {
		var c [vec.Units]float64
		for u, o := range p.output[h:min(h+vec.Units, len(p.output))] {
			c[u] = 2 * o / hidden
		}
		vec.AddLogistic(exponents, p.factors.From(h, 0), p.factors.From(h, from), &c, rows, cols, p.tame(h, vec.Units))
	}
	vec.ExpTo(exponents.Data, exponents.Data)
	for i, together := 0, p.together(); i < rows; i += together {
		vec.ScaleRows(p.from(dst, i), vec.Rows{Data: []float64{1}}, exponents.From(i, 0), together, cols)
	}
}

// pullback adds the loaded tile's share to grad. With g = weight k, a unit's z gets -4 g q (1 - q) o/hidden.
func (p *networkPass) pullback(grad layers, weights, values *mat.Dense) {
	rows, cols, from, to := p.loaded.size()
	g := vec.Rows{Data: p.entries[:rows*(to-from)], Stride: to - from}
	vec.Fill(g.Data, 0)
	for i, together := 0, p.together(); i < rows; i += together {
		vec.MulRows(g.From(i, 0), p.from(weights, i), p.from(values, i), together, cols)
	}
	slopes, levels := p.logisticSums(g)
	dims, hidden, total := len(p.scales), float64(len(p.output)), vec.Sum(g.Data)
	*grad.outputBias -= total
	for h, level := range levels {
		grad.output[h] += math.FMA(2, level, -total) / hidden
	}
	for a := range dims + 1 {
		sums := p.sums[:len(p.output)]
		vec.Dots(sums, slopes, p.inputs.Row(a, 0, from+cols))
		vec.MulTo(sums, sums, p.output)
		vec.ScaleTo(sums, -4/hidden, sums)
		if a == dims {
			vec.AddTo(grad.bias, grad.bias, sums)
			break
		}
		byScale, byWeight, weight := 0.0, grad.weights, p.weights
		for h, sum := range sums {
			byWeight[h*dims+a] += sum
			byScale += float64(sum * weight[h*dims+a])
		}
		grad.scales[a] -= byScale / p.scales[a]
	}
}

// logisticSums returns for each unit the sums of g q (1 - q) along each row and each column, and the sum of g q.
func (p *networkPass) logisticSums(g vec.Rows) (slopes vec.Rows, levels []float64) {
	if p.slopes == nil {
		p.slopes, p.sums = p.s.Floats(len(p.factors.Data)), p.s.Floats(p.units)
		p.lanes, p.levels = p.s.Floats(2*tileRows*vec.Lanes), p.s.Floats(p.units*vec.Lanes)
	}
	rows, cols, from, to := p.loaded.size()
	slopes = vec.Rows{Data: p.slopes, Stride: to}
	lanes := vec.Rows{Data: p.lanes[:2*from*vec.Lanes], Stride: from * vec.Lanes}
	clear(p.levels)
	clear(lanes.Row(0, rows*vec.Lanes, lanes.Stride))
	clear(lanes.Row(1, rows*vec.Lanes, lanes.Stride))
	for h := 0; h < len(p.output); h += 2 {
		level := (*[2 * vec.Lanes]float64)(p.levels[h*vec.Lanes:])
		vec.LogisticSums(slopes.From(h, from), lanes, level, g, p.factors.From(h, 0), p.factors.From(h, from), rows, cols, p.tame(h, 2))
		vec.Totals(slopes.Row(h, 0, from), lanes.Data)
		vec.Totals(slopes.Row(h+1, 0, from), lanes.From(1, 0).Data)
	}
	levels = p.sums[:len(p.output)]
	vec.Totals(levels, p.levels)
	return slopes, levels
}

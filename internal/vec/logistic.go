package vec

import "math"

// The two kernels of this file work with q = 1/(1 + a[h][i] b[h][j]) for a few units h at once,
// so that the units share a division. a, b and slopes have the same stride. The columns are padded to a multiple of
// Lanes, where the kernels may read, and write anything. With tame, the caller promises that each product a b
// is below exp(TameExponent), which saves some work and changes no result.

// Units is how many units AddLogistic takes.
const Units = 4

// hugeDenominator keeps a product of Units denominators finite. Past it, q is 0 to 60 digits.
const hugeDenominator = 0x1p200

// TameExponent is a little less than the logarithm of hugeDenominator.
const TameExponent = 138

func padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

func denominator(a, b float64) float64 {
	d := math.FMA(a, b, 1)
	if d > hugeDenominator {
		return hugeDenominator
	}
	return d
}

// AddLogistic adds sum_h c[h] q to dst[i][j].
func AddLogistic(dst, a, b Rows, c *[Units]float64, rows, cols int, tame bool) {
	if width > 0 {
		dst.Data, a.Data, b.Data = dst.span(rows, padded(cols)), a.span(Units, rows), b.span(Units, padded(cols))
		if tame {
			addTameLogisticVector(dst.Data, dst.Stride, a.Data, b.Data, b.Stride, c, rows, cols)
		} else {
			addLogisticVector(dst.Data, dst.Stride, a.Data, b.Data, b.Stride, c, rows, cols)
		}
		return
	}
	b0, b1, b2, b3 := b.Row(0, 0, cols), b.Row(1, 0, cols), b.Row(2, 0, cols), b.Row(3, 0, cols)
	for i := range rows {
		a0, a1, a2, a3 := a.Data[i], a.Data[a.Stride+i], a.Data[2*a.Stride+i], a.Data[3*a.Stride+i]
		row := dst.Row(i, 0, cols)
		for j := range row {
			d0, d1, d2, d3 := denominator(a0, b0[j]), denominator(a1, b1[j]), denominator(a2, b2[j]), denominator(a3, b3[j])
			d01, d23 := d0*d1, d2*d3
			n01, n23 := math.FMA(c[0], d1, c[1]*d0), math.FMA(c[2], d3, c[3]*d2)
			row[j] += math.FMA(n01, d23, n23*d01) / (d01 * d23)
		}
	}
}

// LogisticSums takes two units, and with t = g[i][j] q (1 - q) it sets slopes[h][j] to the sum of t over i,
// sets the Lanes numbers of each i in lanes[h] to the partial sums of t over j, and adds
// the sum of g[i][j] q over i to lane j of levels[h]. The padding of g must be 0, and that of the factors positive,
// so that it can change no more than the sign of a zero in lanes.
func LogisticSums(slopes, lanes Rows, levels *[2 * Lanes]float64, g, a, b Rows, rows, cols int, tame bool) {
	if width > 0 {
		slopes.Data, lanes.Data = slopes.span(2, padded(cols)), lanes.span(2, rows*Lanes)
		g.Data, a.Data, b.Data = g.span(rows, padded(cols)), a.span(2, rows), b.span(2, padded(cols))
		if tame && rows >= 4 { // enough to fill its pipeline
			tameLogisticSumsVector(slopes.Data, lanes.Data, lanes.Stride, levels, g.Data, g.Stride, a.Data, b.Data, b.Stride, rows, cols)
		} else {
			logisticSumsVector(slopes.Data, lanes.Data, lanes.Stride, levels, g.Data, g.Stride, a.Data, b.Data, b.Stride, rows, cols)
		}
		return
	}
	a0, a1 := a.Row(0, 0, rows), a.Row(1, 0, rows)
	for j := range max(cols, Lanes) {
		b0, b1, lane := b.Data[j], b.Data[b.Stride+j], j%Lanes
		var slope0, slope1, level0, level1 float64
		for i := range a0 {
			d0, d1 := denominator(a0[i], b0), denominator(a1[i], b1)
			r, weight := 1/(d0*d1), g.Data[i*g.Stride+j]
			q0, q1 := d1*r, d0*r
			u0, u1 := float64(weight*q0), float64(weight*q1)
			t0, t1 := math.FMA(-u0, q0, u0), math.FMA(-u1, q1, u1)
			level0, level1, slope0, slope1 = level0+u0, level1+u1, slope0+t0, slope1+t1
			sum0, sum1 := &lanes.Data[i*Lanes+lane], &lanes.Data[lanes.Stride+i*Lanes+lane]
			if j >= Lanes {
				t0, t1 = *sum0+t0, *sum1+t1
			}
			*sum0, *sum1 = t0, t1
		}
		slopes.Data[j], slopes.Data[slopes.Stride+j] = slope0, slope1
		levels[lane] += level0
		levels[Lanes+lane] += level1
	}
}

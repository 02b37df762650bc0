package vec

// Gather sets dst[i] = src[offset+index[i]].
func Gather(dst, src []float64, offset int, index []int32) {
	for i, at := range index[:len(dst)] {
		dst[i] = src[offset+int(at)]
	}
}

// GatherMatrix sets dst[i][j] = src[rows[i]+cols[j]]. With upper, it may skip entries below the diagonal.
func GatherMatrix(dst Rows, src []float64, rows, cols []int32, upper bool) {
	if len(cols) < 4 || len(rows) == 0 {
		for i, offset := range rows {
			Gather(dst.Row(i, 0, len(cols)), src, int(offset), cols)
		}
		return
	}
	below := len(rows) // how far a strip of columns goes under its diagonal block
	if upper {
		below = 0
	}
	if width > 0 {
		lowRow, highRow := bounds(rows)
		lowCol, highCol := bounds(cols)
		_, _ = src[int(lowRow)+int(lowCol)], src[int(highRow)+int(highCol)]
		gatherVector(dst.span(len(rows), len(cols)), dst.Stride, src, rows, cols, below)
		return
	}
	for next := 0; next < len(cols); next += 4 {
		j := min(next, len(cols)-4) // the last strip may overlap the one before
		gatherStrip(dst.Data[j:], dst.Stride, src, rows[:min(j+4+below, len(rows))], (*[4]int32)(cols[j:]))
	}
}

// bounds takes two numbers at a time, from both ends. Inlined, it would keep its results on the stack.
//
//go:noinline
func bounds(x []int32) (low, high int32) {
	low, high = x[0], x[0]
	for i, j := 0, len(x)-1; i <= j; i, j = i+1, j-1 {
		low, high = min(low, min(x[i], x[j])), max(high, max(x[i], x[j]))
	}
	return low, high
}

func gatherStrip(dst []float64, stride int, src []float64, rows []int32, cols *[4]int32) {
	c0, c1, c2, c3, at := int(cols[0]), int(cols[1]), int(cols[2]), int(cols[3]), 0
	for _, r := range rows {
		d := dst[at : at+4 : at+4]
		d[0], d[1], d[2], d[3] = src[c0+int(r)], src[c1+int(r)], src[c2+int(r)], src[c3+int(r)]
		at += stride
	}
}

// Transpose sets dst[j][i] = a[i][j], where a has so many rows and columns and does not overlap dst.
func Transpose(dst, a Rows, rows, cols int) {
	for top := 0; top < rows; top += Lanes {
		end, done := min(top+Lanes, rows), 0
		if end-top == Lanes && inFours(cols) > 0 {
			done = inFours(cols)
			transposeVector(dst.From(0, top).span(done, Lanes), dst.Stride, a.From(top, 0).span(Lanes, done), a.Stride, done)
		}
		for j := done; j < cols; j++ {
			out := dst.Row(j, top, end)
			for r := range out {
				out[r] = a.Data[(top+r)*a.Stride+j]
			}
		}
	}
}

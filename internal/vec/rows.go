package vec

// The operations of this file take a whole matrix, with at least one row, in one call: its rows may be short.
// An operand with a stride of 0 repeats its first row.

// MulRows sets dst[i][j] = x[i][j] y[i][j].
func MulRows(dst, x, y Rows, rows, cols int) {
	if width > 0 {
		mulRowsVector(dst.span(rows, cols), dst.Stride, x.span(rows, cols), x.Stride, y.span(rows, cols), y.Stride, rows, cols)
		return
	}
	for i := range rows {
		MulTo(dst.Row(i, 0, cols), x.Row(i, 0, cols), y.Row(i, 0, cols))
	}
}

// ScaleRows sets dst[i][j] = a[i][0] x[i][j].
func ScaleRows(dst, a, x Rows, rows, cols int) {
	if width > 0 {
		scaleRowsVector(dst.span(rows, cols), dst.Stride, x.span(rows, cols), x.Stride, a.span(rows, 1), a.Stride, rows, cols)
		return
	}
	for i := range rows {
		ScaleTo(dst.Row(i, 0, cols), a.Data[i*a.Stride], x.Row(i, 0, cols))
	}
}

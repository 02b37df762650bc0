package vec

import "math"

// The operations of this file run over the length of their first slice. The others may be longer.

// ExpTo sets dst = exp(x).
func ExpTo(dst, x []float64) {
	x = x[:len(dst)]
	if width > 0 {
		expToVector(dst, x)
		return
	}
	for i := range dst {
		dst[i] = Exp(x[i])
	}
}

// LogTo sets dst = log(x).
func LogTo(dst, x []float64) {
	x = x[:len(dst)]
	if width > 0 {
		logToVector(dst, x)
		return
	}
	for i := range dst {
		dst[i] = Log(x[i])
	}
}

// TanhTo sets dst = tanh(x).
func TanhTo(dst, x []float64) {
	x = x[:len(dst)]
	if width > 0 {
		tanhToVector(dst, x)
		return
	}
	for i := range dst {
		dst[i] = Tanh(x[i])
	}
}

// SqrtTo sets dst = sqrt(x).
func SqrtTo(dst, x []float64) {
	x = x[:len(dst)]
	if width > 0 {
		sqrtToVector(dst, x)
		return
	}
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}

// AddTo sets dst = x + y.
func AddTo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	if width > 0 {
		addToVector(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// SubTo sets dst = x - y.
func SubTo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	if width > 0 {
		subToVector(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

// MulTo sets dst = x y.
func MulTo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	if width > 0 {
		mulToVector(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = float64(x[i] * y[i])
	}
}

// DivTo sets dst = x / y.
func DivTo(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	if width > 0 {
		divToVector(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// MulAdd adds x y to dst.
func MulAdd(dst, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	if width > 0 {
		mulAddVector(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(x[i], y[i], dst[i])
	}
}

// ScaleTo sets dst = a x.
func ScaleTo(dst []float64, a float64, x []float64) {
	x = x[:len(dst)]
	if width > 0 {
		scaleToVector(dst, a, x)
		return
	}
	for i := range dst {
		dst[i] = float64(a * x[i])
	}
}

// AddConstTo sets dst = a + x.
func AddConstTo(dst []float64, a float64, x []float64) {
	x = x[:len(dst)]
	if width > 0 {
		addConstToVector(dst, a, x)
		return
	}
	for i := range dst {
		dst[i] = float64(a) + x[i] // rounded, even if the caller's product is inlined
	}
}

// Axpy adds a x to dst.
func Axpy(dst []float64, a float64, x []float64) {
	x = x[:len(dst)]
	if width > 0 {
		axpyVector(dst, a, x)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(a, x[i], dst[i])
	}
}

// AffineTo sets dst = a x + b.
func AffineTo(dst []float64, a float64, x []float64, b float64) {
	x = x[:len(dst)]
	if width > 0 {
		affineToVector(dst, a, x, b)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(a, x[i], b)
	}
}

// Fill sets every entry of dst to a.
func Fill(dst []float64, a float64) {
	if width > 0 {
		fillVector(dst, a)
		return
	}
	for i := range dst {
		dst[i] = a
	}
}

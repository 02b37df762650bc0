package poly

// Filter convolves signals with a polynomial H. A signal holds a row vector for each time step, and is zero outside them.
// A signal much longer than H is cut into overlapping segments, which go through the transform side by side.
type Filter struct {
	work     *Work
	spectrum Matrix
	degree   int
}

// NewFilter prepares for signals of so many steps.
func (w *Work) NewFilter(h Matrix, steps int) Filter {
	size := Size(min(4*h.Len()+64, steps+h.Len()-1))
	return Filter{w, Matrix(w.Transform(w.Copy(h, size), size)), h.Len() - 1}
}

// Release ends the filter's life.
func (f Filter) Release() { f.work.Release(f.spectrum) }

// Apply sets dst[t] to the sum of x[t-j] H[j].
func (f Filter) Apply(dst, x []float64) {
	h := f.spectrum
	f.run(dst, x, h.Cols, h.Rows, factor{h, 1, h.Cols, 1}, f.degree)
}

// Adjoint sets dst[t] to the sum of x[t+j] H[j]'.
func (f Filter) Adjoint(dst, x []float64) {
	h := f.spectrum
	f.run(dst, x, h.Rows, h.Cols, factor{h, h.Cols, 1, -1}, 0)
}

// run starts each segment lead steps before the first that it gives.
func (f Filter) run(dst, x []float64, dstWidth, width int, h factor, lead int) {
	size, steps := f.spectrum.Len(), len(x)/width
	hop := size - f.degree
	segments := (steps + hop - 1) / hop
	in, out := f.work.Take(size, width, segments), f.work.Take(size, dstWidth, segments)
	clear(in.Data)
	for s := range segments {
		start := s*hop - lead
		part := in.At(max(0, -start)).Data[s:]
		for i, value := range x[max(0, start)*width : min(steps, start+size)*width] {
			part[i*segments] = value
		}
	}
	f.work.multiply(out, h, f.work.Transform(in, size))
	for s := range segments {
		part, given := out.At(lead).Data[s:], dst[s*hop*dstWidth:min(steps, (s+1)*hop)*dstWidth]
		for i := range given {
			given[i] = part[i*segments]
		}
	}
	f.work.Release(in, out)
}

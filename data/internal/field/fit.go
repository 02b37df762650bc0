package field

import (
	"math"
	"slices"
	"sync"

	"github.com/covlab/covlab/internal/linalg"
	"github.com/covlab/covlab/internal/nearest"
	"github.com/covlab/covlab/internal/vec"
)

// mostFitted is the most inputs from which the covariance and the trend are estimated.
const mostFitted = 400

// Fit estimates a field from one or more inputs, by restricted maximum likelihood. Weak priors settle what a few
// stations cannot, so that a small network falls back to a common level. guess is a variance for inputs that show none.
func Fit(inputs []Input, guess float64) *Field {
	f := &Field{inputs: inputs}
	east, north := make([]float64, len(inputs)), make([]float64, len(inputs))
	for i, in := range inputs {
		east[i], north[i] = in.East, in.North
	}
	f.tree = nearest.New([][]float64{east, north}, []float64{1, 1})
	fitted := make([]Input, min(len(inputs), mostFitted))
	for k := range fitted {
		fitted[k] = inputs[k*len(inputs)/len(fitted)]
	}
	f.chooseTerms(fitted)

	extent := max(slices.Max(east)-slices.Min(east), slices.Max(north)-slices.Min(north))
	if extent == 0 {
		extent = 1
	}
	variance := f.residualVariance(fitted, guess)
	prior := covariance{sill: variance, length: extent / 3, nugget: variance / 10, micro: f.spacing(fitted, extent) / 20}
	f.covariance = f.search(fitted, prior)
	_, f.trend = f.deviance(f.covariance, fitted, new(linalg.Scratch))

	// The variance of Student's t, which has this many degrees of freedom, but at most 3.
	freedom := max(3, float64(len(fitted)-len(f.terms)-1))
	f.inflation = freedom / (freedom - 2)
	f.whole = sync.OnceValue(func() neighbourhood {
		n, _ := f.condition(f.covariance, inputs, new(linalg.Scratch)) // the nugget keeps it definite
		return n
	})
	return f
}

// chooseTerms keeps each covariate that the earlier ones do not explain, while two degrees of freedom are left.
func (f *Field) chooseTerms(inputs []Input) {
	sites := sitesOf(inputs)
	for c := range inputs[0].Covariates {
		values := make([]float64, len(sites))
		for i, site := range sites {
			values[i] = site.Covariates[c]
		}
		f.terms = append(f.terms, term{c, vec.Sum(values) / float64(len(values))})
		if len(f.terms)+3 > len(inputs) || slices.Min(values) == slices.Max(values) || !linalg.LastIsIndependent(f.basis(sites)) {
			f.terms = f.terms[:len(f.terms)-1]
		}
	}
}

// Covariates returns the number of those that the trend uses.
func (f *Field) Covariates() int { return len(f.terms) }

// residualVariance is that of the inputs about an ordinary least-squares trend, and no less than their noise.
func (f *Field) residualVariance(inputs []Input, guess float64) float64 {
	basis, values, noise := f.basis(sitesOf(inputs)), make([]float64, len(inputs)), math.Inf(1)
	for i, in := range inputs {
		values[i], noise = in.Value, min(noise, in.Noise)
	}
	if len(inputs) == len(basis) {
		return guess
	}
	trend, _ := linalg.NewRegression(linalg.Gram(append(slices.Clip(basis), values))) // the terms are independent
	trend.Subtract(values, basis)
	return max(vec.Dot(values, values)/float64(len(inputs)-len(basis)), noise, 1e-12*guess)
}

// spacing is the median distance from a station to the nearest that stands apart from it.
func (f *Field) spacing(inputs []Input, extent float64) float64 {
	const looked = 4
	var gaps []float64
	search := f.tree.Search()
	for _, in := range inputs {
		for _, j := range search.Nearest([]float64{in.East, in.North}, looked) {
			var d [1]float64
			distances(d[:], in.Site, []Site{f.inputs[j].Site})
			if d[0] > 0 {
				gaps = append(gaps, d[0])
				break
			}
		}
	}
	if gaps == nil {
		return extent
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// deviance returns minus twice the restricted log-likelihood, without its constant, and the trend by generalised least squares.
func (f *Field) deviance(c covariance, inputs []Input, s *linalg.Scratch) (float64, linalg.Regression) {
	n, err := f.condition(c, inputs, s)
	if err != nil {
		return math.Inf(1), linalg.Regression{}
	}
	trend, err := linalg.NewRegression(linalg.Gram(append(slices.Clip(n.basis), n.values)))
	if err != nil {
		return math.Inf(1), trend
	}
	trend.Subtract(n.values, n.basis)
	return n.factor.LogDet() + trend.Information.LogDet() + vec.Dot(n.values, n.values), trend
}

// search minimises the deviance, plus normal priors on the logarithms of the sill, the length and the nugget.
// It is a pattern search, which unlike a gradient method takes the same steps on every CPU.
func (f *Field) search(inputs []Input, prior covariance) covariance {
	const finestStep, farthest = 1.0 / 16, 14
	priorSD := [3]float64{2, 1.5, 2.5}
	at := func(x [3]float64) covariance {
		return covariance{prior.sill * vec.Exp(x[0]), prior.length * vec.Exp(x[1]), prior.nugget * vec.Exp(x[2]), prior.micro}
	}
	var s linalg.Scratch
	known := map[[3]float64]float64{}
	loss := func(x [3]float64) float64 {
		if value, ok := known[x]; ok {
			return value
		}
		s.Reset()
		value, _ := f.deviance(at(x), inputs, &s)
		for k, sd := range priorSD {
			value = math.FMA(x[k]/sd, x[k]/sd, value)
			if math.Abs(x[k]) > farthest {
				value = math.Inf(1)
			}
		}
		known[x] = value
		return value
	}
	// The last two directions follow the ridges along which the data say least.
	directions := [][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}, {-1, 0, 1}}
	var x [3]float64
	for step := 1.0; step >= finestStep; {
		start := x
		for _, direction := range directions {
			for _, signed := range []float64{step, -step} {
				next := x
				vec.Axpy(next[:], signed, direction[:])
				if loss(next) < loss(x) {
					x = next
					break
				}
			}
		}
		if x == start {
			step /= 2
		}
	}
	return at(x)
}

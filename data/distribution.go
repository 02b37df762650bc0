package data

import (
	"math"
	"slices"

	"github.com/covlab/covlab/internal/vec"
)

// Z95 is the half-width of a normal's central 95% interval, in standard deviations.
const Z95 = 1.959963984540054

// Normals are predictions at a list of points, each normal on a transformed scale.
type Normals struct {
	Mean, SD  []float64 // SD is nil where the predictions have none
	Transform Transform
}

// Prediction is what a model says of a list of points.
type Prediction struct {
	Normals
	NoSD  string   // why SD is nil
	Notes []string // sentences that a reader must see
	Apart string   // why its scores cannot be ranked with others, if they cannot
}

// Merge copies the prediction of some of so many points into its rows. The whole has sds only if every part has.
func (p *Prediction) Merge(part Prediction, rows []int, points int) {
	if p.Mean == nil {
		p.Mean, p.SD, p.Transform, p.Apart = make([]float64, points), make([]float64, points), part.Transform, part.Apart
	}
	if part.SD == nil {
		p.SD, p.NoSD = nil, part.NoSD
	}
	for k, i := range rows {
		p.Mean[i] = part.Mean[k]
		if p.SD != nil {
			p.SD[i] = part.SD[k]
		}
	}
	for _, note := range part.Notes {
		if !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
}

// Estimates sums up the prediction at each point.
func (n Normals) Estimates() []Estimate {
	estimates := make([]Estimate, len(n.Mean))
	for i := range estimates {
		estimates[i] = n.At(i).Estimate()
	}
	return estimates
}

// At returns the prediction at point i.
func (n Normals) At(i int) Distribution {
	d := Distribution{mu: n.Mean[i], sigma: math.NaN(), transform: n.Transform}
	if n.SD != nil {
		d.sigma = n.SD[i]
	}
	return d
}

// Distribution is the prediction of one value. Where it has no sd, all but its mean is NaN.
type Distribution struct {
	mu, sigma float64
	transform Transform
}

// Estimate is a prediction in the data's own units, with its central 95% interval.
type Estimate struct{ Mean, SD, Low, High float64 }

// Estimate sums the distribution up.
func (d Distribution) Estimate() Estimate {
	mean, sd := d.moments()
	low, high := d.Interval(Z95)
	return Estimate{mean, sd, low, high}
}

// Mean returns the mean.
func (d Distribution) Mean() float64 {
	mean, _ := d.moments()
	return mean
}

// moments maps a prediction with no sd back as a single value.
func (d Distribution) moments() (mean, sd float64) {
	t, mu, sigma := d.transform, d.mu, d.sigma
	if !(sigma > 0) {
		return t.Inverse(mu), sigma
	}
	mean, sd = mu, sigma
	switch square, variance, a := mu*mu, sigma*sigma, mu/sigma; {
	case t.kind == "sqrt" && a > 9: // no root is negative, to rounding
		mean, sd = square+variance, sigma*math.Sqrt(4*square+2*variance)
	case t.kind == "sqrt":
		// The second and fourth moments of max(root, 0).
		mean = max(0, (square+variance)*cdf(a)+mu*sigma*pdf(a))
		fourth := (square*square+6*square*variance+3*variance*variance)*cdf(a) + mu*sigma*(square+5*variance)*pdf(a)
		sd = math.Sqrt(max(0, fourth-mean*mean))
	case t.kind == "log":
		mean = vec.Exp(mu + variance/2)
		sd = mean * math.Sqrt(math.Expm1(variance))
	}
	return (mean - t.offset) / t.factor(), sd / t.factor()
}

// cdf and pdf are those of the standard normal.
func cdf(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func pdf(z float64) float64 { return vec.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi) }

// Interval returns the central one that reaches z standard deviations either way on the transformed scale.
func (d Distribution) Interval(z float64) (low, high float64) {
	return d.transform.Inverse(d.mu - z*d.sigma), d.transform.Inverse(d.mu + z*d.sigma)
}

// CRPS returns the continuous ranked probability score of a value y: the integral of (F(x) - [x >= y])^2.
func (d Distribution) CRPS(y float64) float64 {
	t, mu, sigma := d.transform, d.mu, d.sigma
	if sigma == 0 {
		return math.Abs(y - t.Inverse(mu))
	}
	z := (t.Of(y) - mu) / sigma
	score := sigma * (z*(2*cdf(z)-1) + 2*pdf(z) - 1/math.SqrtPi)
	switch t.kind {
	case "sqrt":
		// With x = (mu + sigma s)^2, these are the integrals of Phi(s)^2 and of s Phi(s)^2 up to s.
		plain := func(s float64) float64 { return (s*cdf(s)+2*pdf(s))*cdf(s) - cdf(math.Sqrt2*s)/math.SqrtPi }
		weighted := func(s float64) float64 { return ((s*s-1)*cdf(s)/2+s*pdf(s))*cdf(s) + pdf(s)*pdf(s)/2 }
		zero := -mu / sigma
		score = 2 * sigma * (mu*(plain(z)-plain(zero)+plain(-z)) + sigma*(weighted(z)-weighted(zero)-weighted(-z)))
	case "log":
		score = t.linear(y)*(2*cdf(z)-1) - 2*vec.Exp(mu+sigma*sigma/2)*(cdf(z-sigma)-cdf(-sigma/math.Sqrt2))
	}
	return score / t.factor()
}

// LogDensity returns that of a value. Under sqrt a value of 0 has a probability, that of every root up to 0, in place of a density.
func (d Distribution) LogDensity(y float64) float64 {
	t := d.transform
	z := (t.Of(y) - d.mu) / d.sigma
	logPDF := -z*z/2 - vec.Log(math.Sqrt2*math.SqrtPi)
	switch {
	case t.kind != "sqrt" || t.linear(y) > 0:
		return logPDF + vec.Log(t.slope(y)/d.sigma)
	case z < -30: // Mills' ratio, where the probability underflows
		return logPDF - vec.Log(-z-1/z)
	}
	return vec.Log(cdf(z))
}

// On returns the predictions as normal on the scale of a transform. That is exact for the one that they were made on.
// For any other, the means are mapped, and the sds follow the slope there.
func (n Normals) On(t Transform) Normals {
	mapped := Normals{Mean: slices.Clone(n.Mean), SD: slices.Clone(n.SD)}
	if n.Transform == t {
		return mapped
	}
	for i := range n.Mean {
		mean, sd := n.At(i).moments()
		mapped.Mean[i] = t.Of(mean)
		if n.SD != nil {
			mapped.SD[i] = sd * t.slope(mean)
		}
	}
	return mapped
}
